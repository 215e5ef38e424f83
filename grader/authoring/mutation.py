"""Mark each mutant of the reference. One that keeps full marks shows a gap in the cases."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.findings import live
from grader.authoring.search import search_for_exposure
from grader.course.yaml_text import example_text, flow, input_keys
from grader.display import indented, plural
from grader.grading.marker import Marker
from grader.languages.python.files import module_name
from grader.marking.attempt import Aids, Attempt
from grader.marking.reach import reachable
from grader.marking.scorer import rule_for
from grader.names import spellings
from grader.oracle.generate.mutants import Mutant, mutants_of
from grader.oracle.key import Entry
from grader.oracle.question import Question
from grader.oracle.reference import reference_work
from grader.protocol.limits import TOP_LEVEL
from grader.protocol.values import decode
from grader.sandbox.runner import Runner
from grader.submission.work import Work

_SPEED_MARGIN = 4


class MutantTrial(NamedTuple):
    """This is a mutant, with the problems of each spec that can reach it, the nearest first."""

    mutant: Mutant
    problems: dict[str, list[str]]
    unaided: set[tuple[str, str]]  # In these specs and problems, no stand-in could hide the mutant.


def plan_trials(marker: Marker, spec_ids: list[str]) -> list[MutantTrial]:
    trials: dict[tuple[str, str], MutantTrial] = {}
    for spec_id in spec_ids:
        spec, work = marker.course.spec(spec_id), reference_work(marker.course, spec_id)
        with contextlib.closing(marker.runner(spec_id, work)) as runner:
            outline = runner.outline()
        marked = [
            key for key, problem in spec.problems.items() if problem.has_cases() or problem.all_checks()
        ]
        reach = {key: reachable(marker.oracle.questions(spec_id)[key], outline) for key in marked}
        for name, mutant in _mutants(marker, spec_id, work):
            problems = sorted(
                (key for key in marked if name in reach[key]), key=lambda key: reach[key].index(name)
            )
            if problems and not any(mutant.owner in spellings(variable) for variable in spec.variables):
                trial = trials.setdefault((mutant.file, mutant.source), MutantTrial(mutant, {}, set()))
                trial.problems[spec_id] = problems
                trial.unaided.update(
                    (spec_id, key) for key in problems if not set(spec.problems[key].uses) & set(problems)
                )
    return list(trials.values())


def _mutants(marker: Marker, spec_id: str, work: Work) -> Iterator[tuple[str, Mutant]]:
    """Yield each mutant, with the outline's name for the definition that holds it."""
    if not (built := marker.oracle.references.runner(spec_id).built()):
        for file, source in work.sources.items():
            module = module_name(file)
            yield from (
                (f"{module}.{mutant.owner}", mutant) for mutant in mutants_of(file, source, TOP_LEVEL)
            )
        return
    for file, owner, line, text in built.mutations:
        if file in work.sources:
            lines = work.sources[file].split("\n")
            yield (
                f"{spec_id}.{owner}",
                Mutant(file, owner, line, "\n".join([*lines[: line - 1], text, *lines[line:]])),
            )


def run_trial(marker: Marker, trial: MutantTrial) -> str | None:
    """Return None if the mutant loses marks, and otherwise what to tell the author."""
    with contextlib.ExitStack() as stack:
        runners = {}
        for spec_id, problems in trial.problems.items():
            work = reference_work(marker.course, spec_id)
            original, work.sources[trial.mutant.file] = work.sources[trial.mutant.file], trial.mutant.source
            loading = marker.oracle.references.runner(spec_id).program.loading
            mutant = marker.runner(spec_id, work).loaded(
                replace(loading, mends=marker.course.settings.lenient)
            )
            runner = runners[spec_id] = stack.enter_context(contextlib.closing(mutant))
            nearest = marker.oracle.questions(spec_id)[problems[0]]
            if (spec_id, nearest.id) in trial.unaided and _fails_in_a_hurry(marker, nearest, runner):
                return None
            attempts = rule_for(marker.oracle, runner, {}, confirms=False)
            for key in problems:
                is_unaided = (spec_id, key) in trial.unaided
                if not (attempts.attempt(key).is_right() if is_unaided else attempts.right_attempt(key)):
                    return None
        questions = [
            (marker.oracle.questions(key)[problem], runners[key])
            for key in runners
            for problem in trial.problems[key]
        ]
        advice = _advice(marker, questions, trial.mutant)
    place = f"reference/{trial.mutant.file}:{trial.mutant.line}"
    return f"a mutant of {place} keeps full marks, so no test notices this change:\n" + indented(
        f"{trial.mutant.diff(original)}\n{advice}", 2
    )


def _fails_in_a_hurry(marker: Marker, question: Question, mutant: Runner) -> bool:
    """Many mutants never end, so one is first tried with a fraction of the time limit.

    Running out of that counts only on a small case, which the reference finishes several times sooner.
    """
    attempt = Attempt(marker.oracle, question, mutant, Aids(is_hurried=True), confirms=False)
    untimed = (index for index, criterion in question.case_criteria.items() if not criterion.timed)
    verdict = next(filter(None, map(attempt.verdict, untimed)), None)
    if not (verdict and verdict.case) or verdict.case.entry.large:
        return False
    if not verdict.is_hang:
        return True
    plan = replace(question.plan, seconds=attempt.plan.seconds / _SPEED_MARGIN)
    return (
        not marker.oracle.references.runner(question.spec_id).one(plan, verdict.case.entry.case).was_stopped
    )


def _advice(marker: Marker, questions: list[tuple[Question, Runner]], mutant: Mutant) -> str:
    excuse = f"If it is harmless, add to the spec:\n  equivalent:\n    {flow(mutant.name)}: the reason"
    if not any(question.case_criteria for question, _ in questions):
        return f"Add a test that exposes it. {excuse}"
    search = search_for_exposure(live(marker), questions)
    if search.exposure:
        question, entry = search.exposure
        example = _as_example(question, entry)
        return f"This input exposes it. Add it to the examples of {question.id}:\n  {example}"
    if not search.was_thorough:
        return (
            f"None of {plural(search.tried, 'more input')} "
            "exposes it, but that is too few to call it harmless. "
            "Look for one by hand, and add it to the examples."
        )
    whose = (
        "that the generators make "
        if any(
            criterion.generator for question, _ in questions for criterion in question.case_criteria.values()
        )
        else ""
    )
    return (
        f"None of {plural(search.tried, 'more input')} {whose}exposes "
        "it. If the handout allows one that would, add that "
        f"to the examples. {excuse}"
    )


def _as_example(question: Question, entry: Entry) -> str:
    answer = entry.answers[0]
    stated = {
        aspect: decode(data)
        for aspect, data in answer.items()
        if aspect in ("returns", "prints", "raises", "status", "writes")
    }
    leaves = {aspect: decode(data) for aspect, data in answer.items() if aspect not in (*stated, "plot")}
    stated = {} if question.problem.random else stated
    return example_text(input_keys(entry.case) | stated | ({"leaves": leaves} if leaves else {}))
