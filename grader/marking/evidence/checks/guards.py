"""A test may evaluate or unpickle what the code gave it. That must not run the student's code here."""

import ast
import sys
from collections.abc import Callable
from typing import Any

from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.checks.surroundings import Surroundings

_PLAIN = (
    ast.Expression,
    ast.Constant,
    ast.List,
    ast.Tuple,
    ast.Set,
    ast.Dict,
    ast.keyword,
    ast.Call,
    ast.Load,
)
_PLAIN_TOO = (ast.UnaryOp, ast.unaryop, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div)
_HARMLESS = ("set", "frozenset", "Fraction", "Decimal")
_SHORTEST_CODE = 4


def guard(link: Link, lending: Lending, surroundings: Surroundings, names: Callable[[], list[str]]) -> None:
    """For the rest of this process. `names` are those that the reference defines."""

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event not in ("compile", "pickle.find_class", "subprocess.Popen", "os.system"):
            return
        is_own = sys._getframe(1).f_code.co_filename.startswith(lending.folder)
        if event == "compile" and is_own:
            source = args[0].decode(errors="replace") if isinstance(args[0], bytes) else args[0]
            is_theirs = isinstance(source, str) and any(
                len(text) >= _SHORTEST_CODE and text.strip() in source for text in link.texts
            )
            if is_theirs and not _is_plain(
                source, {*_HARMLESS, *(each.partition(".")[2] for each in names())}
            ):
                lending.obstacle = (
                    "text from the student's code is evaluated only if it is literals and its own classes"
                )
                raise AssertionError(f"This cannot be evaluated: {source[:200]}")
        elif event == "pickle.find_class" and surroundings.has_taken_files:
            lending.obstacle = "a pickle that the student's code wrote may hold only plain data"
            raise AssertionError(f"The file holds a {args[1]} object.")
        elif event.endswith(("Popen", "system")) and not surroundings.is_lifted:
            lending.obstacle = "a test cannot start the student's file; use program: true"

    sys.addaudithook(audit)


def _is_plain(source: str, known: set[str]) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(source.strip(), mode="eval")))
    except (SyntaxError, ValueError):
        return False
    return all(isinstance(each, _PLAIN + _PLAIN_TOO) or getattr(each, "id", None) in known for each in nodes)
