"""Run a problem's cases. A shared worker may only award marks: a failure counts once it is seen alone."""

import contextlib
import heapq
from collections.abc import Generator, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from grader.course.precondition import Precondition
from grader.marking.evidence.verdict import Verdict
from grader.oracle.judge import Judge, WrongCase
from grader.oracle.key import Entry, ProblemKey, identity
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.protocol.prompts import without_prompts
from grader.protocol.replies import NOTHING, Fault, Outcome
from grader.protocol.requests import CaseData, Plan
from grader.protocol.values import decode, has_tuples
from grader.sandbox.runner import Runner

if TYPE_CHECKING:
    from grader.marking.evidence.growth import Growth

_RUNNING_OUT = ("time", "sleep", "memory", "crash")  # A C stack overflows with a crash.
_COSTLIEST_TRIED = 3
_LIMIT_AFTER_AN_EXCUSE, _MOST_STOPS = 1 / 20, 4  # These are for the inputs that follow an excused one.
# `verify` shows that the reference needs at most this share of the time limit.
_SHORT_LIMIT, _SHORTEST_SECONDS = 1 / 10, 0.25

# These are the cases that any attempt at one file has failed, by question and criterion, the latest first.
KnownFailures = dict[tuple[Question, int], list[Entry]]


class Cases:
    """This is the `Evidence` of a criterion with cases. Feedback also uses it to run inputs of its own."""

    def __init__(
        self,
        oracle: Oracle,
        question: Question,
        runner: Runner,
        plan: Plan,
        confirms: bool,
        known_failures: KnownFailures | None = None,
    ) -> None:
        self._oracle, self._question, self._runner, self._plan = oracle, question, runner, plan
        self._confirms, self._is_alone = confirms, False
        self._known_failures = {} if known_failures is None else known_failures
        self._short_seconds = max(plan.seconds * _SHORT_LIMIT, _SHORTEST_SECONDS)
        self._has_short_limit = confirms and 2 * self._short_seconds < plan.seconds
        self._hangs: dict[bytes, Outcome] = {}  # These cases have used up the full limit, running alone.
        self._answer_tables: dict[int, Raw] = {}  # These are found by the id of a case of the key.
        self._called: set[str] = set()
        self._costs: list[tuple[float, CaseData]] = []  # This has the CPU time of each case that passed.
        self._excuses: dict[bytes, bool] = {}  # This says whether running out on a large input is excused.
        self.is_noisy = False  # The code printed, although that is not marked.
        self.prefers_lists = False  # The code gave lists where the reference gives tuples.
        self.passed: list[Entry] = []

    def verdict(self, index: int) -> Verdict | None:
        """The file's earlier failures come first, so that an attempt which does no better ends at once."""
        known = self._known_failures.setdefault((self._question, index), [])
        wrong = self._first_confirmed(index, known)
        if not wrong or wrong.kind == "unchecked":
            self._fetch_answer_tables(index)
            wrong = self._first_confirmed(index, self.key()[index])
        if not wrong:
            return None
        if self._confirms:
            self._runner.require_fair_conditions()
        # Whether these two sorts of entry fail depends on the entries that came before them.
        stands_alone = not (wrong.entry.large or wrong.entry.must_not_answer)
        if stands_alone and wrong.kind != "unchecked" and wrong.entry not in known:
            known.insert(0, wrong.entry)
        return Verdict.of_case(wrong)

    def stand_ins_called(self) -> set[str]:
        """The calls of a record's constructor cannot be seen, so each record counts as called."""
        return self._called | self._runner.program.records.keys()

    def has_failed_before(self, index: int) -> bool:
        return bool(self._known_failures.get((self._question, index)))

    def _first_confirmed(self, index: int, entries: list[Entry]) -> WrongCase | None:
        wrong = self._first_wrong(index, entries)
        if not (wrong and self._confirms) or self._is_alone or wrong.kind == "unchecked":
            return wrong
        confirmed = self.try_entry(index, wrong.entry, alone=True)
        if confirmed and confirmed.kind != "unchecked":
            return confirmed
        self._is_alone = True  # Something in the shared worker misleads this code.
        return self._first_wrong(index, entries[entries.index(wrong.entry) + 1 :]) or confirmed

    def _fetch_answer_tables(self, index: int) -> None:
        if self._plan.stand_ins and not self._is_alone:
            tables = self._oracle.answer_tables(self._question, self._plan, self._runner.language, index)
            cases = (id(entry.case) for entry in self.key()[index])
            self._answer_tables.update(zip(cases, tables, strict=False))

    def key(self) -> ProblemKey:
        return self._oracle.key_for(self._question, self._runner.language)

    @cached_property
    def _cleared(self) -> tuple[str, ...]:
        """A file that the student's own try-out left behind must not be taken for a case's."""
        names: set[str] = set()
        channels = [channel.name for channel in self._question.channels if channel.probe.kind == "files"]
        for entry in (entry for entries in self.key() for entry in entries):
            names.update(entry.case.get("files", ()), entry.case.get("argv", ()))
            names.update(name for channel in channels for name in decode(entry.answers[0].get(channel)) or ())
        return tuple(sorted(names - {*self._question.spec.files, *self._runner.program.sources}))

    def _judge(self, index: int) -> Judge:
        return self._oracle.judge(self._question, self._question.case_criteria[index])

    def try_new_entry(self, index: int, entry: Entry, alone: bool = False) -> WrongCase | None:
        """Try an input that is not from the key, and so may not suit the student's language."""
        (outcome,) = self.outcomes([entry], alone)
        wrong = self._judge(index).outcome(entry, outcome)
        if wrong and wrong.outcome.was_stopped:
            return wrong
        return wrong if wrong and self._oracle.suits(self._question, self._runner.language, entry) else None

    def try_entry(self, index: int, entry: Entry, alone: bool = False) -> WrongCase | None:
        (outcome,) = self.outcomes([entry], alone)
        if self._is_excused(index, entry, outcome):
            return None
        return self._judge(index).outcome(entry, outcome)

    def _has_run_out(self, entry: Entry, outcome: Outcome) -> bool:
        """Tell whether the input is large, and the code ran out of time, memory, stack or digits on it."""
        fault = _fault_in(outcome)
        if not (entry.large and fault):
            return False
        signs = self._runner.language.toolchain.signs(fault)
        return fault.kind in _RUNNING_OUT or "out of stack" in signs or "number too large" in signs

    def _is_excused(self, index: int, entry: Entry, outcome: Outcome) -> bool:
        """A right answer is not penalised for running out, if its cost really grows with its input."""
        fault = _fault_in(outcome)
        if not (fault and self._has_run_out(entry, outcome)):
            return False
        if (case := identity(entry.case)) not in self._excuses:
            if "out of stack" in self._runner.language.toolchain.signs(fault):
                with contextlib.closing(self._runner.watched("calls")) as watched:
                    growth = self._growth(index, watched)
                    self._excuses[case] = not watched.is_watched() or growth.explains_depth(entry.case)
            elif fault.kind in ("time", "sleep", "memory"):
                self._excuses[case] = self._growth(index, self._runner).explains_time(entry.case)
            else:
                self._excuses[case] = True
        return self._excuses[case]

    def _growth(self, index: int, runner: Runner) -> "Growth":
        from grader.marking.evidence.growth import Growth  # Few submissions ever run out.

        question = self._question
        precondition = Precondition(question.case_criteria[index].requires, question.spec, question.problem)
        costliest = heapq.nlargest(_COSTLIEST_TRIED, self._costs, key=itemgetter(0))
        passed = [
            self.key()[index][0].case,
            *(case for _, case in costliest + self._costs[-_COSTLIEST_TRIED:]),
        ]
        return Growth(
            partial(self._run, runner), replace(self._plan, cleared=self._cleared), precondition, passed
        )

    def wrongs(self, index: int, entries: Sequence[Entry]) -> Generator[WrongCase, None, None]:
        """Yield the failures among these entries. None of them has been confirmed alone."""
        yield from self._wrongs_among(index, [entry for entry in entries if not entry.must_not_answer])
        # Another criterion charges for these. Here they only expose code that gives one answer to most.
        contrasts = [entry for entry in entries if entry.must_not_answer]
        if 2 * len(failures := list(self._wrongs_among(index, contrasts))) > len(contrasts):
            yield from failures

    def _wrongs_among(self, index: int, entries: Sequence[Entry]) -> Generator[WrongCase, None, None]:
        if not entries:
            return
        judge = self._judge(index)
        with contextlib.closing(self.outcomes(entries)) as outcomes:
            for position, (entry, outcome) in enumerate(zip(entries, outcomes, strict=True)):
                if self._has_run_out(entry, outcome):
                    outcomes.close()  # The worker has run ahead, and judging this may need it.
                    if self._is_excused(index, entry, outcome):
                        yield from self._wrong_values_among(index, entries[position + 1 :])
                    else:
                        yield from filter(None, [judge.outcome(entry, outcome)])
                        yield from self._wrongs_among(index, entries[position + 1 :])
                    return
                self._notice_habits(entry, outcome)
                if entry.must_not_answer and outcome.was_stopped:
                    return
                if wrong := judge.outcome(entry, outcome):
                    yield wrong
                else:
                    self.passed.append(entry)
                    self._costs.append((outcome.cpu, entry.case))

    def _wrong_values_among(self, index: int, larger: Sequence[Entry]) -> Generator[WrongCase, None, None]:
        """Slow code may still be quick on some larger inputs, and a wrong answer to one of those counts."""
        judge = self._judge(index)
        plan = replace(self._plan, cleared=self._cleared, seconds=self._plan.seconds * _LIMIT_AFTER_AN_EXCUSE)
        runner, stops = self._runner.alone() if self._is_alone else self._runner, 0
        with contextlib.closing(self._run(runner, plan, [entry.case for entry in larger])) as outcomes:
            for entry, outcome in zip(larger, outcomes, strict=True):
                if outcome.was_stopped:
                    stops += 1
                if stops > _MOST_STOPS:
                    return
                if entry.large and not (outcome.was_stopped or self._has_run_out(entry, outcome)):
                    yield from filter(None, [judge.outcome(entry, outcome)])

    def outcomes(
        self, entries: Sequence[Entry], alone: bool = False, traces: bool = False
    ) -> Generator[Outcome, None, None]:
        plan = replace(self._plan, traces=traces, cleared=self._cleared)
        cases = [entry.case for entry in entries]
        if alone or self._is_alone:
            return (self._outcome_alone(plan, case) for case in cases)
        return self._shared_outcomes(plan, cases)

    def _shared_outcomes(self, plan: Plan, cases: list[CaseData]) -> Generator[Outcome, None, None]:
        """A case that uses up the short limit is run alone with the full one. A hang costs that once."""
        if not self._has_short_limit:
            yield from self._run(self._runner, plan, cases)
            return
        hurried = self._run(self._runner, replace(plan, seconds=self._short_seconds), cases)
        with contextlib.closing(hurried):
            for position, outcome in enumerate(hurried):
                if not _is_out_of_time(outcome):
                    yield outcome
                    continue
                hurried.close()
                in_full = self._outcome_alone(plan, cases[position])
                self._has_short_limit = _is_out_of_time(in_full)  # Otherwise the code is merely slow.
                yield in_full
                yield from self._shared_outcomes(plan, cases[position + 1 :])

    def _outcome_alone(self, plan: Plan, case: CaseData) -> Outcome:
        if hang := self._hangs.get(key := msgspec.json.encode(case)):
            return hang
        (outcome,) = self._run(self._runner.alone(), plan, [case])
        if _is_out_of_time(outcome) and not plan.traces:
            self._hangs[key] = outcome
        return outcome

    def _run(self, runner: Runner, plan: Plan, cases: Sequence[CaseData]) -> Generator[Outcome, None, None]:
        references, spec_id = self._oracle.references, self._question.spec_id
        if plan.mistake:
            yield from (references.outcome(spec_id, plan, case) for case in cases)
            return
        stand_in = references.standing_in(spec_id, plan, runner.program.alone) if plan.stand_ins else None
        with contextlib.ExitStack() as stack:
            if stand_in:
                stack.callback(stand_in.end_case)
            tables = [self._answer_tables.get(id(case), NOTHING) for case in cases if self._answer_tables]
            outcomes = runner.cases(plan, cases, stand_in.respond if stand_in else None, tables)
            for outcome in stack.enter_context(contextlib.closing(outcomes)):
                if stand_in:
                    stand_in.end_case()
                    self._called.update(stand_in.called, outcome.answered_from_table)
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
        if not self._plan.observes("output") and without_prompts(outcome):
            self.is_noisy = True
        result = outcome.observed.get("returns")
        if result and not self.prefers_lists and has_tuples(entry.answers[0].get("returns")):
            self.prefers_lists = isinstance(result, (list, dict)) and not has_tuples(result)


def _fault_in(outcome: Outcome) -> Fault | None:
    """Return the fault of the first call, or else that of the second."""
    return outcome.fault or (outcome.again.fault if outcome.again else None)


def _is_out_of_time(outcome: Outcome) -> bool:
    fault = _fault_in(outcome)
    return bool(fault and fault.kind in ("time", "sleep"))
