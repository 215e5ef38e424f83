"""Python behind the `Language` face."""

import re
from pathlib import Path
from typing import Any

from grader.course.course import Course
from grader.course.model import Problem, Spec
from grader.course.signature import Signature
from grader.languages.language import Draft, Guards
from grader.languages.python import examples, faults, files, gather, locate, program, snippet, template
from grader.languages.python.worker import foreign
from grader.names import spellings
from grader.protocol import notation
from grader.protocol.replies import Built, TopLevel
from grader.protocol.requests import Loading, Plan, Program, Script
from grader.protocol.values import Yielded
from grader.submission.bundle import Bundle
from grader.submission.work import Work

_KINDS = {"str": "text (str)", "NoneType": "None", "dict": "a dict", "int": "an int"}
_BUILT_IN_TYPES = ("list", "str", "dict", "set", "tuple")


class Python:
    name = "python"
    title = "Python"
    constructor_name = "__init__"

    size_limit = staticmethod(files.size_limit)
    wanted_beside = staticmethod(files.wanted_beside)
    module_name = staticmethod(files.module_name)
    contents = staticmethod(locate.contents)
    source_of = staticmethod(locate.source_of)
    gather = staticmethod(gather.gather)

    launch = staticmethod(program.launch)
    absent_packages = staticmethod(program.absent_packages)
    program = staticmethod(program.program_for)

    signs = staticmethod(faults.signs)
    cause_name = staticmethod(faults.cause_name)
    advice = staticmethod(faults.advice)
    tip = staticmethod(faults.tip)

    literal = staticmethod(notation.literal)
    method_call = staticmethod(examples.method_call)
    given_code = staticmethod(examples.given_code)
    limits_text = staticmethod(examples.limits_text)
    example_lines = staticmethod(examples.example_lines)
    snippet = staticmethod(snippet.snippet)
    template = staticmethod(template.template)
    as_input = staticmethod(foreign.as_input)
    to_plain = staticmethod(foreign.to_plain)
    from_record = staticmethod(foreign.from_record)
    overwrite = staticmethod(foreign.overwrite)

    def for_spec(self, spec_id: str, spec: Spec) -> "Python":
        return self

    def for_program(self, program: Program) -> "Python":
        return self

    def locate(self, bundle: Bundle, course: Course, spec_id: str, is_sole: bool) -> Work:
        def defines() -> list[str]:
            problems = course.spec(spec_id).problems.values()
            return [each.name for problem in problems for each in problem.signatures()]

        return locate.locate(bundle, spec_id, course.spec_ids, defines, is_sole)

    def compiler(self) -> None:
        return None

    def runtime(self) -> str:
        return ""

    def other_loadings(self, program: Program, top_level: TopLevel) -> None:
        return None

    def loading_helps(self, loading: Loading, plan: Plan) -> bool:
        if plan.form == "program":
            return not (loading.as_script or loading.silenced or loading.skip)
        return plan.form != "variable" or not loading.skip  # Top-level lines are the answer to a variable.

    def limits_for(self, plan: Plan) -> None:
        return None

    def unsupported(self, spec: Spec) -> dict[str, str]:
        return {}

    def untyped(self, spec: Spec) -> list[str]:
        return []

    def call(self, function: str, spelling: str, args: list[str], is_class: bool = False) -> str:
        return f"{spelling}({', '.join(args)})"

    def constants(self, problem: Problem, work: Work) -> tuple[list[float], list[str]]:
        return [], []  # `ReferenceFacts` reads them from the syntax tree.

    def guarded(self, program: Program, built: Built | None, guards: Guards) -> Program | None:
        from grader.languages.python.guarding import guarded  # Only the making of a key needs it.

        return guarded(program, guards)

    def reworded(self, text: str) -> str:
        return text

    def restated(self, spec: Spec) -> Spec:
        return spec

    def declared(self, signature: Signature, owner: str = "") -> str:
        return signature.text

    def argument(self, function: str, position: int, value: Any, limit: int = 300) -> str:
        return notation.literal(value, limit)

    def file_name(self, module: str) -> str:
        return module + files.SUFFIX

    def definition_line(self, source: str, names: list[str]) -> int:
        spelt = "|".join(each for name in names for each in spellings(name))
        found = re.search(rf"^(def |class )?({spelt})\b", source, re.MULTILINE) if names else None
        return source.count("\n", 0, found.start()) if found else 0

    def script(self, script: Script) -> str:
        return script.code

    def starter(self, spec_id: str, spec: Spec) -> tuple[str, str]:
        if spec.notebook:
            return f"{spec_id}.ipynb", template.notebook(spec_id, spec)
        return self.file_name(spec_id), self.template(spec_id, spec)

    def is_known(self, name: str, spec: Spec) -> bool:
        from grader.languages.python.known_names import is_known  # Only `verify` needs it.

        return is_known(name, spec)

    def assignment(self, name: str, code: str) -> str:
        return f"{name} = {code}"

    def kind_of(self, value: Any) -> str:
        name = "generator or iterator" if isinstance(value, Yielded) else type(value).__name__
        return _KINDS.get(name, f"a {name}")

    def built_in_methods(self, ban: str) -> list[str]:
        return [kind + ban for kind in _BUILT_IN_TYPES]

    def draft_suite(self, solution: Path, tests: list[Path], module: str, data: dict[str, bytes]) -> Draft:
        from grader.languages.python.draft_suite import draft_suite  # Only `grade init` needs it.

        return draft_suite(solution, tests, module, data)

    def examples_alone(self, solution: Path) -> str:
        from grader.languages.python.draft_suite import examples_alone

        return examples_alone(solution)

    def draft_spec(self, spec_id: str, sources: dict[str, bytes]) -> Draft:
        from grader.languages.python.draft import draft_spec  # doctest is slow to import.

        return draft_spec(spec_id, sources)
