"""Compare one of the spec's variables after the call."""

from grader.channels.channel import Channel, Situation
from grader.course.model import Spec
from grader.protocol.compare import Mismatch
from grader.protocol.requests import Probe
from grader.protocol.values import decode
from grader.reports.remarks import Remark, Topic


class Says(Topic):
    LEFT = "{subject} left the wrong value in {name}"


class Variable(Channel):
    is_left_behind = True

    @classmethod
    def probe_for(cls, name: str, spec: Spec, parameters: list[str]) -> Probe | None:
        return Probe("variable", name) if name in spec.variables else None

    def complaint(self, mismatch: Mismatch, situation: Situation) -> Remark:
        return Says.LEFT(subject=situation.subject, name=self.name)

    def hint(self, mismatch: Mismatch, situation: Situation) -> Remark | None:
        given = situation.case.get("set", {})
        is_untouched = self.name in given and mismatch.got == decode(given[self.name])
        return situation.feedback.tip("not rebound", name=self.name) if is_untouched else None
