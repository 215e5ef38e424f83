"""A course's questions and keys for one seed."""

import msgspec

from grader import cache
from grader.course.course import Course
from grader.course.helpers import Helpers
from grader.errors import GraderError, WorkerLost
from grader.oracle.key import KitKey, ProblemKey
from grader.oracle.question import Question
from grader.oracle.reference import References
from grader.sandbox.pool import Sandbox


class Oracle:
    def __init__(self, course: Course, seed: int, sandbox: Sandbox) -> None:
        self.course, self.seed, self.sandbox = course, seed, sandbox
        self.helpers = Helpers(course)
        self.references = References(course, sandbox)
        self._questions: dict[tuple[str, str], Question] = {}
        self._keys: dict[Question, ProblemKey | str] = {}

    def question(self, spec_id: str, problem_id: str) -> Question:
        if (spec_id, problem_id) not in self._questions:
            self._questions[spec_id, problem_id] = Question(
                self.course, self.helpers, spec_id, problem_id, self.seed
            )
        return self._questions[spec_id, problem_id]

    def key(self, question: Question) -> ProblemKey:
        if question not in self._keys:
            try:
                self._keys[question] = (
                    self._recorded(question) if self.course.is_kit else self._cached(question)
                )
            except WorkerLost:
                raise
            except GraderError as error:  # It would fail as slowly for each student of a class.
                self._keys[question] = str(error)
        if isinstance(key := self._keys[question], str):
            raise GraderError(key)
        return key

    def build(self, question: Question) -> ProblemKey:
        from grader.oracle.build import build_key

        return build_key(question, self.references)

    def _cached(self, question: Question) -> ProblemKey:
        depends_on = ("key", self.course.hash, str(self.seed), question.spec_id, question.id)
        return cache.remember(depends_on, ProblemKey, lambda: self.build(question))

    def _recorded(self, question: Question) -> ProblemKey:
        key = read_kit_key(self.course, question.spec_id).problems.get(question.id)
        if key is None or len(key) != len(question.criteria):
            raise GraderError(
                f"the kit's key does not match specs/{question.spec_id}.yaml; fetch the kit again"
            )
        return key


def read_kit_key(course: Course, spec_id: str) -> KitKey:
    try:
        return msgspec.json.decode(course.files[f"keys/{spec_id}.json"], type=KitKey)
    except (KeyError, msgspec.MsgspecError):
        raise GraderError(f"keys/{spec_id}.json is missing, damaged or from a newer Marksheet") from None
