"""Recognise one of a spec's known mistakes in a student's answers."""

import contextlib

from msgspec.structs import replace

from grader.marking.attempt import Attempt, Verdict
from grader.marking.check_results import CheckFailure
from grader.oracle.judge import Wrong, judge
from grader.oracle.key import Entry
from grader.oracle.oracle import Oracle
from grader.oracle.question import Question
from grader.sandbox.messages import Message
from grader.values import decode

_CASES_PER_CRITERION = 15
_FEWEST_CASES = 4
# A wrong version may break its own ties differently from the student's.
_AGREEMENT_WITH_TIES = 0.8


def mistaken(oracle: Oracle, question: Question, name: str) -> Attempt:
    """The reference with one known mistake made in it."""
    question.function(name)
    return Attempt(oracle, question, oracle.references.runner(question.spec_id), mistake=name)


def recognise(attempt: Attempt, index: int, verdict: Verdict) -> str | None:
    """The hint of the first known mistake that behaves as the student's code does."""
    question = attempt.question
    for name, hint in question.problem.mistakes.items():
        known = mistaken(attempt.oracle, question, name)
        if isinstance(verdict, CheckFailure) and _fails_the_same_checks(attempt, known, index):
            return hint
        if isinstance(verdict, Wrong) and _answers_alike(attempt, known, index, verdict):
            return hint
    return None


def _fails_the_same_checks(attempt: Attempt, known: Attempt, index: int) -> bool:
    def marks(verdict: Verdict) -> object:
        return (
            (verdict.kind, verdict.test, verdict.line) if isinstance(verdict, CheckFailure) else bool(verdict)
        )

    order = [index, *range(len(attempt.question.criteria))]
    return all(marks(attempt.verdict(each)) == marks(known.verdict(each)) for each in order)


def _answers_alike(attempt: Attempt, known: Attempt, index: int, wrong: Wrong) -> bool:
    question = attempt.question
    (theirs,) = known.outcomes([wrong.entry])
    own = replace(theirs, again=wrong.outcome) if wrong.on_second_call and theirs.again else wrong.outcome
    if not _agree(question, index, wrong.entry, own, theirs):
        return False
    if wrong.outcome.kind == "stopped":  # More failing cases would each cost a time limit.
        entries = attempt.passed[: 2 * _CASES_PER_CRITERION]
        with contextlib.closing(known.outcomes(entries)) as outcomes:
            return len(entries) >= _FEWEST_CASES and not any(outcome.fault for outcome in outcomes)
    failing = agreed = compared = 0
    for number, entries in enumerate(attempt.oracle.key(question)):
        sample = entries[:: len(entries) // _CASES_PER_CRITERION + 1]
        criterion = question.criteria[number]
        for entry, own, other in zip(
            sample, _until_stopped(attempt, sample), _until_stopped(known, sample), strict=False
        ):
            compared += 1
            if judge(question, criterion, entry, own) or judge(question, criterion, entry, other):
                failing += 1
                agreed += _agree(question, number, entry, own, other)
        has_ties = any(each.answers or each.accept for each in question.criteria)
        if agreed < failing * (_AGREEMENT_WITH_TIES / 2 if has_ties else 1):
            return False
    is_only_case = question.is_constant(question.criteria[index])
    return (compared >= _FEWEST_CASES or is_only_case) and agreed >= failing * _AGREEMENT_WITH_TIES


def _until_stopped(attempt: Attempt, entries: list[Entry]) -> list[Message]:
    found = []
    with contextlib.closing(attempt.outcomes(entries)) as outcomes:
        for outcome in outcomes:
            found.append(outcome)
            if outcome.kind == "stopped":
                break
    return found


def _agree(question: Question, index: int, entry: Entry, own: Message, other: Message) -> bool:
    """Whether both are wrong, and in the same way."""
    first, second = (judge(question, question.criteria[index], entry, each) for each in (own, other))
    if not first or not second or first.manner() != second.manner():
        return False
    if first.kind == "changed":
        return question.comparer.difference(second.got, first.got) is None
    answers = [question.answer(each.outcome) or {} for each in (first, second)]
    return all(
        question.comparer.difference(
            decode(data), decode(answers[0].get(aspect)), aspect in question.problem.any_order
        )
        is None
        for aspect, data in answers[1].items()
    )
