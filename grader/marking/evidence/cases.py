"""Run a problem's cases. A shared worker may only award marks: a failure counts once it is seen alone."""

import contextlib
from collections.abc import Generator, Sequence
from functools import cached_property

from msgspec.structs import replace

from grader.marking.evidence.verdict import Verdict
from grader.oracle.judge import WrongCase
from grader.oracle.key import Entry, ProblemKey
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.protocol.replies import Outcome
from grader.protocol.requests import Plan
from grader.protocol.values import decode, has_tuples
from grader.sandbox.runner import Runner

_RUNNING_OUT = ("time", "sleep", "memory", "crash")  # A C stack overflows with a crash.


class Cases:
    def __init__(
        self, oracle: Oracle, question: Question, runner: Runner, plan: Plan, confirms: bool
    ) -> None:
        self._oracle, self._question, self._runner, self._plan = oracle, question, runner, plan
        self._confirms, self._is_alone = confirms, False
        self.is_noisy = False  # It printed, although that is not marked.
        self.prefers_lists = False  # It gave lists where the reference gives tuples.
        self.passed: list[Entry] = []
        self.called: set[str] = set()  # The stand-ins that it did call.

    def key(self) -> ProblemKey:
        return self._oracle.key_for(self._question, self._runner.language)

    @cached_property
    def _cleared(self) -> tuple[str, ...]:
        """A file that the student's own try-out left behind must not be taken for a case's."""
        names: set[str] = set()
        channels = [each.name for each in self._question.channels if each.probe.kind == "files"]
        for entry in (entry for entries in self.key() for entry in entries):
            names.update(entry.case.get("files", ()), entry.case.get("argv", ()))
            names.update(name for each in channels for name in decode(entry.answers[0].get(each)) or ())
        return tuple(sorted(names - {*self._question.spec.files, *self._runner.program.sources}))

    def try_new_entry(self, index: int, entry: Entry, alone: bool = False) -> WrongCase | None:
        """One that is not from the key, and so may not suit the student's language."""
        wrong = self.try_entry(index, entry, alone)
        return wrong if wrong and self._oracle.suits(self._question, self._runner.language, entry) else None

    def verdict(self, index: int, known: Verdict | None = None) -> Verdict | None:
        """If one case is `known` to fail, only those before it are run."""
        entries = self.key()[index]
        if known and known.case:
            entries = entries[: entries.index(known.case.entry)]
        wrong = self._first_wrong(index, entries)
        if wrong and self._confirms and not self._is_alone and wrong.kind != "unchecked":
            rest = entries[entries.index(wrong.entry) + 1 :]
            wrong = self.try_entry(index, wrong.entry, alone=True)
            if not wrong or wrong.kind == "unchecked":
                self._is_alone = True
                wrong = self._first_wrong(index, rest) or wrong
            elif Verdict.of_case(wrong).is_hang:
                self._is_alone = True  # Or each further hang would be waited out twice.
        return known if known and not (wrong and wrong.kind != "unchecked") else self._counted(wrong)

    def verdict_again(self, index: int, earlier: WrongCase) -> Verdict | None:
        """On one case, which another attempt has failed."""
        goes_alone = self._confirms and Verdict.of_case(earlier).is_hang
        wrong = earlier if goes_alone else self._first_wrong(index, [earlier.entry])
        if wrong and self._confirms:
            wrong = self.try_entry(index, earlier.entry, alone=True)
        return self._counted(wrong) if wrong and wrong.kind != "unchecked" else None

    def _counted(self, wrong: WrongCase | None) -> Verdict | None:
        if wrong and self._confirms:
            self._runner.require_fair_conditions()
        return wrong and Verdict.of_case(wrong)

    def try_entry(self, index: int, entry: Entry, alone: bool = False) -> WrongCase | None:
        (outcome,) = self.outcomes([entry], alone)
        if self.is_excused(entry, outcome):
            return None
        return self._oracle.judge(self._question, self._question.criteria[index]).outcome(entry, outcome)

    def is_excused(self, entry: Entry, outcome: Outcome) -> bool:
        """Marks never turn on size: to run out of anything on a large input costs none."""
        fault = outcome.fault or (outcome.again and outcome.again.fault)
        if not (entry.large and fault):
            return False
        signs = self._runner.language.signs(fault)
        return fault.kind in _RUNNING_OUT or "out of stack" in signs or "number too large" in signs

    def wrongs(self, index: int, entries: Sequence[Entry]) -> Generator[WrongCase, None, None]:
        """Unconfirmed, and up to the first large input on which the code runs out."""
        judge = self._oracle.judge(self._question, self._question.criteria[index])
        with contextlib.closing(self.outcomes(entries)) as outcomes:
            for entry, outcome in zip(entries, outcomes, strict=True):
                if self.is_excused(entry, outcome):
                    return
                self._notice_habits(entry, outcome)
                if wrong := judge.outcome(entry, outcome):
                    yield wrong
                else:
                    self.passed.append(entry)

    def outcomes(
        self, entries: Sequence[Entry], alone: bool = False, traces: bool = False
    ) -> Generator[Outcome, None, None]:
        references, spec_id = self._oracle.references, self._question.spec_id
        plan = replace(self._plan, traces=traces, cleared=self._cleared)
        cases = [entry.case for entry in entries]
        if plan.mistake:
            yield from (references.outcome(spec_id, plan, case) for case in cases)
            return
        alone = alone or self._is_alone
        runner = self._runner.alone() if alone else self._runner
        stand_in = references.standing_in(spec_id, plan, alone) if plan.stand_ins else None
        with contextlib.ExitStack() as stack:
            if stand_in:
                stack.callback(stand_in.end_case)
            outcomes = runner.cases(plan, cases, stand_in.respond if stand_in else None)
            for outcome in stack.enter_context(contextlib.closing(outcomes)):
                if stand_in:
                    stand_in.end_case()
                    self.called |= stand_in.called
                yield outcome

    def _first_wrong(self, index: int, entries: list[Entry]) -> WrongCase | None:
        undecided = None
        with contextlib.closing(self.wrongs(index, entries)) as wrongs:
            for wrong in wrongs:
                if wrong.kind != "unchecked":
                    return wrong
                undecided = wrong
        return undecided

    def _notice_habits(self, entry: Entry, outcome: Outcome) -> None:
        if outcome.printed and not self._plan.observes("output"):
            self.is_noisy = True
        result = outcome.observed.get("returns")
        if result and not self.prefers_lists and has_tuples(entry.answers[0].get("returns")):
            self.prefers_lists = isinstance(result, (list, dict)) and not has_tuples(result)
