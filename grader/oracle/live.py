"""The oracle of a whole course runs the reference and the course's own functions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from grader import cache
from grader.course.course import Course
from grader.course.helpers import Helpers
from grader.course.kinds import CaseCriterion
from grader.languages.language import Language, Limits
from grader.languages.registry import language_named
from grader.oracle.course_code import CourseCode
from grader.oracle.judge import Acceptor, WrongCase
from grader.oracle.key import BuiltKey, Entry, ProblemKey
from grader.oracle.oracle import Oracle, Test
from grader.oracle.question import Question
from grader.oracle.recorded import RecordedOracle
from grader.protocol.requests import Plan
from grader.sandbox.pool import Sandbox

if TYPE_CHECKING:
    from grader.oracle.build import ProblemTools

_WORTH_SHRINKING = ("wrong", "exception", "silent", "changed", "exit", "unsendable")


class LiveOracle(Oracle):
    def __init__(self, course: Course, seed: int, sandbox: Sandbox) -> None:
        super().__init__(course, seed, sandbox)
        self._helpers = Helpers(course)
        self._tools: dict[Question, ProblemTools] = {}
        self._answer_tables: dict[tuple[Question, int, tuple[str, ...]], list[Raw]] = {}

    def code(self, question: Question) -> CourseCode:
        return CourseCode(self.course, self._helpers, question)

    def tools(self, question: Question) -> "ProblemTools":
        from grader.oracle.build import tools_for  # A right answer to a cached key does not need it.

        if question not in self._tools:
            self._tools[question] = tools_for(self.code(question), self.references, self.seed)
        return self._tools[question]

    def build_key(self, question: Question) -> BuiltKey:
        from grader.oracle.build import KeyBuilder  # A right answer to a cached key does not need it.

        return KeyBuilder(self.tools(question)).build()

    def built_key(self, question: Question) -> BuiltKey:
        """Return the key from the cache, or else build it."""
        depends_on = ("key", str(self.seed), *self._cache_name(question))
        return cache.remember(depends_on, BuiltKey, lambda: self.build_key(question))

    def _fetch_key(self, question: Question) -> ProblemKey:
        return self.built_key(question).key

    def without_open_ties(self, question: Question, key: ProblemKey) -> ProblemKey:
        depends_on = ("without ties", msgspec.json.encode(key), *self._cache_name(question))
        return cache.remember(depends_on, ProblemKey, lambda: self.tools(question).ties.removed_from(key))

    def _cache_name(self, question: Question) -> tuple[str, ...]:
        return self.course.hash, question.spec_id, question.id, self.runtime(question.spec_id)

    def _narrow(self, question: Question, language: str, limits: Limits) -> ProblemKey:
        from grader.oracle.portability import places_kept  # Python's path does not need it.

        key = self.key(question)
        places = cache.remember(
            ("portable", self.course.hash, question.spec_id, question.id, language, msgspec.json.encode(key)),
            list[list[int]],
            lambda: [places_kept(self.references, question, limits, entries) for entries in key],
        )
        return [[entries[place] for place in kept] for entries, kept in zip(key, places, strict=True)]

    def suits(self, question: Question, language: Language, entry: Entry) -> bool:
        if not (limits := language.translation.limits_for(question.plan)):
            return True
        from grader.oracle.portability import portable  # Python's path does not need it.

        return bool(portable(self.references, question, limits, [replace(entry, draw=0)]))

    def _acceptor(self, question: Question, criterion: CaseCriterion) -> Acceptor | None:
        return self.code(question).acceptor(criterion)

    def stand_ins(self, question: Question) -> tuple[str, ...]:
        return tuple(question.problem.uses)

    def answer_tables(self, question: Question, plan: Plan, language: Language, index: int) -> list[Raw]:
        records = question.spec.record_fields()
        helpers = tuple(name for name in plan.stand_ins if name not in (*plan.stand_in_members, *records))
        is_same_language = language.name == self.reference_language(question.spec_id)
        is_readable = language.uses_answer_tables and is_same_language
        if not (helpers and is_readable and plan.form == "function" and not plan.samples):
            return []
        if (question, index, helpers) not in self._answer_tables:
            cases = [entry.case for entry in self.key(question)[index]]
            self._answer_tables[question, index, helpers] = cache.remember(
                ("answer tables", self.course.hash, question.spec_id, question.id, helpers, cases),
                list[Raw],
                lambda: self.references.answer_tables(question.spec_id, question.plan, helpers, cases),
            )
        return self._answer_tables[question, index, helpers]

    def checks(self, question: Question) -> dict[int, list[str]]:
        return {index: criterion.checks for index, criterion in question.check_criteria.items()}

    def known_mistakes(self, question: Question) -> Iterator[tuple[str, str]]:
        language = language_named(self.reference_language(question.spec_id))
        for name, hint in question.problem.mistakes.items() if language.runs_known_mistakes else ():
            self.code(question).function(name)
            yield name, hint

    def smaller(
        self, question: Question, criterion: CaseCriterion, wrong: WrongCase, test: Test, language: Language
    ) -> WrongCase:
        if (
            wrong.entry.draw is None
            or wrong.kind not in _WORTH_SHRINKING
            or wrong.entry.is_contrast
            or criterion.timed
        ):
            return wrong
        from grader.oracle.shrinking import smallest_failure  # A right answer does not need it.

        return smallest_failure(*self.tools(question), criterion, wrong, test, language)


def oracle_for(course: Course, seed: int, sandbox: Sandbox) -> Oracle:
    return (RecordedOracle if course.is_kit else LiveOracle)(course, seed, sandbox)
