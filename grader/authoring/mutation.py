"""Mark each mutant of the reference. One that keeps full marks shows a gap in the cases."""

import contextlib
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.live import live
from grader.course.yaml_text import example_text, flow
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.languages.registry import REFERENCE
from grader.marking.attempt import Aids, Attempt
from grader.marking.forbidden import reachable
from grader.marking.stand_in_rule import StandInRule
from grader.oracle.course_code import CourseCode
from grader.oracle.generate.mutants import Mutant, mutants_of
from grader.oracle.key import Entry, size_of
from grader.oracle.question import Question
from grader.oracle.reference import reference_work
from grader.protocol.limits import TOP_LEVEL
from grader.protocol.values import decode
from grader.results import indented
from grader.sandbox.runner import Runner

SEARCH_CASES = 5000
SEARCH_SECONDS = 4.0
_BATCH = 100


class Trial(NamedTuple):
    """A mutant, and the problems of each spec that can reach it, the nearest first."""

    mutant: Mutant
    problems: dict[str, list[str]]
    unaided: set[tuple[str, str]]  # Those for which no stand-in could hide it.


def plan_trials(marker: Marker, spec_ids: list[str]) -> list[Trial]:
    trials: dict[tuple[str, str], Trial] = {}
    for spec_id in spec_ids:
        spec, work = marker.course.spec(spec_id), reference_work(marker.course, spec_id)
        with contextlib.closing(marker.runner(spec_id, work)) as runner:
            outline = runner.outline()
        marked = [key for key, problem in spec.problems.items() if not problem.manual]
        reach = {key: reachable(marker.oracle.questions(spec_id)[key], outline) for key in marked}
        for file, source in work.sources.items():
            for mutant in mutants_of(file, source, TOP_LEVEL):
                name = f"{REFERENCE.module_name(file)}.{mutant.owner}"
                problems = sorted(
                    (key for key in marked if name in reach[key]), key=lambda key: reach[key].index(name)
                )
                if problems and mutant.owner not in spec.variables:
                    trial = trials.setdefault((file, mutant.source), Trial(mutant, {}, set()))
                    trial.problems[spec_id] = problems
                    trial.unaided.update(
                        (spec_id, key) for key in problems if not set(spec.problems[key].uses) & set(problems)
                    )
    return list(trials.values())


def run_trial(marker: Marker, trial: Trial) -> str | None:
    """None if the mutant loses marks; otherwise what to tell the author."""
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
            attempts = StandInRule.for_file(marker.oracle, runner, confirms=False)
            for key in problems:
                is_unaided = (spec_id, key) in trial.unaided
                if not (attempts.attempt(key).is_right() if is_unaided else attempts.right(key)):
                    return None
        deadline = time.monotonic() + SEARCH_SECONDS
        questions = [
            (marker.oracle.questions(key)[each], runners[key])
            for key in runners
            for each in trial.problems[key]
        ]
        advice = next(
            filter(None, (_search(marker, question, runner, deadline) for question, runner in questions)),
            None,
        )
    record = (
        "No input was found that exposes it. If it is harmless, add to the spec:\n"
        f"  equivalent:\n    {flow(trial.mutant.name)}: the reason"
    )
    place = f"reference/{trial.mutant.file}:{trial.mutant.line}"
    return f"a mutant of {place} keeps full marks\n" + indented(
        f"{trial.mutant.diff(original)}\n{advice or record}", 2
    )


def _search(marker: Marker, question: Question, runner: Runner, deadline: float) -> str | None:
    """Try far more cases than the key holds: from each generator, and from the annotations."""
    attempt = Attempt(marker.oracle, question, runner, Aids())
    sources = [
        (index, _entries(marker, question, index, generator))
        for index, criterion in enumerate(question.criteria)
        for generator in dict.fromkeys((criterion.generator, None))
        if not criterion.checks and not question.is_constant(criterion)
    ]
    for _ in range(SEARCH_CASES // _BATCH):
        for index, entries in sources:
            for entry in sorted(filter(None, islice(entries, _BATCH)), key=lambda entry: size_of(entry.case)):
                if attempt.cases.try_entry(index, entry):
                    return (
                        f"This input exposes it. Add it to the examples of {question.id}:\n"
                        f"  {_as_example(live(marker).code(question), entry)}"
                    )
            if time.monotonic() > deadline:
                return None
    return None


def _entries(marker: Marker, question: Question, index: int, generator: str | None) -> Iterator[Entry | None]:
    own = question.criteria[index]
    criterion = replace(own, generator=generator, name=f"{own.name}/search")
    if generator != own.generator and any(
        "set" in entry.case for entry in marker.oracle.key(question)[index]
    ):
        return
    builder = live(marker).builder(question)
    with contextlib.suppress(GraderError, InputError):  # The annotations may not be enough to make inputs.
        for number in count():
            started = time.monotonic()
            yield builder.solve(criterion, builder.inputs.drawn(criterion, number).case)
            if time.monotonic() - started > question.spec.time_limit:
                return


def _as_example(code: CourseCode, entry: Entry) -> str:
    case, answer = code.case(entry.case), entry.answers[0]
    given = {"set": {name: case.set[name] for name in entry.case.get("set", ())}, "args": list(case.args)}
    rest = {"input": case.input, "calls": case.calls, "times": entry.case.get("times")}
    parts = {key: value for key, value in (given | rest).items() if value}
    stated = {
        aspect: decode(data) for aspect, data in answer.items() if aspect in ("returns", "prints", "raises")
    }
    leaves = {aspect: decode(data) for aspect, data in answer.items() if aspect not in stated}
    return example_text(parts | stated | ({"leaves": leaves} if leaves else {}))
