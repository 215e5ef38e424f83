"""Name a wrong case in one line, and recognise the slips that beginners make in any exercise."""

import re

from grader.compare import tidy_output
from grader.display import literal, plural
from grader.marking.causes import advice, cause
from grader.oracle.judge import Wrong
from grader.oracle.question import Question
from grader.sandbox.messages import Fault
from grader.values import decode

_FLOOD_CHARACTERS = 1000


def headline(question: Question, wrong: Wrong, name: str) -> tuple[str, str]:
    """A summary and a hint, neither of which gives away an input or an answer."""
    fault = wrong.outcome.fault
    if wrong.on_second_call:
        hint = (
            "Something is kept between calls, such as a default "
            "like parts=[] or a variable outside the function."
        )
        return f"{name} was right the first time, but not when called again in the same way", hint
    if not fault:
        return _summary(question, wrong, name), _slip(question, wrong)
    if _miscounts_parameters(question, fault):
        given = plural(len(wrong.entry.case.get("args", ())), "argument")
        hint = (
            f"It is called with {given}. The handout's signature is {question.problem.signatures()[0].text}."
        )
        return f"{name} has the wrong number of parameters", hint
    summary = f"{name} {cause(fault, question.spec)}"
    if fault.kind == "time" and len(wrong.outcome.printed) > _FLOOD_CHARACTERS:
        return f"{summary}, printing all the while", advice(Fault("output"))
    return summary, advice(fault)


def _miscounts_parameters(question: Question, fault: Fault) -> bool:
    """Of the problem's own function or constructor. For a method, Python's message says it better."""
    pattern = (
        r"(__init__\(\)|takes no) .*argument" if question.plan.methods else r"(takes|missing) .*argument"
    )
    return bool(
        fault.kind == "signature" and question.problem.signatures() and re.search(pattern, fault.message)
    )


def _summary(question: Question, wrong: Wrong, name: str) -> str:
    if wrong.kind == "silent":
        return f"{name} should have raised {wrong.entry.answers[0]['raises']}"
    if wrong.kind == "changed":
        return f"{name} changed its argument {wrong.aspect}"
    if wrong.aspect == "prints":
        return f"{name} printed {'the wrong text' if wrong.got else 'nothing'}"
    if wrong.aspect != "returns":
        return f"{name} left the wrong value in {wrong.aspect}"
    if question.plan.form == "variable":
        return f"{name} holds the wrong value"
    if question.plan.methods:
        return f"A method of {name} gave the wrong result"
    is_class = question.plan.name in question.spec.record_fields()
    return f"{name} {'built the wrong object' if is_class else 'returned the wrong value'}"


def _slip(question: Question, wrong: Wrong) -> str:
    aspect, variables = wrong.aspect, wrong.entry.case.get("set", {})
    if wrong.kind == "changed":
        is_nested = isinstance(wrong.expected, list) and any(isinstance(row, list) for row in wrong.expected)
        deep = " copy.copy, list() and [:] share the inner lists, so copy those too." * is_nested
        return f"Work on a copy, and leave the caller's {aspect} as it was.{deep}"
    if aspect == "returns" and wrong.got is None and question.plan.form == "function":
        if _printed_the_answer(wrong):
            return "It printed the answer instead of returning it. Use return, not print."
        if not re.search(r"->.*(None|Optional)", question.problem.signatures()[0].text):
            return "It returned None, as a function does when it ends without return. Is a return missing?"
    if aspect == "prints" and not wrong.got:
        return "This one is marked on what it prints. Use print, not return."
    if aspect in variables and wrong.got == decode(variables[aspect]):
        return (
            f"{aspect} is just as it was before the call. "
            f"To assign to it, a function needs `global {aspect}`."
        )
    return ""


def _printed_the_answer(wrong: Wrong) -> bool:
    printed = tidy_output(wrong.outcome.printed)
    answer = tidy_output(wrong.expected if isinstance(wrong.expected, str) else literal(wrong.expected, 2000))
    ends_with_it = re.search(rf"(?<![\w.-]){re.escape(answer)}$", printed)
    return bool(printed and (ends_with_it or printed.replace("\n", "") == answer))
