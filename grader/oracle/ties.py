"""Find the inputs whose answer depends on which of several equal candidates the reference takes.

The reference is rewritten to count its ties, and to settle some of them the other way. Where it takes the
first candidate, turning all ties gives the last, and turning the first few gives each of the others. Where it
takes the last, the same is true of turning all but the first few.
"""

import contextlib
from functools import partial

from msgspec.structs import replace

from grader.course.kinds import CaseCriterion
from grader.languages.language import Guards
from grader.oracle.guarded import SLOWING_BY_GUARDS
from grader.oracle.judge import Judge
from grader.oracle.key import Entry, ProblemKey
from grader.oracle.question import Question
from grader.oracle.reference import References
from grader.oracle.solver import Solver

_ALL = 1000  # It is finite, so that a sort which now swaps equals still comes to an end.
_MOST_TURNED_IN_PART = 30


class OpenTies:
    """A tie is open if nothing in the course settles it. An input that turns on one must cost no mark."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._question = solver.question
        self._references = solver.references
        self._is_shown: dict[str, bool] = {}  # This is keyed by a `match`, which may hide a tie.

    def among(self, criterion: CaseCriterion, entries: list[Entry]) -> list[Entry]:
        """Return the entries that turn on an open tie."""
        if criterion.generator or criterion.answers or criterion.accept or not entries:
            return []
        if not self._references.guarded(self._question.spec_id, Guards(turns_ties=True)):
            return []
        decided = partial(decided_by_a_tie, self._references, self._question, criterion)
        if (match := repr(criterion.match)) not in self._is_shown:
            self._is_shown[match] = bool(decided(self._solver.examples))
        return [] if self._is_shown[match] else decided(entries)

    def removed_from(self, key: ProblemKey) -> ProblemKey:
        """Return a key without them. One that an earlier release built may hold some."""
        kept = list(key)
        for index, criterion in self._question.case_criteria.items():
            generated = [entry for entry in key[index] if entry.draw is not None and not entry.is_contrast]
            tied = set(map(id, self.among(criterion, generated)))
            if len(tied) < len(generated):
                kept[index] = [entry for entry in key[index] if id(entry) not in tied]
        return kept


def decided_by_a_tie(
    references: References, question: Question, criterion: CaseCriterion, entries: list[Entry]
) -> list[Entry]:
    """Return the entries on which the reference would be marked wrong, had it settled a tie otherwise."""
    runner = references.guarded(question.spec_id, Guards(turns_ties=True))
    if not (runner and entries) or question.plan.samples:
        return []
    judge = Judge(question, channels=question.channels_with(criterion.match))
    plan = replace(question.plan, seconds=question.plan.seconds * SLOWING_BY_GUARDS, twice=False)
    decided: set[int] = set()

    def still_undecided(tried: list[Entry], turned: tuple[int, int], more_ties_than: int) -> list[Entry]:
        outcomes = runner.cases(replace(plan, turned_ties=turned), [entry.case for entry in tried])
        runs = list(zip(tried, outcomes, strict=True))
        decided.update(id(entry) for entry, run in runs if not run.fault and judge.outcome(entry, run))
        return [entry for entry, run in runs if run.ties > more_ties_than and id(entry) not in decided]

    with contextlib.closing(runner):
        undecided = still_undecided(entries, (0, _ALL), more_ties_than=0)
        # Where a pair's second part settled the tie, the rewritten code differs even with none turned.
        undecided = still_undecided(undecided, (_ALL, _ALL), more_ties_than=1)
        for count in range(1, _MOST_TURNED_IN_PART + 1):
            undecided = still_undecided(undecided, (0, count), more_ties_than=count)
            undecided = still_undecided(undecided, (count, _ALL), more_ties_than=count + 1)
    return [entry for entry in entries if id(entry) in decided]
