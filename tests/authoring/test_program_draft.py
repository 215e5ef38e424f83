"""`grade init` drafts a whole program from a script, or says why it cannot."""

import pytest
import yaml

from grader.authoring.scaffold import create_course
from grader.errors import InputError
from support import grade, mark, write

TOTAL = """
total = 0
for _ in range(int(input("How many? "))):
    total += int(input("Score: "))
print("Total:", total)
"""
TOTAL_IN_JAVA = """
public class Total {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        int total = 0;
        System.out.println("Numbers, then 0:");
        for (int n = in.nextInt(); n != 0; n = in.nextInt()) {
            total += n;
        }
        System.out.println("Total: " + total);
    }
}
"""


class Pipe:
    def __init__(self, text):
        self._lines = iter(text.splitlines())

    def is_terminal(self):
        return False

    def read_line(self):
        return next(self._lines, None)


def draft(folder, files, piped=""):
    """Return the drafted problems and what is left to do."""
    write(folder, files)
    to_do = create_course(folder / "new", [folder / name for name in files], Pipe(piped))
    (spec,) = (folder / "new/specs").glob("*.yaml")
    return yaml.safe_load(spec.read_text())["problems"], "\n".join(to_do)


def test_a_piped_sample_gives_a_sound_course_in_which_a_table_earns_nothing(tmp_path):
    write(tmp_path, {"total.py": TOTAL, "table/total.py": "print('Total: 16')", "right/total.py": TOTAL})
    assert grade("init", "new", "--from", "total.py", cwd=tmp_path, input="2\n7\n9\n").code == 0
    assert grade("verify", cwd=tmp_path / "new").code == 0
    assert [mark(tmp_path / name, cwd=tmp_path / "new").score for name in ("right", "table")] == [4, 0]


@pytest.mark.java
def test_a_class_with_only_main_is_drafted_from_input_files(tmp_path):
    problems, _ = draft(tmp_path, {"Total.java": TOTAL_IN_JAVA, "a.txt": "4 \r\n5\r\n0\r\n", "b.in": "0"})
    assert problems["total"]["examples"] == [
        {"args": [[4, 5]], "prints": "Total: 9"},
        {"args": [[]], "prints": "Total: 0"},
    ]


@pytest.mark.parametrize(
    ("source", "piped", "advice"),
    [
        ("import sys\nprint(len(sys.stdin.read()))", "", "no sample was given"),
        (
            "due = 50\nwhile due > 0:\n    due -= {'7': 25}.get(input(), 0)\nprint(due)",
            "7\n7",
            "fill in `inputs`",
        ),
        ("import random\nprint(random.random() * int(input()))", "3", "output is random"),
        ("import sys\nprint(int(sys.argv[1]) + 1)", "", "command line"),
    ],
)
def test_a_draft_that_is_not_ready_says_so_and_fails_verify(tmp_path, source, piped, advice):
    problems, to_do = draft(tmp_path, {"work.py": source}, piped)
    assert problems["work"]["program"] and advice in to_do
    assert grade("verify", "--no-mutation", cwd=tmp_path / "new").code == 1


def test_a_program_without_input_is_drafted_with_a_warning(tmp_path):
    problems, to_do = draft(tmp_path, {"work.py": "print(6 * 7)\ninput('Press Enter')"})
    assert problems["work"]["examples"] == [{"prints": "42"}] and "fixed text earns full marks" in to_do


def test_a_file_with_functions_is_a_program_only_if_it_has_a_sample(tmp_path):
    files = {"work.py": "def double(n: int):\n    return 2 * n\nprint(double(int(input())))"}
    assert list(draft(tmp_path / "one", files)[0]) == ["double"]
    problems, to_do = draft(tmp_path / "two", files, "4\nunread")
    assert problems["work"]["examples"] == [{"args": [4], "prints": "8"}] and "stops at line 1" in to_do


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"work.py": TOTAL, "a.txt": "2\n7\n"}, "asks for more than the 2 lines of"),
        ({"work.py": TOTAL, "a.txt": "two\n"}, "fails on .*a.txt: ValueError"),
        ({"work.py": TOTAL, "a.out": "Total: 1\n"}, "name only the inputs"),
        ({"work.py": "x = int(input())", "a.txt": "1"}, "prints nothing"),
        ({"work.py": "def f(): pass", "a.txt": "1"}, "is not a program that could read it"),
        ({"work.py": "from turtle import *\ndef square():\n    fd(9)\nsquare()"}, "uses turtle"),
        ({"work.py": "import tkinter.ttk as ttk\nttk.Button()"}, "uses tkinter"),
        ({"work.py": "from urllib import request\nprint(request.urlopen(input()))"}, "uses urllib.request"),
        ({"W.java": "import javax.swing.*;\nclass W { void main() { new JFrame(); } }"}, "uses Swing"),
        ({"W.java": "import java.net.*;\nclass W { void main() { new Socket(); } }"}, "uses java.net"),
    ],
)
def test_what_cannot_be_drafted_is_named_and_nothing_is_written(tmp_path, files, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        draft(tmp_path, files)
    assert "generator" not in str(refusal.value) and not (tmp_path / "new").exists()


def test_functions_that_compute_are_drafted_beside_a_window(tmp_path):
    source = "import pygame\ndef area(r: int):\n    return r * r\ndef main():\n    pygame.init()\nmain()"
    problems, to_do = draft(tmp_path, {"work.py": source})
    assert list(problems) == ["area"] and "uses pygame" in to_do and "generator" not in to_do


SUMMARY = """
import os
marks = [int(line) for line in open("marks.txt")]
record = int(open("best.txt").read()) if os.path.exists("best.txt") else 0
for name, text in (("summary.txt", f"Total {sum(marks)}"), ("best.txt", max(record, *marks))):
    with open(name, "w") as out:
        print(text, file=out)
print("Done")
"""


@pytest.mark.parametrize("left_over", ["Total 12\n", "Total 5\n"])
def test_what_an_earlier_run_wrote_is_marked_and_not_given(tmp_path, left_over):
    write(tmp_path, {"marks.txt": "3\n9\n", "best.txt": "9\n", "summary.txt": left_over})
    _, to_do = draft(tmp_path, {"summary.py": SUMMARY})
    assert "summary.txt was left out" in to_do and not list(tmp_path.glob("new/*/summary.txt"))
    assert {path.name for path in tmp_path.glob("new/student_template/*.txt")} == {"marks.txt", "best.txt"}
    write(tmp_path, {"right/summary.py": SUMMARY, "idle/summary.py": "print('Done')"})
    assert [mark(tmp_path / name, cwd=tmp_path / "new").score for name in ("right", "idle")] == [4, 0]
