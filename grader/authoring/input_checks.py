"""These checks of `grade verify` look at a spec's inputs: too few, unlike the examples, or open to choice."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

import msgspec

from grader import cache, child_process
from grader.authoring.findings import Advice, criteria_with_cases, live, marked_questions
from grader.course.course import Course
from grader.course.precondition import Precondition
from grader.course.yaml_text import flow
from grader.display import clipped
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.oracle.generate.traits import Trait, unlike_the_examples
from grader.oracle.guarded import other_roundings
from grader.oracle.key import Entry
from grader.oracle.question import Question
from grader.oracle.ties import decided_by_a_tie

_KEY_SECONDS = 3600


def choices_left_open(marker: Marker, spec_id: str) -> Iterator[str]:
    """Unless an example shows how a tie or a half is settled, students may take the other way."""
    references = marker.oracle.references
    yield from _unmarked_ties(marker, spec_id)
    for question in marked_questions(marker, spec_id):
        code, turned, halves = live(marker).code(question), list[Entry](), list[Entry]()
        for criterion, entries in criteria_with_cases(marker, question):
            judge = marker.oracle.judge(question, criterion)
            if not (criterion.answers or criterion.accept):
                turned += decided_by_a_tie(references, question, criterion, entries)
                outcomes = other_roundings(references, question, entries, exact_halves=True)
                halves += [entry for entry, outcome in outcomes if judge.outcome(entry, outcome)]
        for found, choice, remedy in (
            (turned, "breaks a tie", "list all the right answers with `answers`"),
            (halves, "rounds a half", "keep such inputs out of the generator"),
        ):
            if found and all(entry.draw is not None for entry in found):
                call = clipped(code.call_text(found[0].case), 100)
                yield Advice(
                    f"{question.id}: the reference {choice} in {call}, and only its answer is accepted; "
                    f"state the rule in the problem's text and show it in an example, or {remedy}"
                )


def _unmarked_ties(marker: Marker, spec_id: str) -> Iterator[str]:
    """If the handout does say how a tie is settled, its author will want that marked."""
    for question in marked_questions(marker, spec_id):
        if tie := live(marker).built_key(question).smallest_tie:
            call = clipped(live(marker).code(question).call_text(tie), 100)
            yield Advice(
                f"{question.id}: the reference breaks a tie in {call}, and such inputs are "
                "not marked; if the text says how a tie is settled, show that in an example"
            )


def enough_inputs_are_found(marker: Marker, spec_id: str) -> Iterator[str]:
    for question in marked_questions(marker, spec_id):
        for name, reason in live(marker).built_key(question).scarce.items():
            yield f'{question.id}, "{name}": {reason}' if name else f"{question.id}: {reason}"
        if question.plan.form == "program" and any(
            map(question.is_constant, question.case_criteria.values())
        ):
            solver = live(marker).tools(question).solver
            if question.answer(solver.outcome({})) != question.answer(solver.outcome({"input": ["1"]})):
                yield (
                    f"{question.id}: the reference reads input, and no test case gives it any, "
                    "so a program that prints fixed text earns the marks; add inputs, or name a generator"
                )


def doubtful_inputs(marker: Marker, spec_id: str) -> Iterator[str]:
    """Warn of inputs made from annotations, unless `requires` speaks of the parameter or the method."""
    for question in marked_questions(marker, spec_id):
        lines: dict[str, str] = {}
        for criterion, entries in criteria_with_cases(marker, question):
            if criterion.generator:
                continue
            condition = Precondition(criterion.requires, question.spec, question.problem)
            considered = condition.used_names() | (condition.quoted_words() & question.plan.methods.keys())
            for trait, entry in unlike_the_examples(question, entries) + _large(question, entries):
                if (
                    trait.is_doubtful
                    and not considered & set(trait.names)
                    and "raises" not in entry.answers[0]
                ):
                    call = clipped(live(marker).code(question).call_text(entry.case), 70)
                    lines.setdefault(trait.requires, f"  {trait.text}, as in {call}")
        if lines:
            yield Advice(
                f"{question.id}: students are marked on inputs that no example resembles:\n"
                + "\n".join(lines.values())
                + (
                    "\nAdd an example of each kind that the handout allows. To exclude the others, "
                    "add their parts of this line to the spec:\n"
                )
                + f"  requires: {flow(' and '.join(lines))}"
            )


def criteria_keep_apart(marker: Marker, spec_id: str) -> Iterator[str]:
    """Warn of a criterion whose examples suggest that it is for the inputs which another one excludes.

    Examples do not limit a criterion's inputs, so a mistake on the other's inputs would lose both.
    """
    for question in marked_questions(marker, spec_id):
        stated = [question.problem.criteria[at] for at in question.case_criteria if question.problem.criteria]
        for wide, narrow in permutations(stated, 2):
            if wide.requires or wide.generator or question.problem.generator or wide.match != narrow.match:
                continue
            condition = Precondition(narrow.requires, question.spec, question.problem)
            if wide.examples and all(condition.objection(example.case()) == "" for example in wide.examples):
                yield Advice(
                    f'{question.id}: "{wide.name}" is tested on inputs of every kind, so a mistake in '
                    f'"{narrow.name}" loses both. To keep them apart, add this to "{wide.name}":\n'
                    f"  requires: {flow(condition.opposite())}"
                )


def _large(question: Question, entries: list[Entry]) -> list[tuple[Trait, Entry]]:
    """Find numbers far beyond the examples'. A wrong value there loses marks, though a slow one does not."""
    found = []
    for at, name in enumerate(question.parameters):
        sizes = {
            abs(value): entry
            for entry in entries
            for value in entry.case.get("args", [])[at : at + 1]
            if type(value) in (int, float)
        }
        usual = max((size for size, entry in sizes.items() if not entry.large), default=0)
        if sizes and max(sizes) > 100 * max(usual, 1):
            bound = 10 ** len(str(int(usual)))
            found.append(
                (Trait(f"`{name}` is large", f"abs({name}) <= {bound}", (name,), True), sizes[max(sizes)])
            )
    return found


def key_is_repeatable(marker: Marker, spec_id: str) -> Iterator[str]:
    """Build the key again under another hash seed, which exposes a generator that iterates over a set."""
    try:
        again = child_process.call_in_new_interpreter(
            f"{__name__}:_fingerprints_of_new_keys",
            marker.course.root,
            spec_id,
            marker.oracle.seed,
            returns=dict[str, str],
            what="generating the test cases",
            seconds=_KEY_SECONDS,
            environment={"PYTHONHASHSEED": "random"},
        )
    except (InputError, GraderError) as error:
        yield f"the test cases could not be generated a second time: {error}"
        return
    for question in marked_questions(marker, spec_id):
        if again[question.id] != _fingerprint(marker.oracle.key(question)):
            yield (
                f"{question.id}: the test cases or their answers changed when they were generated again; "
                "in a generator, take random values only from rng, "
                "and do not let the reference solution read the clock"
            )


def _fingerprints_of_new_keys(root: Path, spec_id: str, seed: int) -> dict[str, str]:
    with Marker(Course(root), seed) as marker:
        return {
            question.id: _fingerprint(live(marker).build_key(question).key)
            for question in marked_questions(marker, spec_id)
        }


def _fingerprint(key: Any) -> str:
    return cache.digest(msgspec.json.encode(key))
