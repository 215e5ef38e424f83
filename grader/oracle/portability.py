"""Leave out the inputs that a student's language cannot hold, or would rightly answer otherwise."""

import msgspec

from grader.errors import GraderError
from grader.languages.language import Guards, Limits
from grader.oracle.guarded import guarded_runs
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
    drawn = [each for each in roomy if each.draw is not None]
    runs = guarded_runs(references, question, Guards(limits.largest_step), drawn)
    left_out = {id(entry) for entry, each in runs if each.fault and each.fault.types[:1] == ["Unportable"]}
    return [each for each in roomy if id(each) not in left_out]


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
