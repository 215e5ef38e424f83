"""Find the inputs on which a right answer may differ from the reference's, by running that with guards."""

from grader.languages.language import Guards
from grader.oracle.key import Entry
from grader.oracle.question import Question
from grader.oracle.reference import References
from grader.protocol.replies import Outcome


def guarded_outcomes(
    references: References, question: Question, guards: Guards, entries: list[Entry]
) -> list[tuple[Entry, Outcome]]:
    """Empty if the reference has nothing to guard."""
    if not (entries and (runner := references.guarded(question.spec_id, guards))):
        return []
    return list(zip(entries, runner.cases(question.plan, [each.case for each in entries]), strict=True))


def stopped(references: References, question: Question, guards: Guards, entries: list[Entry]) -> list[Entry]:
    """A random function is left alone: some call among its thousands would always be stopped."""
    outcomes = guarded_outcomes(references, question, guards, [] if question.plan.samples else entries)
    return [entry for entry, each in outcomes if each.fault and each.fault.types[:1] == ["Guarded"]]
