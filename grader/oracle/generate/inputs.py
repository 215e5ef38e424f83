"""Make one problem's inputs, from its generators or its annotations."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from grader.cache import Memo
from grader.course.helpers import blamed_on
from grader.course.keys import without_blanks
from grader.course.kinds import CaseCriterion
from grader.course.precondition import Precondition
from grader.course.typed_input import typed_lines
from grader.errors import GraderError
from grader.languages.python.worker import arrays
from grader.languages.registry import language_named
from grader.oracle.course_code import CourseCode
from grader.oracle.generate.domain import Domain
from grader.oracle.generate.draws import MAX_DRAWS, Draws, Overrun, Unsupported
from grader.oracle.generate.reference_facts import ReferenceFacts
from grader.oracle.key import size_of
from grader.oracle.reference import reference_work
from grader.protocol.notation import literal
from grader.protocol.requests import CaseData
from grader.protocol.values import Case, Opaque, Record, decode, encode

_REMEMBERED_EDITS = 3000


class Candidate(NamedTuple):
    draws: Draws
    case: CaseData
    size: tuple[int, float]


class Inputs:
    def __init__(self, code: CourseCode, seed: int) -> None:
        self._code, self._question, self._seed = code, code.question, seed
        self._replays: Memo[Candidate | None] = Memo(_REMEMBERED_EDITS)
        self._domains: dict[tuple[str | None, str | None], Domain] = {}
        self._preconditions: dict[str | None, Precondition] = {}

    def random_for(self, criterion: CaseCriterion, number: int | str) -> Random:
        question = self._question
        return Random(f"{self._seed}/{question.spec_id}/{question.id}/{criterion.name}/{number}")

    @cached_property
    def facts(self) -> ReferenceFacts:
        work = reference_work(self._code.course, self._question.spec_id)
        reference = language_named(work.language).reference
        if source := reference.python_source(work):
            return ReferenceFacts(self._question.problem, source)
        return ReferenceFacts.of_constants(*reference.constants(self._question.problem, work))

    @contextlib.contextmanager
    def domain(self, criterion: CaseCriterion) -> Iterator[Domain]:
        """Give the domain of a criterion with no generator. Too weak an annotation is a spec's mistake."""
        try:
            if (key := (criterion.requires, criterion.visibility)) not in self._domains:
                self._domains[key] = Domain(self._question, criterion, self.facts)
            yield self._domains[key]
        except Unsupported as error:
            self._code.fail("signature", str(error))

    def drawn(self, criterion: CaseCriterion, number: int) -> Candidate | None:
        """Draw from a criterion's generator. Return None if the input breaks `requires`."""
        return self._generate(criterion, Draws(self.random_for(criterion, number)))

    def replayed(self, criterion: CaseCriterion, values: list[float]) -> Candidate | None:
        """Return None if the edited draws lead where the course's author never looked."""

        def replay() -> Candidate | None:
            with contextlib.suppress(GraderError):
                return self._generate(criterion, Draws(values, limit=2 * len(values) + 200))
            return None

        return self._replays.recall((criterion.name, repr(values)), replay)

    def _generate(self, criterion: CaseCriterion, draws: Draws) -> Candidate | None:
        generator = self._code.function(criterion.generator or "")
        try:
            with blamed_on(f"the generator {criterion.generator}"):
                made = generator(draws)
                if not isinstance(made, (Case, tuple)):
                    raise TypeError(
                        f"it must return Case(...) or a tuple of arguments, not {literal(made, 60)}"
                    )
                case = self._typed(case_data(made if isinstance(made, Case) else Case(*made)))
        except Overrun:
            raise GraderError(
                f"the generator {criterion.generator} asked rng for more than {MAX_DRAWS:,} random values "
                "for one input"
            ) from None
        if criterion.requires not in self._preconditions:
            question = self._question
            self._preconditions[criterion.requires] = Precondition(
                criterion.requires, question.spec, question.problem
            )
        if not self._preconditions[criterion.requires].holds(case):
            return None
        return Candidate(draws, case, size_of(case))

    def _typed(self, case: CaseData) -> CaseData:
        """Add the lines that are typed for a whole program's arguments, as is done for an example."""
        problem = self._question.problem
        if problem.types_its_inputs() and "args" in case and "input" not in case:
            case["input"] = typed_lines(problem, list(map(decode, case["args"])))
        return case


def case_data(case: Case) -> CaseData:
    _refuse_shared_records([case.args, case.set, case.calls])
    return without_blanks(
        {
            "args": [encode(arg, _as_input) for arg in case.args],
            "set": {name: encode(value, _as_input) for name, value in case.set.items()},
            "input": case.input,
            "calls": [[encode(part, _as_input) for part in call] for call in case.calls],
            "times": case.times if case.times > 1 else None,
            "argv": case.argv,
            "files": case.files,
        }
    )


def _as_input(value: Any) -> Any:
    if type(data := arrays.as_input(value)) is Opaque:
        raise TypeError(f"a {data.kind} object cannot be an input; use plain data, a Record or a Call")
    return data


def _refuse_shared_records(waiting: list[Any]) -> None:
    """Inputs travel as copies, so one node that is reached twice would silently become two."""
    seen: set[int] = set()
    for value in waiting:
        if isinstance(value, Record) and id(value) in seen:
            raise ValueError(
                "it uses one Record twice, and inputs are copied; build a graph or a cycle in a pytest check"
            )
        if isinstance(value, (Record, dict, list, tuple)) and id(value) not in seen:
            seen.add(id(value))
            members = vars(value) if isinstance(value, Record) else value
            waiting += members.values() if isinstance(members, dict) else members
