"""A spec is written in Python's terms, so nearly all of it carries over to work in Python."""

import builtins
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.keys import CONSTRUCTS
from grader.course.model import Problem, Spec
from grader.names import nearest
from grader.protocol.replies import Definition
from grader.protocol.requests import Plan

_BUILT_IN_TYPES = ("list", "str", "dict", "set", "tuple")


def restated(spec: Spec) -> Spec:
    """Python has neither interfaces nor private fields."""
    plain = {
        key: replace(problem, implements=[], private_fields=False)
        for key, problem in spec.problems.items()
        if problem.implements or problem.private_fields
    }
    return replace(spec, problems=spec.problems | plain) if plain else spec


def built_in_methods(ban: str) -> list[str]:
    return [kind + ban for kind in _BUILT_IN_TYPES]


def misdeclared(problem: Problem, definition_of: Callable[[str], Definition | None]) -> None:
    return None


def limits_for(plan: Plan) -> None:
    return None


def unsupported(spec: Spec) -> dict[str, str]:
    return {}


def unknown_names(course: Course, spec_id: str) -> Iterator[str]:
    from grader.languages.python.known_names import is_known  # Only `grade verify` needs it.

    spec = course.spec(spec_id)
    own = spec.asked_names()
    for problem_id, problem in spec.problems.items():
        needs = [name for name in problem.needs if name not in own]
        for key, names in (("forbid", problem.forbid), ("needs", needs)):
            for name in names:
                if name in CONSTRUCTS or is_known(name, spec):
                    continue
                close = nearest(name, [*CONSTRUCTS, *dir(builtins)])
                yield (
                    f"{problem_id}: {key} names {name}, which is not a known construct, built-in, "
                    "module or .method" + (f"; did you mean {close}?" if close else "")
                )


def untyped(spec: Spec) -> list[str]:
    return []
