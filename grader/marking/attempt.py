"""One run of one problem, with some or none of its helpers stood in for."""

import contextlib
from collections.abc import Generator, Sequence

from msgspec.structs import replace

from grader.marking.check_results import CheckFailure, CheckJob
from grader.oracle.judge import Wrong, judge
from grader.oracle.key import Entry
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.results import Marks, total
from grader.sandbox.messages import Ban, Message
from grader.sandbox.runner import Runner
from grader.values import has_tuples

Verdict = Wrong | CheckFailure | None
_HANGS = ("time", "sleep")
_SLOWING_BY_BANS = 10  # The worker then inspects every call.


class Attempt:
    """Criteria are judged only when asked for, since each failure can cost a whole time limit."""

    def __init__(
        self,
        oracle: Oracle,
        question: Question,
        runner: Runner,
        stood_in: tuple[str, ...] = (),
        mistake: str | None = None,
        lists: bool = False,
        muted: tuple[str, ...] = (),
        bans: tuple[Ban, ...] = (),
        confirms: bool = True,
    ) -> None:
        self.oracle, self.question, self.runner, self.stood_in = oracle, question, runner, stood_in
        names = tuple(name for used in stood_in for name in question.spec.names_behind(used))
        module, _, function = (mistake or "").partition(".")
        self.plan = replace(
            question.plan,
            stand_ins=names,
            lists=lists,
            mistake=(module, function) if mistake else None,
            muted=tuple(name for used in muted for name in question.spec.names_behind(used)),
            bans=bans,
            seconds=question.plan.seconds * (_SLOWING_BY_BANS if bans else 1),
        )
        self._confirms = confirms and not mistake
        self._is_alone = False
        self.is_noisy = False  # It printed, although only its result is marked.
        self.prefers_lists = False  # It gave lists where the reference gives tuples.
        self.passed: list[Entry] = []
        self._called = {name for name in names if name in runner.program.records}
        self._verdicts: dict[int, Verdict] = {}

    def verdict(self, index: int) -> Verdict:
        if index not in self._verdicts:
            if not self.question.criteria[index].checks:
                self._verdicts[index] = self._confirmed_wrong(index)
            elif self.oracle.course.is_kit:
                self._verdicts[index] = CheckFailure("unchecked")
            else:
                self._verdicts |= self._run_checks()
        return self._verdicts[index]

    def verdicts(self) -> list[Verdict]:
        return [self.verdict(index) for index in range(len(self.question.criteria))]

    def is_right(self) -> bool:
        return not any(map(self.verdict, range(len(self.question.criteria))))

    def is_wrong(self) -> bool:
        verdicts = map(self.verdict, range(len(self.question.criteria)))
        return any(verdict and verdict.kind != "unchecked" for verdict in verdicts)

    def has_hung(self) -> bool:
        return any(verdict and verdict.kind in _HANGS for verdict in self._verdicts.values())

    def relied_on(self) -> list[str]:
        """Those of the stand-ins that the student's code did call."""
        return [used for used in self.stood_in if self._called & set(self.question.spec.names_behind(used))]

    def score(self) -> Marks:
        criteria = self.question.criteria
        return total(
            each.marks for each, verdict in zip(criteria, self.verdicts(), strict=True) if not verdict
        )

    def outcomes(self, entries: Sequence[Entry], alone: bool = False) -> Generator[Message, None, None]:
        references, spec_id = self.oracle.references, self.question.spec_id
        cases = [entry.case for entry in entries]
        if self.plan.mistake:
            yield from (references.outcome(spec_id, self.plan, case) for case in cases)
            return
        alone = alone or self._is_alone
        runner = self.runner.alone() if alone else self.runner
        stand_in = references.standing_in(spec_id, self.plan, alone) if self.stood_in else None
        with contextlib.ExitStack() as stack:
            if stand_in:
                stack.callback(stand_in.end_case)
            outcomes = runner.cases(self.plan, cases, stand_in.respond if stand_in else None)
            for outcome in stack.enter_context(contextlib.closing(outcomes)):
                if stand_in:
                    stand_in.end_case()
                    self._called |= stand_in.called
                yield outcome

    def try_entry(self, index: int, entry: Entry, alone: bool = False) -> Wrong | None:
        (outcome,) = self.outcomes([entry], alone)
        return judge(self.question, self.question.criteria[index], entry, outcome)

    def _confirmed_wrong(self, index: int) -> Wrong | None:
        """A shared worker may only award marks. A failure counts once it has been seen alone."""
        entries = self.oracle.key(self.question)[index]
        wrong = self._first_wrong(index, entries)
        if not wrong or not self._confirms:
            return wrong
        if not self._is_alone and wrong.kind != "unchecked":
            rest = entries[entries.index(wrong.entry) + 1 :]
            wrong = self.try_entry(index, wrong.entry, alone=True)
            if not wrong or wrong.kind == "unchecked":
                self._is_alone = True
                wrong = self._first_wrong(index, rest) or wrong
            elif wrong.kind in _HANGS:
                self._is_alone = True  # Or each further hang would be waited out twice.
        if wrong:
            self.runner.require_fair_conditions()
        return wrong

    def _first_wrong(self, index: int, entries: list[Entry]) -> Wrong | None:
        criterion = self.question.criteria[index]
        undecided = None
        with contextlib.closing(self.outcomes(entries)) as outcomes:
            for entry, outcome in zip(entries, outcomes, strict=True):
                self.is_noisy |= bool(outcome.printed) and not self.plan.prints
                if outcome.value and not self.prefers_lists and has_tuples(entry.answers[0].get("returns")):
                    is_container = isinstance(outcome.value, (list, dict))
                    self.prefers_lists = is_container and not has_tuples(outcome.value)
                wrong = judge(self.question, criterion, entry, outcome)
                if not wrong:
                    self.passed.append(entry)
                elif wrong.kind == "unchecked":
                    undecided = wrong
                else:
                    return wrong
        return undecided

    def _run_checks(self) -> dict[int, Verdict]:
        """Each test has a new worker, so its failure needs no confirming."""
        question = self.question
        checks = {index: each.checks for index, each in enumerate(question.criteria) if each.checks}
        if fault := self.runner.survey():
            failure = CheckFailure(
                fault.kind, purpose="your file loads", call="loading the file", fault=fault
            )
            return dict.fromkeys(checks, failure)
        from grader.marking.check_runs import run_checks

        self._called.update(self.plan.stand_ins)
        plan, program = replace(self.plan, prints=True), self.runner.surveyed_program()
        job = CheckJob(str(question.course.root), question.spec_id, str(question.seed), checks, plan, program)
        results = run_checks(self.oracle, job)
        for failed in filter(None, results.values()):
            self.runner.findings.note(failed.fault)
            self.runner.require_fair_conditions()
        return dict(results)
