"""Compare what a function returns, what a variable holds, or what a series of method calls gives."""

import re
from functools import cached_property
from typing import Any

from grader.channels.channel import Channel, Situation
from grader.channels.output import tidy_output
from grader.course.model import Spec
from grader.protocol.compare import Mismatch
from grader.protocol.limits import RAISED
from grader.protocol.replies import Origin, Outcome
from grader.protocol.requests import Probe
from grader.protocol.spelling import in_any_language
from grader.protocol.values import Opaque, Record, decode, encode
from grader.reports.drawing import raised_by
from grader.reports.exhibits import CallContrast, Exhibit, Glimpse, ValueContrast
from grader.reports.remarks import Remark, Topic


class Says(Topic):
    RETURNED = "{subject} returned the wrong value"
    HOLDS = "{subject} holds the wrong value"
    BUILT = "{subject} built the wrong object"
    RUN = "Using {subject} gave the wrong result"
    METHOD = "A method of {subject} gave the wrong result"
    PRINTED_IT = "It printed the answer instead of returning it. Use return, not print."


class Result(Channel):
    has_origin = True

    @classmethod
    def probe_for(cls, name: str, spec: Spec, parameters: list[str]) -> Probe | None:
        return Probe("result", name) if name == "returns" else None

    def capture(self, outcome: Outcome) -> Any:
        data = super().capture(outcome)
        if self._has_series and type(data) is dict and isinstance(results := decode(data), list):
            return encode(list(map(self._as_in_a_spec, results)))
        return data

    def _as_in_a_spec(self, result: Any) -> Any:
        """A spec writes a call's exception as `{raises: name}`, so a returned dict must not pass for that."""
        if isinstance(result, Record) and result._kind == RAISED:
            return {"raises": vars(result).get("error")}
        if (error := raised_by(result)) and error in self._problem.expected_errors():
            return Opaque("dict")
        return result

    @cached_property
    def _has_series(self) -> bool:
        return bool(self._problem.called_methods())

    def compare_across(self, expected: Any, got: Any, unrounded: bool) -> Mismatch | None:
        """An object's text, as `toString` gives it, is spelt as its language prints."""
        mismatch = super().compare_across(expected, got, unrounded)
        wanted, given = decode(expected), decode(got)
        if not (mismatch and self._has_series and isinstance(given, list)):
            return mismatch
        respelt = [
            own if _is_same_text(right, own) else right for right, own in zip(wanted, given, strict=False)
        ]
        return self.compare(encode(respelt + wanted[len(given) :]), got)

    def origin(self, mismatch: Mismatch, traced: Outcome) -> Origin | None:
        call, *methods = traced.returned_at or [None]
        path = mismatch.difference.path
        return dict(enumerate(methods)).get(path[0]) if methods and path else call

    def complaint(self, mismatch: Mismatch, situation: Situation) -> Remark:
        if situation.plan.form == "variable":
            return Says.HOLDS(subject=situation.subject)
        if situation.plan.script:
            return Says.RUN(subject=situation.subject)
        if situation.plan.methods:
            return Says.METHOD(subject=situation.subject)
        return (Says.BUILT if situation.is_record else Says.RETURNED)(subject=situation.subject)

    def hint(self, mismatch: Mismatch, situation: Situation) -> Remark | None:
        if mismatch.got is not None or situation.plan.form != "function":
            return None
        if _printed_the_answer(mismatch.expected, situation):
            return Says.PRINTED_IT()
        returns = situation.signature and situation.signature.returns
        is_meant = situation.origin or (returns and returns.holds("none"))
        return None if is_meant else situation.feedback.tip("no return")

    def exhibit(self, mismatch: Mismatch, situation: Situation) -> Exhibit:
        if situation.plan.methods and mismatch.difference.path:
            return CallContrast(situation.plan, situation.case, mismatch)
        return ValueContrast(situation.subject if situation.plan.form == "variable" else "result", mismatch)

    def preview(self, expected: Any, situation: Situation) -> list[Exhibit]:
        return [] if situation.plan.methods else [Glimpse("expected", decode(expected))]


def _is_same_text(expected: Any, got: Any) -> bool:
    return type(expected) is type(got) is str and in_any_language(expected) == in_any_language(got)


def _printed_the_answer(expected: Any, situation: Situation) -> bool:
    printed = tidy_output(situation.outcome.printed)
    answer = tidy_output(
        expected if isinstance(expected, str) else situation.notation.literal(expected, 2000)
    )
    ends_with_it = re.search(rf"(?<![\w.-]){re.escape(answer)}$", printed)
    return bool(printed and (ends_with_it or printed.replace("\n", "") == answer))
