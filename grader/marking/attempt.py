"""One run of one problem, under one loading of the file, with or without aids."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.marking.evidence.cases import Cases
from grader.marking.evidence.verdict import Verdict
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.protocol.requests import Ban
from grader.results import Marks, total
from grader.sandbox.runner import Runner

_SLOWING_BY_BANS = 10  # The worker then inspects every call.


class Aids(NamedTuple):
    """How an attempt departs from the code as it is written. Helpers are named as in `uses`."""

    stood_in: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()
    lists: bool = False  # Stand-ins give lists where the reference gives tuples.
    bans: tuple[Ban, ...] = ()
    counts_depth: bool = False
    mistake: str = ""  # The attempt is the reference's, with this known mistake made in it.


class Attempt:
    """Criteria are judged only when asked for, since each failure can cost a whole time limit."""

    def __init__(
        self, oracle: Oracle, question: Question, runner: Runner, aids: Aids, confirms: bool = True
    ) -> None:
        self.oracle, self.question, self.runner, self.aids = oracle, question, runner, aids
        module, _, function = aids.mistake.partition(".")
        self.plan = replace(
            question.plan,
            stand_ins=self._names(aids.stood_in),
            muted=self._names(aids.muted),
            lists=aids.lists,
            bans=aids.bans,
            counts_depth=aids.counts_depth,
            mistake=(module, function) if aids.mistake else None,
            seconds=question.plan.seconds * (_SLOWING_BY_BANS if aids.bans or aids.counts_depth else 1),
        )
        self.cases = Cases(oracle, question, runner, self.plan, confirms and not aids.mistake)
        self._has_run_checks = False
        self._verdicts: dict[int, Verdict | None] = {}

    def verdict(self, index: int) -> Verdict | None:
        if index in self._verdicts:
            return self._verdicts[index]
        if self.question.problem.passes_on:
            from grader.marking.evidence.student_tests import verdicts_on_tests  # Few problems need it.

            self._verdicts |= verdicts_on_tests(self.oracle, self.question, self.runner)
        elif not self.question.criteria[index].checks:
            self._verdicts[index] = self.cases.verdict(index)
        elif index in self.oracle.checks(self.question):
            from grader.marking.evidence.checks.runs import check_verdicts  # subprocess is slow to import.

            runnable = self.oracle.checks(self.question)
            for at, verdict in check_verdicts(self.oracle, self.question, self.runner, self.plan).items():
                is_whole = runnable[at] == self.question.criteria[at].checks
                self._verdicts[at] = verdict or (None if is_whole else Verdict("unchecked"))
            self._has_run_checks = not self.runner.findings.load_fault
        else:
            self._verdicts[index] = Verdict("unchecked")
        return self._verdicts[index]

    def verdicts(self) -> Iterator[Verdict | None]:
        return map(self.verdict, range(len(self.question.criteria)))

    def is_right(self) -> bool:
        return not any(self.verdicts())

    def is_wrong(self) -> bool:
        return any(verdict and verdict.kind != "unchecked" for verdict in self.verdicts())

    def has_hung(self) -> bool:
        return any(verdict and verdict.is_hang for verdict in self._verdicts.values())

    def score(self) -> Marks:
        judged = zip(self.question.criteria, self.verdicts(), strict=True)
        return total(criterion.marks for criterion, verdict in judged if not verdict)

    def relied_on(self) -> list[str]:
        """The stand-ins that were called. Of records, and in checks, that cannot be seen, so all count."""
        if self._has_run_checks:
            return list(self.aids.stood_in)
        called = self.cases.called | self.runner.program.records.keys()
        return [used for used in self.aids.stood_in if called.intersection(self._names((used,)))]

    def _names(self, helpers: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for used in helpers for name in self.question.spec.names_behind(used))
