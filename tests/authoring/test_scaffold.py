"""`grade init` makes a course that works from the start, and `grade start` gives out its templates."""

import json

import jsonschema
import pytest
import yaml

from support import (
    MEDIAN_SPEC,
    ROOT,
    edited,
    grade,
    mark,
    write,
)


def test_init_makes_a_sound_course_and_overwrites_nothing(tmp_path):
    assert grade("init", tmp_path / "new").code == 0
    assert grade("verify", cwd=tmp_path / "new").code == 0
    steps = yaml.safe_load((tmp_path / "new/.github/workflows/verify.yml").read_text())["jobs"]["verify"][
        "steps"
    ]
    assert (tmp_path / "new" / steps[-2]["run"].split()[-1]).is_file() and steps[-1]["run"] == "grade verify"
    again = grade("init", tmp_path / "new")
    assert again.code == 2 and "exists already" in again.err


SOLUTION = '''
def swap(pair):
    """Swap the two.

    >>> swap((1, "no"))
    ('no', 1)
    """
    return pair[1], pair[0]

def halve(n: int) -> int:
    """
    >>> halve(3)
    Traceback (most recent call last):
    ValueError: odd
    """
    if n % 2:
        raise ValueError("odd")
    return n // 2

class Tally:
    def __init__(self, start: int = 0):
        self.total = start
    def add(self, n: int) -> int:
        self.total += n
        return self.total
'''


def test_init_drafts_from_signatures_docstrings_and_doctests(tmp_path):
    write(tmp_path, {"my-work.py": SOLUTION})
    grade("init", "new", "--from", "my-work.py", cwd=tmp_path)
    spec = (tmp_path / "new/specs/my_work.yaml").read_text()
    assert (
        "swap(pair: tuple[int, str])" in spec and 'raises: "ValueError"' in spec and "Swap the two." in spec
    )
    assert grade("verify", cwd=tmp_path / "new").code == 0


SHOP = '''
from dataclasses import dataclass
PERCENT = 20
VAT = PERCENT / 100
SECRET = 7

@dataclass
class Item:
    name: str
    price: int

class Till:
    def __init__(self, start: int):
        self._sum = start
    def add(self, price: int) -> int:
        self._sum += price
        return self._sum

def tax(items: list[Item]) -> float:
    """Return the VAT on the items."""
    return VAT * sum(item.price for item in items)
'''


@pytest.mark.slow
def test_init_gives_out_named_constants_and_lists_records(tmp_path):
    write(tmp_path, {"shop.py": SHOP})
    grade("init", "new", "--from", "shop.py", cwd=tmp_path)
    spec = yaml.safe_load((tmp_path / "new/specs/shop.yaml").read_text())
    assert spec["given"] == "PERCENT = 20\nVAT = PERCENT / 100\n"
    assert spec["records"] == ["Item(name: str, price: int)"]
    assert grade("verify", cwd=tmp_path / "new").code == 0


def test_schema_is_current_and_fits_the_built_in_specs(tmp_path):
    grade("init", tmp_path)
    schema = json.loads((tmp_path / "specs/spec.schema.json").read_text())
    assert schema["$defs"].keys() == json.loads((ROOT / "specs/spec.schema.json").read_text())["$defs"].keys()
    for name in ("life", "tree", "moba", "othello", "critical_mass", "tanks"):
        jsonschema.validate(
            yaml.safe_load((ROOT / f"specs/{name}.yaml").read_text().replace("!python ", "")), schema
        )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(edited(MEDIAN_SPEC, "marks", "mark")), schema)


def test_start_overwrites_nothing(tmp_path):
    write(tmp_path, {"life.py": "mine"})
    assert "Kept your" in grade("start", tmp_path, "--assignment", "cw3").out
    assert (tmp_path / "life.py").read_text() == "mine"
    assert (tmp_path / "tree.py").read_text() == (ROOT / "student_template/tree.py").read_text()
    assert "1 s of processor time" in (tmp_path / "moba.md").read_text()


def test_init_takes_no_folder_that_the_solution_only_speaks_of(tmp_path):
    solution = (
        'import rates\ndef tip(bill: int) -> int:\n    "Late submissions lose."\n    return bill * rates.R\n'
    )
    write(
        tmp_path, {"tip.py": solution + "def main(): pass", "rates.py": "R = 2", "submissions/ann/tip.py": ""}
    )
    said = grade("init", "course", "--from", "tip.py", cwd=tmp_path).out
    assert sorted(path.name for path in (tmp_path / "course/reference").iterdir()) == ["rates.py", "tip.py"]
    assert "reference/rates.py" in said and "main is not marked" in said


@pytest.mark.java
@pytest.mark.slow
def test_a_java_project_led_by_course_does_not_take_the_settings_file(tmp_path):
    files = {
        "Course.java": "public class Course { public static int twice(int n) { return Sums.add(n, n); } }",
        "Sums.java": "class Sums { static int add(int a, int b) { return a + b; } }",
    }
    source = write(tmp_path / "src", files)
    assert grade("init", tmp_path / "new", "--from", source).code == 0
    assert [path.name for path in tmp_path.glob("new/specs/*.yaml")] == ["courses.yaml"]
    assert (tmp_path / "new/student_template/Course.java").is_file()
    assert grade(source, "--course", tmp_path / "new").code == 0


@pytest.mark.parametrize("names", [["course.py"], ["example.py", "test_course.py"]])
def test_a_python_module_named_course_is_refused(tmp_path, names):
    code, test = "def f(): return 1", "from course import f\ndef test_f(): assert f() == 1"
    write(tmp_path / "src", dict(zip(names, [code, test], strict=False)))
    result = grade("init", tmp_path / "new", "--from", tmp_path / "src")
    assert result.code == 2 and "rename the module" in result.err and not (tmp_path / "new").exists()


REPORT = """
import sys
def report(path):
    return f"{open('label.txt').read()}{sum(map(int, open(path)))}"
def save(path):
    with open(path, "w") as file:
        file.write("saved")
def log():
    save("log.txt")
if __name__ == "__main__":
    print(report(sys.argv[1]), end="")
"""
REPORT_TESTS = """
import subprocess, sys
from report import log, report, save
def test_call():
    assert report("input.txt") == open("expected.txt").read()
def test_program():
    printed = subprocess.check_output([sys.executable, "report.py", "input.txt"], text=True)
    assert printed == open("expected.txt").read()
def test_save():
    save("out.txt")
    assert open("out.txt").read() == "saved"
def test_log():
    log()
    assert open("/autograder/source/log.txt").read() == "saved"
"""


@pytest.mark.slow
def test_init_gives_out_only_the_data_that_the_solution_needs(tmp_path):
    data = {"label.txt": "Total: ", "input.txt": "3\n4\n", "expected.txt": "Total: 7"}
    data |= dict.fromkeys(["out.txt", "log.txt"], "saved")  # An earlier run left these.
    source = write(tmp_path / "src", data | {"report.py": REPORT, "test_report.py": REPORT_TESTS})
    root, spec = tmp_path / "new", tmp_path / "new/specs/report.yaml"
    assert grade("init", root, "--from", source / "report.py", "--from", source / "test_report.py").code == 0
    assert {path.name for path in root.glob("student_template/*.txt")} == {"label.txt", "input.txt"}

    def score(code, course=root):
        return mark(write(tmp_path / "work", {"report.py": code}), "--course", course).score

    wrong = "def save(path): pass\ndef log(): pass\ndef report(path):\n    {}\n"
    wrong += "if __name__ == '__main__': print(report(0), end='')"
    reads = wrong.format("return open('expected.txt').read()")
    replaces = wrong.format("with open('expected.txt', 'w') as file: file.write('x')\n    return 'x'")
    assert [score(code) for code in (REPORT, reads, replaces)] == [4, 0, 0]
    assert grade("export", "student", "--out", tmp_path / "kit", cwd=root).code == 0
    assert not list(tmp_path.glob("kit/**/expected.txt"))
    assert "expected" not in (tmp_path / "kit/specs/report.yaml").read_text()

    spec.write_text(spec.read_text() + "public: [test_report.py]\n")
    assert "list that under `public` too" in grade("verify", cwd=root).err
    spec.write_text(edited(spec.read_text(), "public: [", "public: [expected.txt, "))
    assert grade("export", "student", "--out", tmp_path / "open", cwd=root).code == 0
    assert score(REPORT, tmp_path / "open") == 4


def test_students_get_the_data_that_a_function_reads(tmp_path):
    solution = """
        def count_longer(n: int) -> int:
            with open("words.txt") as file:
                return sum(len(word.strip()) > n for word in file)
    """
    write(tmp_path, {"lookup.py": solution, "words.txt": "fig\napple\nbanana\n", "notes.txt": "Mine"})
    assert "Students get words.txt" in grade("init", "course", "--from", "lookup.py", cwd=tmp_path).out
    given = {path.name for path in (tmp_path / "course/student_template").iterdir()}
    assert given == {"lookup.py", "lookup.md", "words.txt"}
    assert mark(write(tmp_path / "work", {"lookup.py": solution}), "--course", tmp_path / "course").score == 4
