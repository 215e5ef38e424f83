"""Work out which values the handout's types can hold, and which features of a spec Java cannot serve."""

import heapq
import re
from collections.abc import Callable, Iterator
from typing import Any

from grader.course.check_files import is_junit
from grader.course.course import Course
from grader.course.keys import CONSTRUCTS
from grader.course.model import Problem, Spec
from grader.languages.java.errors import JAVA_NAMES
from grader.languages.java.rewording import BANS, restated
from grader.languages.java.type_names import LARGEST, UNKNOWN, base_of, members_of
from grader.languages.language import Breach, Limits
from grader.protocol.declarations import Declaration, Handout
from grader.protocol.replies import Definition
from grader.protocol.requests import CaseData, Plan
from grader.protocol.values import AFTER_CALLS, Call, Record, array_as_list, decode
from grader.submission.naming import letters

_HEADROOM = 8  # A formula such as n(n + 1)(2n + 1) / 6 passes through several times its answer.
_LAST_CHAR = "\uffff"  # Past it, a character counts as two.
_ONLY_IN_PYTHON = ("comprehension", "yield", "global")


class JavaTranslation:
    def __init__(self, handout: Handout) -> None:
        self._handout = handout

    def restated(self, spec: Spec) -> Spec:
        return restated(self._handout, spec)

    def built_in_methods(self, ban: str) -> list[str]:
        return [ban]

    def misdeclared(
        self, problem: Problem, definition_of: Callable[[str], Definition | None]
    ) -> Breach | None:
        for signature in problem.signatures()[:1]:
            declared = self._handout.find(signature.name)
            if declared and declared.role == "class" and (found := definition_of(declared.key)):
                return next(_breaches(self._handout, problem, declared, found), None)
        return None

    def limits_for(self, plan: Plan) -> Limits:
        return _limits_for(self._handout, plan)

    def unsupported(self, spec: Spec) -> dict[str, str]:
        found = {
            key: next(_obstacles(self._handout, spec, key, problem), "")
            for key, problem in spec.problems.items()
        }
        return {key: reason for key, reason in found.items() if reason and not spec.problems[key].is_manual}

    def unknown_names(self, course: Course, spec_id: str) -> Iterator[str]:
        """Describe each ban that no Java can break, unless `unsupported` names the problem."""
        from grader.languages.java.known_names import unknown_among  # Only `grade verify` needs these.
        from grader.languages.java.libraries import joined_jar

        spec = course.spec(spec_id)
        unsupported, constructs = self.unsupported(spec), CONSTRUCTS.keys() - _ONLY_IN_PYTHON
        bans = [
            (key, ban)
            for key, problem in self.restated(spec).problems.items()
            for ban in problem.forbid
            if key not in unsupported and ban not in constructs
        ]
        unknown = unknown_among({ban for _, ban in bans}, joined_jar(course, spec_id)) if bans else set()
        for key, ban in bans:
            if ban in unknown:
                yield (
                    f"{key}: forbid names {ban}, which matches nothing in Java; "
                    "correct it, or list Java's names, or [], under java: forbid"
                )

    def untyped(self, spec: Spec) -> list[str]:
        """List the names for which no type could be derived."""
        derived = (
            declared
            for declared in self._handout.declarations
            if declared.key not in spec.java.declare and not declared.body
        )
        return [
            declared.key
            for declared in derived
            if UNKNOWN in _words(declared.type, *(slot.type for slot in declared.parameters))
        ]


def _breaches(
    handout: Handout, problem: Problem, declared: Declaration, found: Definition
) -> Iterator[Breach]:
    supertypes = set(map(letters, found.supertypes))
    for text, name in zip(problem.implements, problem.interfaces(), strict=True):
        if letters(name) not in supertypes:
            yield Breach("interface", text, found.file, found.line)
    # The worker tests a base that is a problem. One of Python's exceptions has no single match in Java.
    base = problem.base()
    if base and not (handout.find(base) or base in JAVA_NAMES or letters(base) in supertypes):
        yield Breach("base", base, found.file, found.line)
    if declared.type and len(members_of(declared.type)) != found.type_parameters:
        yield Breach("generic", declared.name + declared.type, found.file, found.line)
    for name, line in found.open_fields if problem.private_fields else ():
        yield Breach("field", name, found.file, line)


def _limits_for(handout: Handout, plan: Plan) -> Limits:
    declared = handout.find(plan.callee)
    related = [
        other
        for other in handout.declarations
        if {plan.name, plan.callee} & {other.key, other.key.partition(".")[0]}
    ]
    words = {
        base_of(word)
        for other in related
        for word in _words(other.type, *(slot.type for slot in other.parameters))
    }
    largest = None if "BigInteger" in words else LARGEST["long" if "long" in words else "int"]
    parameters = {slot.key: slot.type for slot in declared.parameters} if declared else {}

    def type_of(key: str) -> str:
        return parameters.get(key) or (found.type if (found := handout.find(key)) else "")

    def given(case: CaseData) -> list[tuple[Any, str]]:
        rows = (case.get("args", ()), case.get("before", ()))
        pairs = [pair for row in rows for pair in zip(row, parameters.values(), strict=False)]
        pairs += [(data, type_of(key)) for key, data in case.get("set", {}).items()]
        for name, *args in case.get("calls", ()):
            if method := handout.find(f"{plan.name}.{name}"):
                pairs += zip(args, (slot.type for slot in method.parameters), strict=False)
        return [leaf for data, kind in pairs for leaf in _leaves(handout, decode(data), kind)]

    def answered(answer: dict[str, Any]) -> list[tuple[Any, str]]:
        kinds = {key: type_of(plan.callee if key == "returns" else key) for key in answer}
        if plan.methods and largest is None:
            kinds["returns"] = "BigInteger[]"
        return [leaf for key, data in answer.items() for leaf in _leaves(handout, decode(data), kinds[key])]

    def leaves_room(case: CaseData, answer: dict[str, Any]) -> bool:
        typed = [
            int(digits)
            for line in case.get("input", ())
            for digits in re.findall(r"(?<![\d.])\d{1,30}", line)
        ]
        sizes = [*_sizes(given(case)), *typed]
        first, second, *_ = heapq.nlargest(2, [*sizes, 1, 1])
        steps = [first * second, sum(sizes), _HEADROOM * max(_sizes(answered(answer)), default=0)]
        return largest is None or max(steps) <= largest

    return Limits(
        largest,
        lambda case: all(_holds(*leaf) for leaf in given(case)),
        lambda answer: all(_holds(*leaf) for leaf in answered(answer)),
        leaves_room,
    )


def _words(*types: str) -> list[str]:
    return re.findall(r"\w+", " ".join(types))


def _sizes(leaves: list[tuple[Any, str]]) -> list[int]:
    return [abs(value) for value, kind in leaves if type(value) is int and kind not in ("double", "float")]


def _leaves(handout: Handout, value: Any, kind: str) -> Iterator[tuple[Any, str]]:
    """Yield each scalar inside a value, with its Java type if that is known."""
    waiting = [(value, kind)]
    for value, kind in waiting:
        value, members = array_as_list(value), [*members_of(kind), "", ""]
        if isinstance(value, Call) and value.function == AFTER_CALLS:
            made, calls = value.split()
            waiting.append((made, kind))
            for name, *args in calls:
                if method := handout.find(f"{made.function}.{name}"):
                    waiting += zip(args, (slot.type for slot in method.parameters), strict=False)
        elif isinstance(value, (Record, Call)):
            declared = handout.find(value._kind if isinstance(value, Record) else value.function)
            parts = vars(value).values() if isinstance(value, Record) else value.args
            waiting += zip(
                parts, (slot.type for slot in declared.parameters) if declared else (), strict=False
            )
        elif isinstance(value, dict):
            waiting += [pair for item in value.items() for pair in zip(item, members, strict=False)]
        elif isinstance(value, (list, tuple, set, frozenset)):
            waiting += [(item, members[0]) for item in value]
        else:
            yield value, base_of(kind)


def _holds(value: Any, kind: str) -> bool:
    if isinstance(value, str):
        return max(value, default="") <= _LAST_CHAR and (kind != "char" or len(value) == 1)
    if isinstance(value, float):
        return kind not in LARGEST or (value.is_integer() and abs(value) <= LARGEST[kind])
    if type(value) is int and kind not in ("BigInteger", "double", "float"):
        most = LARGEST.get(kind, LARGEST["long"])
        return -most - 1 <= value <= most
    return True


def _obstacles(handout: Handout, spec: Spec, problem_id: str, problem: Problem) -> Iterator[str]:
    if problem.scenario_code() and problem_id not in spec.java.run:
        yield "`run` is written in Python; add the same steps in Java under java: run"
    if problem.has_student_tests() and not is_junit(problem.passes_on[0]):
        yield "the student's tests are run with pytest"
    if "plot" in problem.observe or any(
        re.search("DataFrame|Series", signature.text) for signature in problem.signatures()
    ):
        yield "Java has neither matplotlib nor pandas"
    for name in problem.needs:
        if name not in CONSTRUCTS:
            yield f"`needs` names {name}, and in Java it takes only constructs, such as recursion"
        elif name in _ONLY_IN_PYTHON:
            yield f"`needs` asks for {CONSTRUCTS[name]}, which Java lacks"
    for name in problem.replace.keys() - handout.replacements.keys():
        yield f"`replace` gives {name} in Python; add a Java expression for it under java: replace"
    for name in problem.forbid if problem_id not in spec.java.forbid else ():
        if name not in (*BANS, *CONSTRUCTS) and name.islower() and not name.startswith((".", "java")):
            yield f"`forbid` names {name}, which Java lacks; list Java's names, or [], under java: forbid"
    for owner in problem.signatures():
        for declared in handout.declarations:
            if declared.key.partition(".")[0] == owner.name and declared.name.startswith("__"):
                yield f"Java has no {declared.name}; name a method for {declared.key} under java: declare"
