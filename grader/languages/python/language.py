"""Python behind the `Language` face."""

import re
from typing import Any

from grader.languages.language import Draft
from grader.languages.python import examples, faults, files, gather, locate, program, snippet, template
from grader.languages.python.worker import foreign
from grader.names import spellings
from grader.protocol import notation
from grader.protocol.values import MAKE_ARRAY, Call, Yielded

_KINDS = {"str": "text (str)", "NoneType": "None", "dict": "a dict", "int": "an int"}
_BUILT_IN_TYPES = ("list", "str", "dict", "set", "tuple")


class Python:
    name = "python"
    constructor_name = "__init__"

    size_limit = staticmethod(files.size_limit)
    wanted_beside = staticmethod(files.wanted_beside)
    module_name = staticmethod(files.module_name)
    contents = staticmethod(locate.contents)
    source_of = staticmethod(locate.source_of)
    locate = staticmethod(locate.locate)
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
    to_plain = staticmethod(foreign.to_plain)

    def file_name(self, module: str) -> str:
        return module + files.SUFFIX

    def definition_line(self, source: str, names: list[str]) -> int:
        spelt = "|".join(each for name in names for each in spellings(name))
        found = re.search(rf"^(def |class )?({spelt})\b", source, re.MULTILINE) if names else None
        return source.count("\n", 0, found.start()) if found else 0

    def assignment(self, name: str, code: str) -> str:
        return f"{name} = {code}"

    def kind_of(self, value: Any) -> str:
        name = "generator or iterator" if isinstance(value, Yielded) else type(value).__name__
        return _KINDS.get(name, f"a {name}")

    def built_in_methods(self, ban: str) -> list[str]:
        return [kind + ban for kind in _BUILT_IN_TYPES]

    def as_input(self, value: Any) -> Any:
        if foreign.is_array(value):
            return Call(MAKE_ARRAY, value.tolist(), value.dtype.name)
        return foreign.to_plain(value)

    def draft_spec(self, spec_id: str, sources: dict[str, bytes]) -> Draft:
        from grader.languages.python.draft import draft_spec  # doctest is slow to import.

        return draft_spec(spec_id, sources)
