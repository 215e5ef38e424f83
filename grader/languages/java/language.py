"""List the parts that make Java a `Language`."""

from grader.course.model import Spec
from grader.languages.java import files
from grader.languages.language import (
    Drafter,
    Feedback,
    Finder,
    Reference,
    Templates,
    TestFramework,
    Toolchain,
    Translation,
)
from grader.protocol.declarations import Handout
from grader.protocol.requests import Program
from grader.reports.drawing import Notation
from grader.submission.reader import CodeFiles


class Java:
    name = "java"
    title = "Java"
    files: CodeFiles = files
    shares_objects_with_checks = False
    stands_in_across_sections = False
    uses_answer_tables = False
    runs_known_mistakes = False

    def __init__(self, handout: Handout | None = None) -> None:
        self._handout = handout or Handout()

    def file_name(self, spec_id: str, spec: Spec) -> str:
        return spec.java.holder_for(spec_id) + files.SUFFIX

    def for_spec(self, spec_id: str, spec: Spec) -> "Java":
        from grader.languages.java.declare import handout_for

        return Java(handout_for(spec_id, spec))

    def for_program(self, program: Program) -> "Java":
        return Java(program.handout)

    @property
    def finder(self) -> Finder:
        from grader.languages.java.finder import JavaFinder

        return JavaFinder(self._handout)

    @property
    def toolchain(self) -> Toolchain:
        from grader.languages.java import toolchain

        return toolchain

    @property
    def translation(self) -> Translation:
        from grader.languages.java.translation import JavaTranslation

        return JavaTranslation(self._handout)

    @property
    def notation(self) -> Notation:
        from grader.languages.java.notation import JavaNotation

        return JavaNotation(self._handout)

    @property
    def feedback(self) -> Feedback:
        from grader.languages.java.feedback import JavaFeedback

        return JavaFeedback(self._handout)

    @property
    def templates(self) -> Templates:
        from grader.languages.java.templates import JavaTemplates

        return JavaTemplates(self._handout)

    @property
    def reference(self) -> Reference:
        from grader.languages.java import reference

        return reference

    @property
    def test_framework(self) -> TestFramework:
        from grader.languages.java import test_framework

        return test_framework

    @property
    def drafter(self) -> Drafter:
        from grader.languages.java import drafter

        return drafter
