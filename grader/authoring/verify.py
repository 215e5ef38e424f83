"""Run the checks of `grade verify` on all cores, and gather what they find."""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from grader import cache
from grader.authoring import (
    input_checks,
    language_checks,
    reference_checks,
    rule_checks,
    wrong_answer_checks,
)
from grader.authoring.findings import Advice
from grader.authoring.mutation import MutantTrial, plan_trials, run_trial
from grader.authoring.proofs import Proofs
from grader.authoring.samples import digest_of, gets_its_marks, samples_of
from grader.authoring.schema import schema_file
from grader.course.check_files import file_of, our_fixtures_in
from grader.course.course import SCHEMA_PATH, Course
from grader.course.kinds import CheckCriterion
from grader.display import plural
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.grading.processes import share_out
from grader.handout import student_files

Check = Callable[[Marker, Any], Iterator[str]]
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
_TEMPLATE_CLAIM = "the starter files are up to date and earn 0"
_SPEC_CHECKS: dict[str, Check] = {
    "the reference solution agrees with the signatures": reference_checks.signatures_agree,
    "everything that the reference solution prints, or remembers between calls, is marked": (
        reference_checks.nothing_goes_unmarked
    ),
    "no check tests the reference solution in place of the submission": (
        reference_checks.checks_reach_the_student
    ),
    "the reference solution's answers vary only as the spec allows": reference_checks.answers_do_not_vary,
    "the reference solution's files and exit messages are marked, or listed under `unmarked`": (
        reference_checks.effects_are_marked_or_waived
    ),
    "the reference solution can replace each helper under `uses`, so that one mistake costs marks once": (
        reference_checks.stand_ins_work
    ),
    "enough generated inputs satisfy `requires`": input_checks.enough_inputs_are_found,
    "the generated inputs were checked for kinds that no example shows": input_checks.doubtful_inputs,
    "the criteria were checked for inputs that one shares with another by mistake": (
        input_checks.criteria_keep_apart
    ),
    "the test cases were checked for ties, and for halves that could be rounded either way": (
        input_checks.choices_left_open
    ),
    "the names under `forbid` and `needs` exist": rule_checks.names_mean_something,
    "the reference solution is well within the time limit wherever speed is marked": (
        rule_checks.speed_has_a_margin
    ),
    "the public checks need no file that students do not get": rule_checks.public_files_stand_alone,
    "the tests were checked for decorators that have no effect": rule_checks.decorators_have_an_effect,
    "the spec was checked for keys that have no effect": rule_checks.keys_have_an_effect,
    "each language that a spec accepts can be marked": language_checks.each_language_is_served,
    "the test cases and expected answers are the same when they are generated again": (
        input_checks.key_is_repeatable
    ),
    _TEMPLATE_CLAIM: wrong_answer_checks.template_is_current_and_earns_nothing,
    "a solution that returns a constant, or hard-codes the examples, earns 0": (
        wrong_answer_checks.shortcuts_earn_nothing
    ),
    "under `match`, a program that prints every answer, one fixed answer or its own input earns 0": (
        wrong_answer_checks.tolerant_matches_give_nothing_away
    ),
    "the numbers that `match` compares were checked for any that only repeat the input": (
        wrong_answer_checks.numbers_are_not_the_input
    ),
    "each known mistake loses marks and gets its hint": wrong_answer_checks.mistakes_get_their_hints,
}


class Finding(NamedTuple):
    claim: str
    faults: list[str]
    warnings: list[str]


class _Job(NamedTuple):
    claim: str
    check: Check
    subject: Any
    label: str
    proof: str  # If the job passes, that is remembered under this name.


def update_generated_files(course: Course, spec_ids: list[str]) -> list[str]:
    files = {f"student_template/{name}": data for name, data in student_files(course, spec_ids).items()}
    if (course.root / SCHEMA_PATH).exists():
        files[SCHEMA_PATH] = schema_file()
    changed = []
    for name, data in files.items():
        path = course.root / name
        if not path.is_file() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            changed.append(name)
    return changed


class _Verifier(NamedTuple):
    course: Course
    seed: int
    proofs: Proofs
    progress: Progress

    def run(self, label: str, jobs: list[_Job]) -> list[Finding]:
        results: dict[int, list[str]] = {}
        for number, job in enumerate(jobs):
            if (warnings := self.proofs.warnings(job.proof)) is not None:
                results[number] = list(map(Advice, warnings))
        waiting = [(number, job) for number, job in enumerate(jobs) if number not in results]
        with contextlib.ExitStack() as stack:
            stack.callback(self.proofs.save)
            advance = stack.enter_context(self.progress(label, len(waiting)))
            for (number, job), result in share_out(self.course, self.seed, _do, waiting):
                results[number] = [str(result)] if isinstance(result, GraderError) else result
                if all(isinstance(text, Advice) for text in results[number]):
                    self.proofs.add(job.proof, results[number])
                advance()
        findings = {job.claim: Finding(job.claim, [], []) for job in jobs}
        for number, job in enumerate(jobs):
            finding = findings[job.claim]
            for fault in results[number]:
                found = finding.warnings if isinstance(fault, Advice) else finding.faults
                found.append(fault if fault.startswith(f"{job.label}: ") else f"{job.label}: {fault}")
        return list(findings.values())


def verify(
    course: Course, spec_ids: list[str], seed: int, mutation: bool, proofs: Proofs, progress: Progress
) -> Iterator[Finding]:
    if course.is_kit:
        raise InputError(f"{course.root} is a students' kit; verify the course that it was made from")
    samples = samples_of(course, spec_ids)
    verifier = _Verifier(course, seed, proofs, progress)

    def jobs_for(claim: str, check: Check) -> list[_Job]:
        outside = _templates(course) if claim == _TEMPLATE_CLAIM else ""
        return [_Job(claim, check, key, key, proofs.name([key], claim, outside)) for key in spec_ids]

    claim = "the reference solution gets full marks and agrees with the examples"
    (first,) = verifier.run("The reference", jobs_for(claim, reference_checks.reference_gets_full_marks))
    yield first
    if first.faults:  # All else would only repeat it.
        return
    jobs = [job for claim, check in _SPEC_CHECKS.items() for job in jobs_for(claim, check)]
    claim = (
        f"{plural(len(samples), 'sample submission')} get the recorded marks, "
        "and the correct ones run in a tenth of the time limit"
    )
    for sample in samples:
        proof = proofs.name([sample.spec_id], sample, digest_of(course, sample))
        jobs.append(_Job(claim, gets_its_marks, sample, sample.spec_id, proof))
    yield from verifier.run("Specs and samples", jobs)
    if mutation:
        yield _mutation(verifier, spec_ids)


def _templates(course: Course) -> str:
    folder = course.root / "student_template"
    files = [(os.fsencode(path), path.read_bytes()) for path in sorted(folder.rglob("*")) if path.is_file()]
    return cache.digest(folder.is_dir(), course.hash, files)


def _mutation(verifier: _Verifier, spec_ids: list[str]) -> Finding:
    course = verifier.course
    with Marker(course, verifier.seed) as marker:
        trials = plan_trials(marker, spec_ids)
    records = {name: key for key in spec_ids for name in course.spec(key).equivalent}
    known = {name for trial in trials for name in (trial.mutant.name, trial.mutant.owner)}
    stale = [
        f'{key}: no mutant is called "{name}"; remove it from equivalent'
        for name, key in records.items()
        if name not in known
    ]

    def is_explained(trial: MutantTrial) -> bool:
        names = {trial.mutant.name, trial.mutant.owner}
        return any(names & course.spec(key).equivalent.keys() for key in trial.problems)

    jobs = [
        _Job(
            "",
            _survives,
            trial,
            next(iter(trial.problems)),
            verifier.proofs.name(trial.problems, trial.mutant),
        )
        for trial in trials
        if not is_explained(trial)
    ]
    (found,) = verifier.run("Mutants", jobs) or [Finding("", [], [])]
    caught = len(jobs) - len(found.faults) - len(found.warnings)
    claim = (
        f"{caught} of {plural(len(jobs), 'mutant')} lose marks "
        "(a mutant is the reference solution with one small change)"
    )
    claim += f"; {len(trials) - len(jobs)} more are recorded as equivalent"
    return Finding(claim, stale + found.faults, found.warnings)


def _survives(marker: Marker, trial: MutantTrial) -> Iterator[str]:
    """A survivor is only a warning if an existing test suite missed it, and not cases or our fixtures."""
    problems = (
        marker.oracle.questions(key)[problem] for key, own in trial.problems.items() for problem in own
    )
    criteria = [criterion for question in problems for criterion in question.criteria]
    checks = [criterion.checks for criterion in criteria if isinstance(criterion, CheckCriterion)]
    paths = (marker.course.specs_folder / file_of(check) for own in checks for check in own)
    is_inherited = len(checks) == len(criteria) and not any(map(our_fixtures_in, paths))
    if message := run_trial(marker, trial):
        yield Advice(message) if is_inherited else message


def _do(marker: Marker, numbered: tuple[int, _Job]) -> list[str]:
    _, job = numbered
    try:
        return list(job.check(marker, job.subject))
    except InputError as error:
        return [str(error)]
