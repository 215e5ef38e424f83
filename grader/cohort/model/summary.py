"""Work out the class's figures, groups and concerns from its students' lines."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grader import cache
from grader.cohort.model.line import Line, Outcome
from grader.cohort.store import Rubric
from grader.course.keys import IGNORABLE
from grader.display import listed, plural
from grader.results import Failure, Marks

_NEARLY_ALL = 0.9
_SMALLEST_CLASS = 5
_MANY_STUDENTS, _MANY_SHARE = 3, 0.1


@dataclass
class Tally:
    max: Marks
    students: int = 0
    full: int = 0
    sum: float = 0

    @property
    def lost(self) -> int:
        return self.students - self.full

    def add(self, score: Marks) -> None:
        self.students += 1
        self.full += score == self.max
        self.sum += score


@dataclass
class ProblemTally(Tally):
    criteria: dict[str, Tally] = field(default_factory=dict)
    by_hand: float = 0  # People added this to the sum of the criteria.


class Member(NamedTuple):
    line: Line
    failure: Failure


class Mistake(NamedTuple):
    """These students' code fails a problem in the same way."""

    problem: str
    handle: str
    members: list[Member]

    @property
    def plainest(self) -> Member:
        """Return the member whose failure is the shortest to read."""
        return min(
            self.members,
            key=lambda one: (len(one.failure.snippet), len(one.failure.detail), one.failure.detail),
        )

    @property
    def example(self) -> Failure:
        return self.plainest.failure

    @property
    def losing(self) -> list[Member]:
        """Return the members who have not been given full marks since."""
        return [member for member in self.members if member.line.outcomes[self.problem].has_lost]

    @property
    def answered(self) -> int:
        return sum(self.problem in member.line.answered for member in self.members)


def mistake_handle(problem: str, failure: Failure) -> str:
    return cache.digest(problem, failure.pattern or failure.summary)[:16]


class Summary:
    def __init__(self, rubric: Rubric, lines: Iterable[Line]) -> None:
        self.columns, self.max = {name: asked.marks for name, asked in rubric.problems.items()}, rubric.most
        self.lines = sorted(lines, key=lambda line: line.person.id)

    def _outcomes(self) -> Iterator[tuple[Line, str, Outcome]]:
        for line in self.lines:
            for name, outcome in line.outcomes.items():
                if name in self.columns:
                    yield line, name, outcome

    @cached_property
    def problems(self) -> dict[str, ProblemTally]:
        tallies = {name: ProblemTally(most) for name, most in self.columns.items()}
        for _, name, outcome in self._outcomes():
            tally = tallies[name]
            tally.add(outcome.score)
            tally.by_hand += outcome.score - sum(score for _, score, _ in outcome.criteria)
            for criterion, score, most in outcome.criteria:
                tally.criteria.setdefault(criterion, Tally(most)).add(score)
        return tallies

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Group the students by each of their failures, with the mistake that most are losing by first."""
        found: dict[str, Mistake] = {}
        for line, name, outcome in self._outcomes():
            failures = {mistake_handle(name, failure): failure for failure in reversed(outcome.failures)}
            for handle, failure in failures.items():
                found.setdefault(handle, Mistake(name, handle, [])).members.append(Member(line, failure))
        return sorted(found.values(), key=lambda group: (-len(group.losing), group.problem, group.handle))

    @cached_property
    def concerns(self) -> list[str]:
        """Return what the marks themselves say of the spec."""
        return [*self._likely_faults(), *self._near_matches(), *self._failed_by_nearly_all()]

    def _likely_faults(self) -> Iterator[str]:
        alike: dict[tuple[str, str, str], list[str]] = {}
        for line, name, outcome in self._outcomes():
            if outcome.has_lost and outcome.failures and (failure := outcome.failures[0]).only_if:
                way = failure.pattern if failure.kind == "wrong" else failure.kind
                alike.setdefault((name, failure.only_if, way), []).append(line.person.id)
        for (problem, kind, _), students in sorted(alike.items()):
            if len(students) >= max(_MANY_STUDENTS, _MANY_SHARE * self.problems[problem].students):
                yield (
                    f"likely a fault of the spec: {len(students)} students who are otherwise right fail "
                    f"{problem} in the same way when {kind}, which no example shows ({listed(students)}); "
                    "if the handout does not settle that, exclude it with `requires`"
                )

    def _near_matches(self) -> Iterator[str]:
        found: dict[str, dict[str, set[str]]] = {}
        for line, name, outcome in self._outcomes():
            if outcome.has_lost and outcome.passes_ignoring:
                found.setdefault(name, {})[line.person.id] = outcome.passes_ignoring
        for problem, spared in sorted(found.items()):
            names = [name for name in IGNORABLE if any(name in own for own in spared.values())]
            yield (
                f"{plural(len(spared), 'student')} lost marks on {problem} for "
                f"{listed([IGNORABLE[name] for name in names], 'or')} alone ({listed(list(spared))}); "
                f"to allow that, add match: {{ignore: [{', '.join(names)}]}} to the problem"
            )

    def _failed_by_nearly_all(self) -> Iterator[str]:
        for problem, name, tally in self._criteria():
            if tally.students >= _SMALLEST_CLASS and tally.lost >= _NEARLY_ALL * tally.students:
                what = f'"{name}" of {problem}' if name else problem
                yield f"{tally.lost} of {tally.students} fail {what}; check the handout and the reference"

    def _criteria(self) -> list[tuple[str, str, Tally]]:
        return [
            (problem, name, tally)
            for problem, own in self.problems.items()
            for name, tally in own.criteria.items()
        ]

    def losses(self) -> list[tuple[str, str, Tally]]:
        """Return each problem and criterion that anyone lost, starting with those that most students lost."""
        return sorted((loss for loss in self._criteria() if loss[2].lost), key=lambda loss: -loss[2].lost)

    def empty(self) -> dict[str, list[str]]:
        """Return, for each section, the students whose file holds no code."""
        found: dict[str, list[str]] = {}
        for line in self.lines:
            for section in line.empty:
                found.setdefault(section, []).append(line.person.id)
        return found

    def figures(self) -> dict[str, object]:
        scores, handed_in = self.scores(), sum(line.person.has_work for line in self.lines)
        averages = {"Mean": statistics.fmean(scores), "Median": statistics.median(scores)} if scores else {}
        counts = {"Submitted": f"{handed_in} of {len(self.lines)}", "With a total": len(scores)}
        return counts | {name: f"{round(value, 1):g} / {self.max}" for name, value in averages.items()}

    def shared_concerns(self) -> dict[str, list[str]]:
        """Return the concerns that so many students share that a row for each would bury the rest."""
        found: dict[str, list[str]] = {}
        for line in self.lines:
            for concern in line.concerns:
                found.setdefault(concern, []).append(line.person.id)
        return {concern: ids for concern, ids in found.items() if len(ids) >= _SMALLEST_CLASS}

    def groups(self) -> dict[str, list[str]]:
        """Return the members of each group that shares one hand-in."""
        found: dict[str, list[str]] = {}
        for person in (line.person for line in self.lines if line.person.group):
            found.setdefault(person.group, []).append(person.id)
        return dict(sorted(found.items()))

    def scores(self) -> list[Marks]:
        return sorted(line.score for line in self.lines if line.score is not None)

    def bands(self) -> list[tuple[str, int]]:
        """Count how many totals fall in each tenth of the marks, with full marks apart."""
        counts = Counter(min(10, int(round(10 * score / (self.max or 1), 9))) for score in self.scores())
        return [
            (f"{round(band * self.max / 10, 1):g}" + ("+" if band < 10 else ""), counts[band])
            for band in range(11)
        ]
