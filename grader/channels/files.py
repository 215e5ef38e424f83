"""Compare the text files that code writes, changes or removes."""

from typing import Any

from grader.channels.channel import Situation
from grader.channels.output import tidy_output
from grader.channels.text import TextChannel
from grader.course.model import Spec
from grader.protocol.compare import Difference, Mismatch
from grader.protocol.replies import Outcome
from grader.protocol.requests import CaseData, Probe
from grader.protocol.values import decode, encode
from grader.reports.exhibits import Exhibit, FileContrast
from grader.reports.remarks import Remark, Topic


class Says(Topic):
    WRONG = "{subject} left the wrong text in a file"
    UNWRITTEN = "{subject} did not write a file that it should"
    DAMAGED = "{subject} changed a file that it should have left as it was"


class Files(TextChannel):
    """The value maps a file's name to its text, tidied as printed text is, or to None if the file is gone."""

    nothing = encode({})

    @classmethod
    def probe_for(cls, name: str, spec: Spec, parameters: list[str]) -> Probe | None:
        return Probe("files", name) if name == "writes" else None

    def capture(self, outcome: Outcome) -> Any:
        return self.tidied(outcome.observed.get(self.name))

    def tidied(self, data: Any) -> Any:
        files = value if isinstance(value := decode(data), dict) else {}
        texts = {
            str(name): tidy_output(text) if isinstance(text, str) else None for name, text in files.items()
        }
        return encode(dict(sorted(texts.items())))

    def relevant(self, case: CaseData, expected: Any, got: Any) -> Any:
        """A file of the student's own costs nothing, and an empty file is as good as none."""
        wanted, left = decode(expected), decode(got)
        given = {name: tidy_output(text) for name, text in case.get("files", {}).items()}
        relevant = {
            name: left.get(name, given.get(name, "")) for name in wanted if name in left or name in given
        }
        relevant |= {name: "" for name in wanted if wanted[name] == "" and name not in relevant}
        damaged = (
            name for name in given.keys() - wanted.keys() if left.get(name, given[name]) != given[name]
        )
        return encode(relevant | {name: left[name] for name in damaged})

    def texts(self, data: Any) -> list[str]:
        return [text for text in decode(data).values() if text is not None]

    def compare(self, expected: Any, got: Any, unrounded: bool = False, given: str = "") -> Mismatch | None:
        wanted, left = decode(expected), decode(got)
        names = self._comparer.difference(dict.fromkeys(wanted), dict.fromkeys(left))
        if names:
            return Mismatch(wanted, left, names)
        for name, text in wanted.items():
            difference = Difference("value", text, left[name], (name, None))
            if text is None or left[name] is None:
                if text != left[name]:
                    return Mismatch(wanted, left, difference)
            elif found := self.matcher.difference(text, left[name], given, unrounded):
                return Mismatch(wanted, left, difference._replace(in_text=found))
        return None

    def complaint(self, mismatch: Mismatch, situation: Situation) -> Remark:
        topic = {"missing": Says.UNWRITTEN, "extra": Says.DAMAGED}.get(mismatch.difference.why, Says.WRONG)
        return topic(subject=situation.subject)

    def exhibit(self, mismatch: Mismatch, situation: Situation) -> Exhibit:
        difference = mismatch.difference
        named = {"missing": difference.expected, "extra": difference.got}.get(difference.why)
        name = named or difference.path[0]
        wanted = mismatch.expected.get(name, tidy_output(situation.case.get("files", {}).get(name, "")))
        got = mismatch.got.get(name)
        compared = self.compared_rows(wanted, got) if difference.in_text else []
        return FileContrast(name, wanted, got, difference.in_text, compared)
