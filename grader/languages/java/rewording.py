"""Put a course's words and bans into Java's terms."""

import re
from functools import partial

from msgspec.structs import replace

from grader.course.model import Problem, Spec
from grader.languages.java.errors import JAVA_NAMES
from grader.protocol.declarations import Handout

_CONSTANTS = {"None": "null", "True": "true", "False": "false"}
# A quotation may run over a line's end. An apostrophe neither opens nor closes one.
_QUOTATION = re.compile(
    r"""((?<!\w)(?:"(?:[^"\n]|\n(?!\n))*"|'(?:[^'\n]|\n(?!\n)|\b'\b)*?'(?!\w))"""
    r"|\u201c[^\u201c\u201d]*\u201d|\u2018[^\u2018\u2019]*\u2019)"
)
_THROWING = {"raise": "throw", "raises": "throws", "raised": "threw", "have raised": "have thrown"}
_THROWING |= {"Raising": "Throwing", "Raise": "Throw", "Raises": "Throws"}
_RAISING = re.compile(
    rf"\b({'|'.join(_THROWING)})(?= (`?\w*(Error|Exception)|an e(rror|xception)|nothing)\b)"
)
_SORTS = ["Arrays.sort", "Arrays.parallelSort", "Collections.sort", ".sort", ".sorted"]
_IN_MATH = ("sqrt", "cbrt", "pow", "exp", "log", "log10", "floor", "ceil", "hypot", "sin", "cos", "tan")
# This maps each of Python's names to the Java names that do its job.
BANS = {
    "sorted": _SORTS,
    ".sort": _SORTS,
    "max": ["Math.max", "Collections.max", ".max"],
    "min": ["Math.min", "Collections.min", ".min"],
    "sum": [".sum"],
    "abs": ["Math.abs"],
    "pow": ["Math.pow", ".pow"],
    "reversed": [".reverse", ".reversed"],
    ".reverse": [".reverse", ".reversed"],
    ".index": [".indexOf"],
    ".find": [".indexOf"],
    ".rindex": [".lastIndexOf"],
    ".rfind": [".lastIndexOf"],
    ".startswith": [".startsWith"],
    ".endswith": [".endsWith"],
    ".count": ["Collections.frequency"],
    ".split": [".split", "StringTokenizer"],
    ".join": ["String.join", "StringJoiner", "Collectors.joining"],
    ".replace": [".replace", ".replaceAll"],
    ".upper": [".toUpperCase"],
    ".lower": [".toLowerCase"],
    ".strip": [".strip", ".trim"],
    ".lstrip": [".stripLeading"],
    ".rstrip": [".stripTrailing"],
    ".isdigit": [".isDigit"],
    ".isalpha": [".isLetter", ".isAlphabetic"],
    ".isalnum": [".isLetterOrDigit"],
    ".isspace": [".isWhitespace"],
    ".isupper": [".isUpperCase"],
    ".islower": [".isLowerCase"],
    ".bit_count": [".bitCount"],
    ".bit_length": [".bitLength"],
    "round": ["Math.round", "Math.rint"],
    "oct": [".toOctalString"],
    "bin": [".toBinaryString"],
    "hex": [".toHexString"],
    "set": ["HashSet", "TreeSet", "LinkedHashSet"],
    "math": ["Math", "StrictMath"],
    **{f"math.{name}": [f"Math.{name}"] for name in _IN_MATH},
    "math.gcd": [".gcd"],
    "heapq": ["PriorityQueue"],
    "bisect": [".binarySearch"],
    "re": ["java.util.regex", ".matches", ".replaceAll"],
}


def reworded(handout: Handout, text: str, *, has_python: bool = True) -> str:
    """Translate all but quotations, which are literal.

    A plain word may be meant as a word, so only one with an underscore is taken for a name. So may `None`,
    `True` and `False`, in a text that was not written for Python.
    """
    names = {slot.key: slot.name for declared in handout.declarations for slot in declared.parameters}
    names |= {declared.key.rpartition(".")[2]: declared.name for declared in handout.declarations}
    words = JAVA_NAMES | {key: name for key, name in names.items() if "_" in key}
    words |= _CONSTANTS if has_python else {}

    def translated(prose: str) -> str:
        prose = _RAISING.sub(lambda found: _THROWING[found[0]], prose)
        prose = prose.replace("a loop or a comprehension", "a loop")
        return re.sub(r"None of\b|\w+", lambda found: words.get(found[0], found[0]), prose)

    parts = _QUOTATION.split(text)
    parts[::2] = map(translated, parts[::2])
    return "".join(parts)


def _assumption(requires: str | None) -> str:
    """Simple conditions can be put in Java's operators; the rest stay as the spec has them."""
    code = " ".join((requires or "").split())
    if not code or re.search(r"\b(for|in|is|not|re|lambda)\b|[\"']", code):
        return ""
    code = re.sub(r"\blen\((\w+)\)", r"(length of \1)", code)
    return "`" + re.sub(r"\b(and|or)\b", lambda word: "&&" if word[0] == "and" else "||", code) + "`"


def restated(handout: Handout, spec: Spec) -> Spec:
    dialect = spec.java
    in_java = partial(reworded, handout, has_python="python" in spec.languages)

    def problem(key: str, own: Problem) -> Problem:
        bans = dict.fromkeys(ban for name in own.forbid for ban in BANS.get(name, [name]))
        return replace(
            own,
            text=dialect.texts.get(key) or in_java(own.text),
            forbid=dialect.forbid.get(key, list(bans)),
            exact_sequences=False,
            requires_text=own.requires_text or _assumption(own.requires),
            mistakes={
                name: dialect.mistakes.get(name) or in_java(hint) for name, hint in own.mistakes.items()
            },
        )

    problems = {key: problem(key, spec_problem) for key, spec_problem in spec.problems.items()}
    return replace(spec, text=dialect.text or in_java(spec.text), problems=problems)
