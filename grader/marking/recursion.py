"""Decide whether an answer recurses, and whether the recursion does the work or is only there for show.

The code is run with every function watched. Take three answers to `digit_sum(n)` that each hold a loop:

    if n < 0: return digit_sum(-n)          One call hands its input to one other, and no more.
    countdown(n)                            The cases are run again with a stub in place of each recursive
                                            call. No answer changes, so the recursion contributes nothing.
    if k: return digit_sum(n, k - 1)        A relay: the deepest call gets the input as it was, and its result
                                            is handed back unchanged.

Recursion that never goes beyond a single call, or a relay that grows with the input, may be honest, so a
person decides. Any other shape is real, whatever loops stand beside it.
"""

import contextlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from grader.marking.attempt import Attempt
from grader.marking.evidence.cases import Cases
from grader.oracle.key import Answer, Entry
from grader.protocol.replies import Definition, FunctionCalls, Origin, Outline, Scalar
from grader.sandbox.runner import SLOWING_BY_WATCH, Runner

_SMALLEST_TRIED_FIRST, _CASES_TRIED_NEXT = 14, 24
_DEEPEST_NESTING = 3
_STUBS = (0, 1)  # If the answers are the same with either, then the result of a call does not matter.
# A stub for the recursive calls alone may break a function whose own result nothing uses.
_STUB_DEPTHS = (2, 1)

Finding = Literal["real", "for show", "absent", "unsure"]


class _Run(NamedTuple):
    entry: Entry
    answer: Answer | None
    calls: list[FunctionCalls]
    calls_on_load: list[FunctionCalls]


def place_of_recursion(attempt: Attempt, reached: list[str]) -> Origin | None:
    """Return where a function calls itself, for whatever purpose, or None if none does."""
    with contextlib.closing(attempt.runner.watched("calls")) as runner:
        if not (entries := _entries(attempt)) or not runner.is_watched():
            return _cycle_in_outline(attempt.runner.outline(), reached)
        runs = _watched_runs(attempt, runner, entries)
    entered_again = [calls for run in runs for calls in run.calls if calls.place]
    # `total(total(row) for row in grid)` enters a function twice, although it never calls itself.
    if not _cycle_in_outline(attempt.runner.outline(), reached):
        entered_again = [calls for calls in entered_again if calls.depth > _DEEPEST_NESTING]
    return next((calls.place for calls in entered_again), None)


def judge_recursion(attempt: Attempt, reached: list[str]) -> Finding:
    """Return whether the recursion is real. Where that is unsure, a person must read the code."""
    outline = attempt.runner.outline()
    definitions = [outline[name] for name in reached]
    with contextlib.closing(attempt.runner.watched("calls")) as runner:
        if not runner.is_watched():
            return "unsure"
        if not (entries := _entries(attempt)):
            return _judge_by_checks(attempt, runner)
        # A few cases nearly always show that honest recursion is real, and the smallest are the quickest.
        for few in (entries[:_SMALLEST_TRIED_FIRST], entries[:: len(entries) // _CASES_TRIED_NEXT + 1]):
            if few != entries and _judge_by_cases(attempt, runner, few, definitions) == "real":
                return "real"
        return _judge_by_cases(attempt, runner, entries, definitions)


def _entries(attempt: Attempt) -> list[Entry]:
    entries = (entry for entries in attempt.cases.key() for entry in entries if not entry.is_contrast)
    return sorted(entries, key=lambda entry: entry.large)


def _watched_runs(attempt: Attempt, runner: Runner, entries: list[Entry]) -> list[_Run]:
    """Run the cases, up to the first that ends its worker."""
    plan = replace(attempt.plan, seconds=attempt.plan.seconds * SLOWING_BY_WATCH, twice=False)
    cases = Cases(attempt.oracle, attempt.question, runner, plan, confirms=False)
    runs = []
    with contextlib.closing(cases.outcomes(entries)) as outcomes:
        for entry, outcome in zip(entries, outcomes, strict=True):
            if outcome.was_stopped:
                break
            runs.append(_Run(entry, attempt.question.answer(outcome), outcome.calls, outcome.calls_on_load))
    return runs


def _judge_by_cases(
    attempt: Attempt, runner: Runner, entries: list[Entry], definitions: list[Definition]
) -> Finding:
    runs = _watched_runs(attempt, runner, entries)
    functions: dict[str, list[FunctionCalls]] = {}
    for run in runs:
        # A try-out at the top level may have filled the cache of a memoised function.
        on_load = [calls for calls in run.calls_on_load if _lies_in(calls.place, definitions)]
        for calls in (*run.calls, *on_load):
            functions.setdefault(calls.function, []).append(calls)
    shapes = {name: _judge_shape(history) for name, history in functions.items()}
    for finding in ("real", "unsure"):
        chosen = {name: functions[name] for name, shape in shapes.items() if shape == finding}
        if chosen and all(_affects_answers(attempt, runner, runs, chosen, depth) for depth in _STUB_DEPTHS):
            return finding
    has_unseen_cases = len(runs) < len(entries) and not entries[len(runs)].large
    if has_unseen_cases:
        return "unsure"
    return "absent" if set(shapes.values()) <= {"absent"} else "for show"


def _lies_in(place: Origin | None, definitions: list[Definition]) -> bool:
    return place is not None and any(
        place[0] == definition.file and definition.line <= place[1] <= definition.last_line
        for definition in definitions
    )


def _judge_shape(history: Sequence[FunctionCalls]) -> Finding:
    """Judge one function by its calls in each case, supposing that the answers depend on them."""
    recursive = [calls for calls in history if calls.depth > 1]
    if not recursive:
        return "absent"
    passes_on = all(calls.passes_on for calls in recursive)
    if all(calls.depth == 2 for calls in recursive):
        return "for show" if passes_on and _carries_only_its_input(recursive) else "unsure"
    is_chain = all(calls.most_calls == calls.depth for calls in recursive)
    if is_chain and passes_on and not _constant_of(history) and _carries_only_its_input(recursive):
        # Each call of a relay that grows with the input may be adding to a global variable.
        return "unsure" if len({calls.depth for calls in recursive}) > 1 else "for show"
    return "real"


def _carries_only_its_input(recursive: list[FunctionCalls]) -> bool:
    """Tell whether each argument of the deepest call is fixed, or is the first call's but for its sign."""
    legible = [calls for calls in recursive if None not in (*calls.first_args, *calls.last_args)]
    columns = zip(*(calls.last_args for calls in legible), strict=False)
    varying = [column for column in columns if len(set(column)) > 1]
    return bool(varying) and all(
        str(argument).lstrip("-") in {str(first).lstrip("-") for first in calls.first_args}
        for column in varying
        for argument, calls in zip(column, legible, strict=True)
    )


def _constant_of(history: Sequence[FunctionCalls]) -> list[Scalar]:
    """Return a list of the one value that a function always returns, or an empty list if there is none."""
    results = list({calls.result for calls in history})
    return results if len(results) == 1 and all(calls.is_constant for calls in history) else []


def _affects_answers(
    attempt: Attempt, runner: Runner, runs: list[_Run], functions: dict[str, list[FunctionCalls]], depth: int
) -> bool:
    """Tell whether any answer changes when the functions' calls at this depth are not made."""
    answered = [
        run
        for run in runs
        if run.answer is not None
        and any(calls.depth > 1 and calls.function in functions for calls in (*run.calls, *run.calls_on_load))
    ]
    if not answered:  # The recursion is faulty, which the criteria have charged for.
        return True
    for value in _STUBS:
        stubs = {name: next(iter(_constant_of(history)), value) for name, history in functions.items()}
        plan = replace(attempt.plan, stubs=stubs, stub_depth=depth, twice=False)
        cases = Cases(attempt.oracle, attempt.question, runner, plan, confirms=False)
        with contextlib.closing(cases.outcomes([run.entry for run in answered])) as outcomes:
            for run, outcome in zip(answered, outcomes, strict=True):
                if attempt.question.answer(outcome) != run.answer:
                    return True
    return False


def _judge_by_checks(attempt: Attempt, runner: Runner) -> Finding:
    """Checks report no calls, so recursion is real if a check that passes needs it."""
    from grader.marking.evidence.checks.runs import check_verdicts  # subprocess is slow to import.

    for value in _STUBS:
        plan = replace(attempt.plan, stubs={"*": value})
        verdicts = check_verdicts(attempt.oracle, attempt.question, runner, plan)
        if any(verdict and not attempt.verdict(index) for index, verdict in verdicts.items()):
            return "real"
    return "absent" if verdicts and attempt.is_right() else "unsure"


def _cycle_in_outline(outline: Outline, reached: list[str]) -> Origin | None:
    """Find a definition that a call leads back to. A class that names itself, or an alias, is not one."""

    def calls(name: str) -> list[tuple[str, int]]:
        own = outline[name]
        return [] if own.is_class else [(used, line) for used, line in own.uses if used in outline and line]

    for name in reached:
        for first, line in calls(name):
            waiting = [first]
            for callee in waiting:
                waiting += [used for used, _ in calls(callee) if used not in waiting]
            if name in waiting:
                return outline[name].file, line
    return None
