"""Without Landlock, a class's code runs only if the user says that they trust it."""

from support import MEDIAN, scores

NO_LANDLOCK = {"MARKSHEET_WITHOUT": "landlock"}


def test_a_class_is_refused_until_its_code_is_trusted(small):
    command = ["class", small.source, "--out", small.out]
    refused = small.course.run(*command, env=NO_LANDLOCK, trusts=False)
    assert refused.code == 2 and "Landlock" in refused.err and "--trust-code" in refused.err
    assert not small.out.exists()
    assert small.course.run(*command, "--trust-code", env=NO_LANDLOCK).code == 0
    assert scores(small.out) == {"0071": "4", "Bo": "0"}
    assert small.course.run(*command, env=NO_LANDLOCK, trusts=False).code == 2  # Trust is not remembered.
    assert small.course.mark(MEDIAN, env=NO_LANDLOCK).score == 4


def test_the_desk_marks_by_hand_but_runs_only_trusted_code(with_essay, open_desk, monkeypatch):
    with_essay.run()
    monkeypatch.setenv("MARKSHEET_WITHOUT", "landlock")
    trial = {"problem": "stats.median", "input": "args: [[1, 2]]"}
    desk = open_desk(with_essay.out, trusts=False)
    assert "grade review with --trust-code" in desk.task("try", "Bo", **trial)["error"]
    assert "grade review with --trust-code" in desk.task("remark", "Bo")["error"]
    desk.save("Bo", "mark", "stats.essay", mark=5)
    desk.task("publish")
    assert scores(desk.out)["Bo"] == "5"
    trusting = open_desk(with_essay.out, "--trust-code")
    assert trusting.task("try", "Bo", **trial)["trial"]["student"].split() == ["returns", "1"]
    assert "no mark moved" in trusting.task("remark", "Bo")["message"]
