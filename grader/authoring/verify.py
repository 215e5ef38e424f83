"""`grade verify`: prove a course sound, on all cores."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from grader.authoring import languages, misjudging, rule_checks, soundness
from grader.authoring.mutation import Trial, plan_trials, run_trial
from grader.authoring.samples import gets_its_marks, samples_of
from grader.authoring.schema import schema_file
from grader.course.check_files import file_of, our_fixtures_in
from grader.course.course import SCHEMA_PATH, Course
from grader.display import plural
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.grading.processes import share_out
from grader.handout import student_files

Check = Callable[[Marker, Any], Iterator[str]]
_SPEC_CHECKS: dict[str, Check] = {
    "the reference agrees with the signatures": soundness.signatures_agree,
    "all that the reference prints or remembers is marked": soundness.nothing_goes_unmarked,
    "no check tests the reference in place of the student": soundness.checks_reach_the_student,
    "the reference's answers vary only as the spec allows": misjudging.answers_do_not_vary,
    "its files and exit messages are marked or waived": misjudging.effects_are_marked_or_waived,
    "it keeps full marks with each helper stood in for": misjudging.stand_ins_work,
    "enough inputs satisfy requires": misjudging.enough_inputs_are_found,
    "the inputs were looked over": misjudging.doubtful_inputs,
    "forbid and needs name real things": rule_checks.names_mean_something,
    "what is marked on speed has a wide margin": rule_checks.speed_has_a_margin,
    "public checks need nothing that is hidden": rule_checks.public_files_stand_alone,
    "each of its languages can be marked": languages.each_language_is_served,
    "the key is the same twice": soundness.key_is_repeatable,
    "the template is current and earns 0": soundness.template_is_current_and_earns_nothing,
    "constants and a table of the examples earn 0": soundness.shortcuts_earn_nothing,
    "each known mistake loses marks and gets its hint": soundness.mistakes_get_their_hints,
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


def verify(course: Course, spec_ids: list[str], seed: int, mutation: bool) -> Iterator[Finding]:
    if course.is_kit:
        raise InputError(f"{course.root} is a students' kit; verify the course that it was made from")
    samples = samples_of(course, spec_ids)
    claim = "the reference gets full marks and agrees with the examples"
    (first,) = _run(
        course, seed, [_Job(claim, soundness.reference_gets_full_marks, key, key) for key in spec_ids]
    )
    yield first
    if first.faults:  # All else would only repeat it.
        return
    jobs = [_Job(claim, check, key, key) for claim, check in _SPEC_CHECKS.items() for key in spec_ids]
    claim = (
        f"{plural(len(samples), 'sample')} get the recorded marks, "
        "the right ones in a tenth of the time limit"
    )
    yield from _run(
        course, seed, jobs + [_Job(claim, gets_its_marks, each, each.spec_id) for each in samples]
    )
    if mutation:
        yield _mutation(course, spec_ids, seed)


def _mutation(course: Course, spec_ids: list[str], seed: int) -> Finding:
    with Marker(course, seed) as marker:
        trials = plan_trials(marker, spec_ids)
    records = {name: key for key in spec_ids for name in course.spec(key).equivalent}
    known = {name for trial in trials for name in (trial.mutant.name, trial.mutant.owner)}
    stale = [
        f'{key}: no mutant is called "{name}"; remove it from equivalent'
        for name, key in records.items()
        if name not in known
    ]

    def is_explained(trial: Trial) -> bool:
        names = {trial.mutant.name, trial.mutant.owner}
        return any(names & course.spec(key).equivalent.keys() for key in trial.problems)

    jobs = [
        _Job("", _survives, trial, next(iter(trial.problems))) for trial in trials if not is_explained(trial)
    ]
    (found,) = _run(course, seed, jobs) or [Finding("", [], [])]
    claim = (
        f"{len(jobs) - len(found.faults) - len(found.warnings)} of {plural(len(jobs), 'mutant')} lose marks"
    )
    claim += f"; {len(trials) - len(jobs)} more are recorded as equivalent"
    return Finding(claim, stale + found.faults, found.warnings)


def _survives(marker: Marker, trial: Trial) -> Iterator[str]:
    """A gap in tests that a course already had is for its author to weigh."""
    problems = (marker.oracle.questions(key)[each] for key, own in trial.problems.items() for each in own)
    checks = [criterion.checks for question in problems for criterion in question.criteria]
    paths = (marker.course.specs_folder / file_of(each) for own in checks for each in own)
    is_inherited = all(checks) and not any(map(our_fixtures_in, paths))
    if message := run_trial(marker, trial):
        yield misjudging.Doubt(message) if is_inherited else message


def _run(course: Course, seed: int, jobs: list[_Job]) -> list[Finding]:
    results = {number: result for (number, _), result in share_out(course, seed, _do, enumerate(jobs))}
    findings = {job.claim: Finding(job.claim, [], []) for job in jobs}
    for number, job in enumerate(jobs):
        result = results[number]
        faults = [str(result)] if isinstance(result, GraderError) else result
        finding = findings[job.claim]
        for fault in faults:
            found = finding.warnings if isinstance(fault, misjudging.Doubt) else finding.faults
            found.append(fault if fault.startswith(f"{job.label}: ") else f"{job.label}: {fault}")
    return list(findings.values())


def _do(marker: Marker, numbered: tuple[int, _Job]) -> list[str]:
    _, job = numbered
    try:
        return list(job.check(marker, job.subject))
    except InputError as error:
        return [str(error)]
