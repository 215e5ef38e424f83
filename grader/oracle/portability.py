"""Leave out the inputs that a student's language cannot hold, or would rightly answer otherwise."""

import contextlib

import msgspec

from grader.errors import GraderError
from grader.languages.language import Limits
from grader.languages.registry import PYTHON
from grader.oracle.key import Entry
from grader.oracle.question import Question
from grader.oracle.reference import References


def portable(references: References, question: Question, limits: Limits, entries: list[Entry]) -> list[Entry]:
    """An example is in the handout, so it need only fit the types."""
    roomy = [
        each
        for each in fitting(limits, entries)
        if each.draw is None or limits.leaves_room(each.case, each.answers[0])
    ]
    reference = references.runner(question.spec_id)
    is_guardable = reference.language is PYTHON and roomy
    if not (guarded := PYTHON.guarded(reference.program, limits) if is_guardable else None):
        return roomy
    with contextlib.closing(reference.of(guarded)) as runner:
        outcomes = list(runner.cases(question.plan, [each.case for each in roomy]))
    stopped = (bool(each.fault and each.fault.types[:1] == ["Unportable"]) for each in outcomes)
    return [
        each for each, is_stopped in zip(roomy, stopped, strict=True) if each.draw is None or not is_stopped
    ]


def fitting(limits: Limits, entries: list[Entry]) -> list[Entry]:
    return [
        each for each in entries if limits.holds_input(each.case) and limits.holds_answer(each.answers[0])
    ]


def places_kept(
    references: References, question: Question, limits: Limits, entries: list[Entry]
) -> list[int]:
    """If too few are portable, all that fit are kept: the handout's types are then tight by design."""
    for kept in (portable(references, question, limits, entries), fitting(limits, entries)):
        if len(kept) == len(entries) or _is_varied(kept):
            identities = set(map(id, kept))
            return [at for at, each in enumerate(entries) if id(each) in identities]
    raise GraderError(
        f"too few cases of {question.id} fit the handout's types; "
        "declare wider ones, such as long, or narrow the inputs with requires"
    )


def _is_varied(entries: list[Entry]) -> bool:
    """Otherwise a constant, or a table of the examples, would earn the marks."""
    answers = {msgspec.json.encode(each.answers[0]) for each in entries}
    return len(answers) > 1 and any(each.draw is not None for each in entries)
