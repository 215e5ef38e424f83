"""Source, zips and sheets in a Windows code page."""

import html
import subprocess
import sys

import pytest
from test_archive import raw_zip

from grader.cohort.sheets import guess_warning, parse_sheet
from grader.text import decode_python, decode_text
from support import MEDIAN, grade, mark, rows, write

COUNT = 'def f(text):\n    return sum(letter in "{}" for letter in text)\n'
JAVA_COUNT = """public class Stats {{
    public static int f(String text) {{
        return (int) text.chars().filter(letter -> "{}".indexOf(letter) >= 0).count();
    }}
}}
"""


def counting(course, letters, top=""):
    keys = f'signature: "f(text: str) -> int"\nexamples: [{{args: [x{letters}], returns: {len(letters)}}}]'
    return course.problem(keys + "\ncases: 10", COUNT.format(letters), top)


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Número inválido", "cp1252"),
        ("Nieprawidłowa wartość", "cp1250"),
        ("Ошибка ввода", "cp1251"),
        ("Λάθος αριθμός", "cp1253"),
        ("合計の表", "cp932"),
        ("请输入数字", "gbk"),
        ("請輸入數字", "cp950"),
        ("안녕하세요", "cp949"),
        ("Zoë 李明", "utf-16-le"),
        ("Zoë 李明", "utf-32"),
    ],
)
def test_a_few_words_in_much_code_are_read_rightly(words, encoding):
    source = f'{MEDIAN * 5}print("{words}")\n'
    assert decode_text(source.encode(encoding)) == source


def test_utf8_does_not_import_chardet():
    code = "import sys, grader.text as t; t.decode_python(b'\\xc3\\xa9'); print('chardet' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("data", "ending"),
    [
        (b"# coding: koi8-r\n'\xe4\xc1'", "'Да'"),
        (b"# \xe4\xc1\n# -*- coding: koi8-r -*-\n'\xe4\xc1'", "'Да'"),
        (b"# coding: latin-1\n'\xc3\xa9'", "'Ã©'"),
        (b"# coding: utf-8\n'Gr\xf6\xdfe'", "'Größe'"),
        (b"# Huffman coding: hex\n'\xc3\xa9'", "'é'"),
    ],
)
def test_pythons_coding_line_rules_if_it_fits(data, ending):
    assert decode_python(data).endswith(ending)


@pytest.mark.parametrize(
    ("letters", "encoding"), [("aeiouäöüß", "cp1252"), ("ąćęłńóśźż", "cp1250"), ("能", "cp932")]
)
def test_a_wrong_guess_costs_no_mark(course, letters, encoding):
    source = COUNT.format(letters)
    assert decode_text(source.encode(encoding)) != source
    result = counting(course, letters).mark(source.encode(encoding))
    assert (result.score, result.notes) == (4, "")


@pytest.mark.java
@pytest.mark.slow
def test_nor_does_it_in_java(course):
    counting(course, "能", "languages: [python, java]")
    work = write(course.work, {"Stats.java": JAVA_COUNT.format("能").encode("cp932")})
    assert mark(work, "--course", course.root).score == 4


def test_code_that_is_wrong_in_every_code_page_loses_its_marks(course):
    result = counting(course, "äöü").mark(COUNT.format("äö").encode("cp1252"))
    assert (result.score, result.json["pending"]) == (0, 0) and "Save as UTF-8" in result.notes


def test_a_reference_is_refused_if_its_spec_does_not_bear_out_the_guess(course):
    counting(course, "ąćęłńóśźż")
    write(course.root, {"reference/stats.py": COUNT.format("ąćęłńóśźż").encode("cp1250")})
    result = course.mark(COUNT.format("ąćęłńóśźż"))
    assert result.code == 2 and "save it as UTF-8" in result.err


def test_a_data_file_in_a_zip_has_the_name_that_the_code_uses(course):
    source = MEDIAN.replace(") / 2", ") / int(open('Zoë.txt').read())")
    archive = raw_zip([(b"stats.py", source.encode()), ("Zoë.txt".encode("cp437"), b"2")])
    work = write(course.work, {"work.zip": archive})
    assert mark(work, "--course", course.make().root).score == 4


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łukasz Wiśniewski", "Małgorzata Żak"], "cp1250"),
        (["Иван Петров", "Анна Смирнова"], "cp1251"),
        (["Γιώργος Παππάς", "Μαρία Νικολάου"], "cp1253"),
        (["Çağla Yıldız", "İbrahim Şahin"], "cp1254"),
        (["山田 太郎", "佐藤 花子"], "cp932"),
        (["김민수", "이영희"], "cp949"),
    ],
)
def test_a_sheet_is_read_in_its_code_page_and_says_so(names, encoding):
    sheet = parse_sheet("roster", f"id,name\n1,{names[0]}\n2,{names[1]}\n".encode(encoding), ["id"])
    assert [row.get(1) for row in sheet.rows] == names
    assert f'read as {encoding}, which gives "{names[0]}"' in guess_warning(sheet)


def test_a_named_encoding_corrects_the_remembered_roster_and_spares_utf8(small, tmp_path):
    roster = "id,name\n0071,Ann Ĺ\nBo,Bo\n".encode("cp1250")
    assert "give --encoding" in small.run(roster=roster).out
    assert rows(small.out)["0071"]["name"] != "Ann Ĺ"
    assert "not a known encoding" in small.run("--encoding", "hex").err
    assert "is not in ascii" in small.run("--encoding", "ascii").err
    assert "give --encoding" not in small.run("--encoding", "cp1250").out
    result = small.run(adjust="student,comment\nBo,Très bien\n")
    warnings = [line for line in result.err.splitlines() if "no file isolation" not in line]
    assert "--encoding cp1250" in result.out and not warnings
    assert "Ann Ĺ" in (small.out / "canvas.csv").read_text("utf-8")
    assert "Très bien" in html.unescape((small.out / "students/Bo.html").read_text("utf-8"))
    total = ("total", small.out, "--out", tmp_path / "term", "--roster", small.folder / "roster.csv")
    assert "give --encoding" in grade(*total).out
    grade(*total, "--encoding", "cp1250")
    assert "Ann Ĺ" in (tmp_path / "term/canvas.csv").read_text("utf-8")


def test_a_coding_line_rules_in_the_reference_and_in_a_given_module(course):
    def in_gbk(source):
        data = f"# coding: gbk\n{source}".encode("gbk")
        assert data.decode() != data.decode("gbk")  # By chance, it is valid UTF-8 too.
        return data

    keys = 'signature: "f(n: int) -> str"\ncases: 10'
    course.problem(keys, in_gbk("def f(n):\n    return f'{n}元'\n"), "files: [units.py]")
    (course.root / "specs/units.py").write_bytes(in_gbk("YUAN = '元'\n"))
    assert course.mark("def f(n):\n    return f'{n}元'\n").score == 4
    assert course.mark("import units\ndef f(n):\n    return f'{n}{units.YUAN}'\n").score == 4
