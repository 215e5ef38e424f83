"""A students' kit holds no solution, and its range holds the real mark."""

import pytest

from support import (
    EXAMPLES,
    ROOT,
    grade,
    mark,
    write,
)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    assert grade("export", "student", "--out", folder).code == 0
    return folder


@pytest.mark.slow
def test_kit_holds_no_reference_or_mistake(kit):
    everything = "\n".join(path.read_text() for path in kit.rglob("*") if path.is_file())
    public = [ROOT / f"specs/{name}_checks.py" for name in ("moba", "game_play", "tanks")]
    given = "\n".join(path.read_text() for path in [*ROOT.glob("student_template/*.*"), *public])
    secrets = [
        *ROOT.glob("reference/*.py"),
        *(path for path in ROOT.glob("specs/*.py") if path.name != "tanks_game.py"),
    ]
    lines = {line.strip() for path in secrets for line in path.read_text().splitlines()}
    assert len(lines) > 500
    assert [line for line in lines if len(line) > 25 and line in everything and line not in given] == []
    assert "mistakes" not in everything and "equivalent" not in everything
    assert {path.name for path in kit.rglob("*.py")} == {
        path.name for path in [*ROOT.glob("student_template/*.py"), *public]
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "sample",
    [
        "right/life",
        "styles/life__*",
        "right/moba",
        "wrong/life__counts*",
        "wrong/only*",
        "wrong/tanks__inf*",
        "right/critical_mass",
    ],
)
def test_real_mark_lies_within_the_kits_range(kit, sample):
    (path,) = EXAMPLES.glob(sample)
    checked, real = mark(path, cwd=kit), mark(path)
    for name, problem in checked.problems.items():
        assert problem["score"] <= real.problems[name]["score"] <= problem["score"] + problem["pending"]
    assert (checked.json["pending"] == 0) == (sample.partition("/")[2].startswith(("life", "moba")))


UNUSUAL_SPEC = """format: 1
files: [./data.txt]
public: [notes//./a.txt]
problems:
  half:
    marks: &marks 2\t# A tab stands before this comment.
    signature: "half(n: int) -> int | None"
    examples: [{args: [3], returns: }]
    criteria:
      - {name: is it right?, marks: *marks}
  same:
    marks: &marks 3
    signature: "same(n: int) -> int"
    criteria: [{name: all, marks: *marks}]
"""


def test_any_spec_that_loads_gives_a_kit_that_marks(course, tmp_path):
    right = "def half(n):\n    return None if n % 2 else n // 2\ndef same(n):\n    return n"
    write(course.make(UNUSUAL_SPEC, right).root, {"specs/data.txt": "1", "specs/notes/a.txt": "2"})
    exported = course.run("export", "student", "--out", tmp_path / "kit")
    assert exported.code == 0, exported.err
    assert (tmp_path / "kit/submission/data.txt").is_file() and (tmp_path / "kit/specs/notes/a.txt").is_file()
    assert mark(write(course.work, {"stats.py": right}), "--course", tmp_path / "kit").score == 5


@pytest.mark.parametrize("key", ["files", "public"])
def test_a_listed_file_that_a_course_does_not_read_is_named(course, tmp_path, key):
    course.problem('signature: "f(n: int) -> int"', "def f(n): return n", f"{key}: [.env]")
    write(course.root, {"specs/.env": "1"})
    result = course.run("export", "student", "--out", tmp_path / "kit")
    assert result.code == 2 and ".env is hidden" in result.err
