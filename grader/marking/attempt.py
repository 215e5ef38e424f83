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
from grader.sandbox.messages import Message
from grader.sandbox.runner import Runner
from grader.values import has_tuples

Verdict = Wrong | CheckFailure | None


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
    ) -> None:
        self.oracle, self.question, self.runner, self.stood_in = oracle, question, runner, stood_in
        names = tuple(name for used in stood_in for name in question.spec.names_behind(used))
        module, _, function = (mistake or "").partition(".")
        self.plan = replace(
            question.plan, stand_ins=names, lists=lists, mistake=(module, function) if mistake else None
        )
        self.is_noisy = False  # It printed, although only its result is marked.
        self.prefers_lists = False  # It gave lists where the reference gives tuples.
        self.passed: list[Entry] = []
        self._called = {name for name in names if name in runner.program.records}
        self._verdicts: dict[int, Verdict] = {}

    def verdict(self, index: int) -> Verdict:
        if index not in self._verdicts:
            if not self.question.criteria[index].checks:
                self._verdicts[index] = self._first_wrong(index)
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
        return any(verdict and verdict.kind in ("time", "sleep") for verdict in self._verdicts.values())

    def relied_on(self) -> list[str]:
        """Those of the stand-ins that the student's code did call."""
        return [used for used in self.stood_in if self._called & set(self.question.spec.names_behind(used))]

    def score(self) -> Marks:
        criteria = self.question.criteria
        return total(
            each.marks for each, verdict in zip(criteria, self.verdicts(), strict=True) if not verdict
        )

    def outcomes(self, entries: Sequence[Entry]) -> Generator[Message, None, None]:
        references, spec_id = self.oracle.references, self.question.spec_id
        cases = [entry.case for entry in entries]
        if self.plan.mistake:
            yield from (references.outcome(spec_id, self.plan, case) for case in cases)
            return
        stand_in = references.standing_in(spec_id, self.plan) if self.stood_in else None
        respond = stand_in.respond if stand_in else None
        with contextlib.closing(self.runner.cases(self.plan, cases, respond)) as outcomes:
            for outcome in outcomes:
                if stand_in:
                    stand_in.renew()
                    self._called |= stand_in.called
                yield outcome

    def try_entry(self, index: int, entry: Entry) -> Wrong | None:
        (outcome,) = self.outcomes([entry])
        return judge(self.question, self.question.criteria[index], entry, outcome)

    def _first_wrong(self, index: int) -> Wrong | None:
        criterion, entries = self.question.criteria[index], self.oracle.key(self.question)[index]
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
        from grader.marking.check_runs import run_checks

        self.runner.prepare()
        self._called.update(self.plan.stand_ins)
        question = self.question
        checks = {index: each.checks for index, each in enumerate(question.criteria) if each.checks}
        plan = replace(self.plan, prints=True)
        job = CheckJob(
            str(question.course.root), question.spec_id, str(question.seed), checks, plan, self.runner.program
        )
        return dict(run_checks(self.oracle, job))
