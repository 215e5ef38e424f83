"""Explain a failure in Java's terms, and write a class with which a student can see it again."""

from grader.display import indented, one_line
from grader.languages.java.declare import is_main
from grader.languages.java.errors import STANDARD_ERRORS
from grader.languages.java.examples import arguments, changeable
from grader.languages.java.notation import type_at
from grader.languages.language import Replay, Tip
from grader.protocol.declarations import Declaration, Handout
from grader.protocol.replies import Fault
from grader.protocol.values import Call, decode
from grader.reports.remarks import Remark, Topic

_MAX_CHARACTERS = 2500
_CLASS = """class Try {  // Compile the file, then run: java Try
    public static void main(String[] args) throws Exception {
BODY
    }
}"""


class Advice(Topic):
    RECURSION = "A method calls itself without end. Check that it reaches its base case."
    NULL = "Something is null here. Check for null before the dot, or make the object with new first."
    INDEX = "An index runs from 0 to length - 1. Check the bounds of the loop, and what happens at each edge."
    DIVISION = "A whole number cannot be divided by 0, with / or with %."
    CHANGED_IN_LOOP = "A collection cannot change during a for-each loop over it. Loop over a copy."
    EXIT = "Use return to leave a method; System.exit() ends the whole program."
    INPUT = "Take values from the parameters, and read System.in only where the handout says so."
    EARLY_EXIT = "The program must print all of its answer before it exits."
    EXTRA_INPUT = (
        "The program reads more than the handout gives it. "
        "Count its reads from the Scanner, and check that any loop around one stops when it should."
    )
    MISMATCH = "What was typed is not of the kind that the Scanner was asked for, such as 2.5 for nextInt()."
    KEPT = "Something is kept between calls, such as a static field that is added to and never reset."
    SHARED_FIELD = "A static field is shared by all objects of the class. Each object needs its own."
    EXIT_STATUS = "To exit with an error status, call System.exit(1). Returning from main means success."
    SHALLOW_COPY = "clone() and Arrays.copyOf share the rows, so copy each row too."
    NO_RETURN = "It returned null or nothing. Is it declared void, or does one path return null?"
    NOT_REBOUND = (
        "{name} is just as it was before the call. Does a local variable of that name hide the field?"
    )
    SYNTAX = "Java cannot compile this code"
    UNREADABLE_LINE = "{file}, line {line} does not compile: {message}\n{quoted}"
    TRIAL_LINES = (
        "main sets the handout's variables itself ({lines}), so it was marked without those assignments.\n"
        "The grader sets them before it calls main."
    )
    MISSING = "{name} is not declared in your code"


class LintHint(Topic):
    """Each hint has the name that the compiler's `Linter` gives its finding."""

    STRING_IDENTITY = (
        "Line {line} compares strings with == or !=, which asks if they are one object. Use equals."
    )
    BOX_IDENTITY = "Line {line} compares two boxed numbers with == or !=, which fails above 127. Use equals."
    ARRAY_EQUALS = (
        "Line {line} calls equals on an array, which asks if it is the same array. Use Arrays.equals."
    )
    INTEGER_DIVISION = (
        "Line {line} divides two whole numbers, which drops the fraction before it becomes a double. "
        "Make one of them a double first, as in (double) a / b."
    )
    SHALLOW_CLONE = "Line {line} copies only the outer array, so both copies share their rows. Copy each row."
    DROPPED_STRING = (
        "Line {line} makes a new String and drops it. A String never changes, so assign the result."
    )
    ARRAY_AS_TEXT = "Line {line} uses an array as text, which gives its address. Use Arrays.toString."
    NARROW_PRODUCT = "Line {line} multiplies as int, which can overflow before it becomes a long. Cast first."


_TIPS: dict[Tip, Advice] = {
    "kept between calls": Advice.KEPT,
    "shared field": Advice.SHARED_FIELD,
    "exit status": Advice.EXIT_STATUS,
    "shallow copy": Advice.SHALLOW_COPY,
    "no return": Advice.NO_RETURN,
    "not rebound": Advice.NOT_REBOUND,
    "syntax": Advice.SYNTAX,
    "unreadable line": Advice.UNREADABLE_LINE,
    "trial lines": Advice.TRIAL_LINES,
    "missing": Advice.MISSING,
}
_ADVICE = {
    "StackOverflowError": Advice.RECURSION,
    "NullPointerException": Advice.NULL,
    "IndexOutOfBoundsException": Advice.INDEX,
    "ArithmeticException": Advice.DIVISION,
    "ConcurrentModificationException": Advice.CHANGED_IN_LOOP,
    "InputMismatchException": Advice.MISMATCH,
    "exit": Advice.EXIT,
    "input": Advice.INPUT,
}
_WHEN_JAVA_THROWS = {"ArithmeticException": "by zero", "NullPointerException": "null"}
_ADVICE_FOR_PROGRAMS = {"exit": Advice.EARLY_EXIT, "input": Advice.EXTRA_INPUT}


class JavaFeedback:
    def __init__(self, handout: Handout) -> None:
        self._handout = handout

    def cause_name(self, fault: Fault) -> str:
        if fault.kind == "exit":
            return "System.exit()"
        if fault.kind == "crash":
            return f"the Java virtual machine ({one_line(fault.message, 20)})"
        if fault.kind == "signature":
            return "an error, as it is not declared as in the handout"
        # A class named by the student could smuggle a hidden input into a summary.
        named = (
            name for name in fault.types if name in STANDARD_ERRORS and name not in ("Exception", "Error")
        )
        return next(named, "an exception")

    def advice(self, fault: Fault, in_program: bool) -> Remark | None:
        known = _ADVICE | _ADVICE_FOR_PROGRAMS if in_program else _ADVICE
        names = fault.types if fault.kind == "exception" else [fault.kind]
        if names and _WHEN_JAVA_THROWS.get(names[0], "") not in fault.message:
            return None  # The student threw it on purpose.
        return next((known[name]() for name in names if name in known), None)

    def tip(self, tip: Tip, **facts: object) -> Remark:
        if tip == "lint finding":
            return LintHint[str(facts["name"])](**facts)
        return _TIPS[tip](**facts)

    def is_constructor(self, function: str) -> bool:
        return function == "<init>"

    def snippet(self, replay: Replay) -> str:
        return _snippet(self._handout, replay)


def _snippet(handout: Handout, replay: Replay) -> str:
    """Write a class that shows the failure, or "" if it would be too long or show something else."""
    plan, declared = replay.plan, handout.find(replay.plan.name)
    if plan.form != "function" or plan.replace or plan.script or not declared or replay.absent_classes:
        return ""
    gives_object = (declared.role == "class" and not plan.methods) or any(
        record.is_record and record.name == declared.type for record in handout.declarations
    )  # It would print as its address.
    made = (value.split()[0] for value in map(decode, replay.case.get("args", ())) if isinstance(value, Call))
    if gives_object or not all(
        (maker := handout.find(call.function)) and maker.role == "class" for call in made
    ):
        return ""
    body = indented("\n".join(_statements(handout, declared, replay)), 8)
    owner = replay.owner(plan.name)
    text = _CLASS.replace("BODY", body)
    for name in ("List", "Set", "Map", "Arrays"):
        text = text.replace(f" {name}.", f" java.util.{name}.").replace(f"({name}.", f"(java.util.{name}.")
    return text if len(text) < _MAX_CHARACTERS and (owner or declared.role == "class") else ""


def _statements(handout: Handout, declared: Declaration, replay: Replay) -> list[str]:
    plan, case, left_behind = replay.plan, replay.case, replay.left_behind

    def reached(key: str) -> str:
        return ".".join(filter(None, (replay.owner(key), replay.spelled(key))))

    lines = [
        f"{reached(key)} = {changeable(handout, decode(data), type_at(handout, key, -1))};"
        for key, data in case.get("set", {}).items()
    ]
    given = ["args"] if is_main(declared) else arguments(handout, plan.name, case.get("args", []))
    kept = reached(left_behind) if left_behind else ""
    if left_behind and left_behind in replay.parameters[: len(case.get("args", ()))]:
        at = replay.parameters.index(left_behind)
        kept = declared.parameters[at].name
        lines.append(
            f"var {kept} = {changeable(handout, decode(case['args'][at]), declared.parameters[at].type)};"
        )
        given[at] = kept
    function = ("new " if declared.role == "class" else "") + reached(plan.name)
    call = f"{function}({', '.join(given)})"
    if "before" in case:
        lines.append(f"{function}({', '.join(arguments(handout, plan.name, case['before']))});")
    lines += [f"{call};"] * (case.get("times", 1) - 1)
    if plan.methods:
        names = [name for name, *_ in case.get("calls", ())]
        calls = zip(names, replay.method_calls, replay.expected_errors, strict=True)
        lines.append(f"var it = {call};")
        for name, code, error in calls:
            printed = _printed(code, handout.find(f"{plan.name}.{name}"))
            lines.append(_caught(f"{code};" if plan.methods[name] == "procedure" else printed, error))
        return lines
    if kept:
        return [*lines, f"{call};", _printed(kept)]
    if not plan.observes("result"):
        return [*lines, f"{call};"]
    shown = [_printed(call, declared)]
    return lines + shown + shown if replay.twice else lines + shown


def _printed(code: str, declared: Declaration | None = None) -> str:
    """Write a statement that prints a value. One that may be an array would print alone as its address."""
    if declared and not declared.type.endswith("[]"):
        return f"System.out.println({code});"
    return f"System.out.println(Arrays.deepToString(new Object[] {{{code}}}));"


def _caught(statement: str, error: str | None) -> str:
    return f"try {{ {statement} }} catch (Exception e) {{ System.out.println(e); }}" if error else statement
