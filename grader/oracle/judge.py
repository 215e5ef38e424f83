"""Decide whether one outcome is right."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.compare import Comparer, Difference, family
from grader.course.helpers import blamed_on
from grader.course.model import Criterion
from grader.course.signature import parse_signature
from grader.errors import GraderError
from grader.oracle.key import Entry
from grader.oracle.plans import Answer
from grader.oracle.question import Question
from grader.sandbox.messages import Message
from grader.values import NUMPY_ARRAY, Call, Record, decode, opaque_kind


class Wrong(NamedTuple):
    """`kind` is a fault's kind, or wrong, raised, silent, changed or unchecked."""

    kind: str
    entry: Entry
    outcome: Message
    aspect: str = ""
    expected: Any = None
    got: Any = None
    difference: Difference | None = None
    reason: str = ""
    on_second_call: bool = False

    def manner(self) -> tuple[object, ...]:
        fault = self.outcome.fault
        return self.kind, self.aspect, self.on_second_call, fault and fault.types[:1]


def judge(question: Question, criterion: Criterion, entry: Entry, outcome: Message) -> Wrong | None:
    wrong = _judge_call(question, criterion, entry, outcome)
    if not wrong and question.problem.keeps_arguments and not outcome.fault:
        wrong = _changed_argument(question, entry, outcome)
    if not wrong and outcome.again and not entry.once:
        wrong = _judge_call(question, criterion, entry, outcome.again)
        return wrong and wrong._replace(on_second_call=not outcome.drew)
    return wrong


def _judge_call(question: Question, criterion: Criterion, entry: Entry, outcome: Message) -> Wrong | None:
    """Output is right if any fair reading of it is."""
    wrong = _judge_reading(question, criterion, entry, outcome)
    readings = [*outcome.readings, *([] if outcome.unspaced is None else [outcome.unspaced])]
    for reading in readings if wrong and question.plan.prints else ():
        if not _judge_reading(question, criterion, entry, replace(outcome, printed=reading)):
            return None
    return wrong


def _judge_reading(question: Question, criterion: Criterion, entry: Entry, outcome: Message) -> Wrong | None:
    answer = question.answer(outcome)
    if answer is None:
        assert outcome.fault
        return Wrong(outcome.fault.kind, entry, outcome)
    if answer in entry.answers:
        return None
    wrong = judge_answer(question, criterion, entry, answer, outcome)
    if wrong and wrong.aspect == "prints" and outcome.fault:  # It may exit, but not before it is done.
        is_cut_short = wrong.expected.startswith(wrong.got)
        return (
            Wrong("exit", entry, outcome)
            if is_cut_short
            else wrong._replace(outcome=replace(outcome, fault=None))
        )
    return wrong


def judge_answer(
    question: Question, criterion: Criterion, entry: Entry, answer: Answer, outcome: Message
) -> Wrong | None:
    expected = entry.answers[0]
    if "raises" in answer or "raises" in expected:
        if answer.get("raises") == expected.get("raises"):
            return None
        return Wrong("exception" if "raises" in answer else "silent", entry, outcome)
    judged = question.observed[0] if criterion.accept else None

    def first_difference(right: Answer) -> Wrong | None:
        found = (_compare(question, entry, outcome, right, answer, each) for each in answer if each != judged)
        return next(filter(None, found), None)

    wrongs = list(
        map(first_difference, [*entry.answers, *(expected | {"prints": each} for each in entry.readings)])
    )
    if all(wrongs):
        return wrongs[0]
    if judged in answer and criterion.accept:
        return _ask_acceptor(question, criterion.accept, entry, outcome, answer, judged)
    return None


def _compare(
    question: Question, entry: Entry, outcome: Message, right: Answer, answer: Answer, aspect: str
) -> Wrong | None:
    expected, got = decode(right[aspect]), decode(answer[aspect])
    if aspect == "prints" and entry.unrounded:
        got = question.comparer.without_rounding_errors(expected, got)
    any_order = aspect in question.problem.any_order
    if aspect == "prints" and any_order and sorted(expected.split("\n")) == sorted(got.split("\n")):
        return None
    difference = question.comparer.difference(expected, got, any_order)
    return difference and Wrong("wrong", entry, outcome, aspect, expected, got, difference)


def _ask_acceptor(
    question: Question, acceptor: str, entry: Entry, outcome: Message, answer: Answer, aspect: str
) -> Wrong | None:
    plainly = _compare(question, entry, outcome, entry.answers[0], answer, aspect)
    if not plainly or opaque_kind(answer[aspect]):
        return plainly
    if question.course.is_kit:
        return plainly._replace(kind="unchecked")
    try:
        verdict = accepts(question, acceptor, entry, answer[aspect])
    except GraderError as error:
        is_surprise = isinstance(error.__cause__, (AttributeError, LookupError, TypeError, ValueError))
        if not is_surprise or _same_shape(plainly.expected, plainly.got):
            raise
        return plainly  # An acceptor need not expect None where a list was asked for.
    return None if verdict is True else plainly._replace(reason=verdict or "")


def accepts(question: Question, acceptor: str, entry: Entry, got: Any) -> bool | str:
    function = question.function(acceptor)
    with blamed_on(f"the acceptor {acceptor}"):
        verdict = function(
            question.case(entry.case), decode(entry.answers[0][question.observed[0]]), decode(got)
        )
        if not isinstance(verdict, str) and type(verdict).__name__ not in ("bool", "bool_"):
            raise TypeError(f"it must return True, False or a reason, not {verdict!r}")
    return verdict if isinstance(verdict, str) else bool(verdict)


def _same_shape(expected: Any, got: Any) -> bool:
    """Text is free-form, so an acceptor that cannot parse it has met a wrong answer."""
    waiting = [(expected, got)]
    while waiting:
        wanted, given = waiting.pop()
        if family(wanted) != family(given) or (isinstance(wanted, str) and wanted != given):
            return False
        if isinstance(wanted, Record):
            wanted, given = vars(wanted), vars(given)
        if isinstance(wanted, dict):
            if wanted.keys() != given.keys():
                return False
            waiting += [(wanted[key], given[key]) for key in wanted]
        elif isinstance(wanted, (list, tuple)):
            if len(wanted) != len(given):
                return False
            waiting += zip(wanted, given, strict=True)
    return True


def _array_as_list(value: Any) -> Any:
    return value.args[0] if isinstance(value, Call) and value.function == NUMPY_ARRAY else value


def _changed_argument(question: Question, entry: Entry, outcome: Message) -> Wrong | None:
    arguments = list(zip(question.parameters, entry.case.get("args", ()), strict=False))
    methods = {each.name: each.parameters for each in map(parse_signature, question.problem.methods)}
    for method, *args in entry.case.get("calls", ()):
        arguments += zip([each.name for each in methods[method]], args, strict=False)
    for (name, before), after in zip(arguments, outcome.args, strict=False):
        if (
            before == after
            or name in question.observed
            or isinstance(given := decode(before, _array_as_list), Call)
        ):
            continue
        if difference := Comparer().difference(given, left := decode(after)):
            return Wrong("changed", entry, outcome, name, given, left, difference)
    return None
