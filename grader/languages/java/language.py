"""Java behind the `Language` face."""

import re
from typing import Any

from grader.course.model import Example, Problem, Spec
from grader.course.signature import Signature
from grader.languages.java import examples, faults, files, limits, locate, notation, program, rewording
from grader.languages.java.declare import constructor_counts, handout_for, header
from grader.languages.java.launch import compiler_launch, jdk_name, runner_launch
from grader.languages.java.scan import masked
from grader.languages.java.snippet import snippet
from grader.languages.java.template import template
from grader.languages.language import Draft, Limits, Replay
from grader.protocol.declarations import Handout
from grader.protocol.requests import Plan, Program, Script
from grader.submission.work import Work


class Java:
    name = "java"
    title = "Java"
    constructor_name = "<init>"
    size_limit = staticmethod(files.size_limit)
    wanted_beside = staticmethod(files.wanted_beside)
    source_of = staticmethod(locate.source_of)
    locate = staticmethod(locate.locate)
    launch = staticmethod(runner_launch)
    compiler = staticmethod(compiler_launch)
    runtime = staticmethod(jdk_name)
    other_loadings = staticmethod(program.other_loadings)
    loading_helps = staticmethod(program.loading_helps)
    guarded = staticmethod(program.guarded)
    program = staticmethod(program.program_for)
    signs = staticmethod(faults.signs)
    cause_name = staticmethod(faults.cause_name)
    advice = staticmethod(faults.advice)
    tip = staticmethod(faults.tip)
    kind_of = staticmethod(notation.kind_of)
    limits_text = staticmethod(examples.limits_text)

    def __init__(self, handout: Handout | None = None) -> None:
        self._handout = handout or Handout()

    def for_spec(self, spec_id: str, spec: Spec) -> "Java":
        return Java(handout_for(spec_id, spec))

    def for_program(self, program: Program) -> "Java":
        return Java(program.handout)

    def file_name(self, module: str) -> str:
        return (self._handout.holder or module) + files.SUFFIX

    def gather(self, files: dict[str, bytes], path: str, text: str) -> Work:
        return locate.gather(files, path, text, self._handout)

    def definition_line(self, source: str, names: list[str]) -> int:
        spelt = "|".join(declared.name for name in names if (declared := self._handout.find(name)))
        found = re.search(rf"(?<!new)(?<!return)(?<=[\w>\]]) +({spelt})\b", masked(source)) if spelt else None
        return source.count("\n", 0, found.start()) if found else 0

    def absent_packages(self, program: Program) -> list[str]:
        return []

    def limits_for(self, plan: Plan) -> Limits:
        return limits.limits_for(self._handout, plan)

    def unsupported(self, spec: Spec) -> dict[str, str]:
        return limits.unsupported(self._handout, spec)

    def untyped(self, spec: Spec) -> list[str]:
        return limits.undeclared(self._handout, spec)

    def built_in_methods(self, ban: str) -> list[str]:
        return [ban]

    def snippet(self, replay: Replay) -> str:
        return snippet(self._handout, replay)

    def reworded(self, text: str) -> str:
        return rewording.reworded(self._handout, text)

    def restated(self, spec: Spec) -> Spec:
        return rewording.restated(self._handout, spec)

    def declared(self, signature: Signature, owner: str = "") -> str:
        declared = self._handout.find(f"{owner}.{signature.name}".removeprefix("."))
        assert declared
        if declared.role == "class":
            return "\n".join(header(declared, count) for count in constructor_counts(declared))
        return header(declared)

    def literal(self, value: Any, limit: int = 300) -> str:
        return notation.literal(self._handout, value, "", limit)

    def argument(self, function: str, position: int, value: Any, limit: int = 300) -> str:
        return notation.literal(
            self._handout, value, notation.type_at(self._handout, function, position), limit
        )

    def call(self, function: str, spelling: str, args: list[str], is_class: bool = False) -> str:
        declared = self._handout.find(function)
        is_class = is_class or bool(declared and declared.role == "class")
        return f"{'new ' * is_class}{spelling}({', '.join(args)})"

    def assignment(self, name: str, code: str) -> str:
        if name in self._handout.replacements:
            return f"{self.reworded(name)} returning {self._handout.replacements[name]}"
        return f"var {name} = {code}"

    def script(self, script: Script) -> str:
        return declared.body if (declared := self._handout.find(script.key)) else script.code

    def starter(self, spec_id: str, spec: Spec) -> tuple[str, str]:
        return self.file_name(spec_id), self.template(spec_id, spec)

    def method_call(self, name: str, args: list[str] | None) -> str:
        return notation.method_call(self._handout, name, args)

    def template(self, spec_id: str, spec: Spec) -> str:
        return template(self._handout, spec_id, spec)

    def given_code(self, spec: Spec) -> str:
        return examples.given_code(self._handout, spec)

    def example_lines(self, spec_id: str, problem_id: str, problem: Problem, example: Example) -> list[str]:
        return examples.example_lines(self._handout, problem_id, problem, example)

    def constants(self, problem: Problem, work: Work) -> tuple[list[float], list[str]]:
        from grader.languages.java.members import constants  # Only building a key needs it.

        return constants([each.name for each in problem.signatures()], list(work.sources.values()))

    def draft_spec(self, spec_id: str, sources: dict[str, bytes]) -> Draft:
        from grader.languages.java.draft import draft_spec  # Only `grade init` needs it.

        return draft_spec(sources)
