"""Mark one file's problems: as written, then by each second chance, and then settle any dispute."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from grader.errors import GraderError, persistently
from grader.marking.attempt import Stumbles
from grader.marking.chances import second_chances
from grader.marking.disputes import settled
from grader.marking.loading_policy import Standing, give_second_chances
from grader.marking.mark import Mark
from grader.marking.scorer import Scorer
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.sandbox.runner import Runner


class FileMarks(NamedTuple):
    marks: list[Mark]
    runners: list[Runner]  # The loadings that gave them.


@contextlib.contextmanager
def marked(oracle: Oracle, as_written: Runner, questions: list[Question]) -> Iterator[FileMarks]:
    """Meanwhile the code can still be run, to explain the marks."""
    stumbles: Stumbles = {}
    with contextlib.ExitStack() as stack:

        def scorer_for(runner: Runner) -> Scorer:
            stack.callback(runner.close)
            return Scorer(oracle, runner, stumbles)

        def improved() -> FileMarks:
            chances = second_chances(as_written, oracle.course.settings.lenient)
            give_second_chances(standings, map(scorer_for, chances))
            runners = dict.fromkeys(each.scorer.runner for each in standings.values())
            return FileMarks(settled(standings), list(runners))

        first = scorer_for(as_written)
        standings = {question.id: Standing(first, first.mark(question)) for question in questions}
        result = FileMarks(
            [each.mark for each in standings.values()], [as_written] * bool(as_written.findings.skipped)
        )
        try:
            if not all(mark.is_final for mark in result.marks):
                result = persistently(improved)
        except GraderError as error:
            marks = (each.mark for each in standings.values())
            result = FileMarks(
                [mark if mark.is_final else Mark.void(mark.question, error) for mark in marks], []
            )
        yield result
