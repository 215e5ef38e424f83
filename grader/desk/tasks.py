"""Publish, mark again or try an input. A task has a process of its own, because the server has threads."""

import contextlib
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from grader import child_process
from grader.cohort import results_folder
from grader.cohort.changed_ids import require_owners
from grader.cohort.journal import Edit
from grader.cohort.publish.outcome import as_text
from grader.cohort.run import ClassRun
from grader.cohort.session import session
from grader.cohort.store import Store
from grader.course.reader import read_example
from grader.desk.classroom import Classroom
from grader.desk.forms import Refusal
from grader.desk.places import Places, marked_attempt, require_same_class
from grader.errors import GraderError, InputError, persistently
from grader.grading.finding import find_works
from grader.grading.isolation import local_isolation, require_isolation
from grader.grading.marker import Marker
from grader.grading.trial import Trial, tried
from grader.reports.wording import score_text
from grader.results import Report, problems_by_name
from grader.submission.work import NotFound

_SECONDS = 3600
_CHANGED = "The work has changed since it was marked. This ran it as it is now, not the code shown."
_DESCRIPTIONS = {"publish": "publishing", "remark": "marking again", "try": "trying the input"}


class Task(msgspec.Struct, forbid_unknown_fields=True):
    kind: Literal["publish", "remark", "try"]
    student: str = ""  # This is the student's handle.
    problem: str = ""
    input: Annotated[str, msgspec.Meta(max_length=100_000)] = ""


class Done(msgspec.Struct):
    message: str = ""
    trial: Trial | None = None


def perform(task: Task, places: Places, who: str, trusts_code: bool) -> Done:
    resolved = Places._make(path and path.resolve() for path in places)
    try:
        return child_process.call_in_new_interpreter(
            f"{__name__}:_perform_here",
            task,
            resolved,
            who,
            trusts_code,
            returns=Done,
            what=_DESCRIPTIONS[task.kind],
            seconds=_SECONDS,
        )
    except (InputError, GraderError) as error:
        raise Refusal(str(error)) from None


def _perform_here(task: Task, places: Places, who: str, trusts_code: bool) -> Done:
    if task.kind != "publish" and not trusts_code:
        require_isolation(local_isolation(), "this system", "grade review")
    with results_folder.opened(places.folder) as results:
        classroom = Classroom(results, places.folder)
        if task.kind != "publish" and task.student not in classroom.by_handle:
            raise InputError("this student is no longer in the class")
        if task.kind == "try":
            return _try(task, places, classroom, results)
        return _publish_or_remark(task, places, classroom, results, who)


def _publish_or_remark(task: Task, places: Places, classroom: Classroom, results: Store, who: str) -> Done:
    course, source = places.found(classroom, results)
    with session(course, source, places.folder, {}, patience=5) as (results, _, intake, publisher):
        require_same_class(classroom, intake)
        results.save_settings(intake.settings)
        run = ClassRun(intake, results, publisher)
        if task.kind == "publish":
            require_owners(results, list(intake.people.values()))
            run.publish_stored()
            publisher.finish(None)
            if intake.settings.is_served:
                publisher.release()
            return Done(as_text(intake, publisher, 0, [], places.folder))
        team = {member.id for member in classroom.team(classroom.by_handle[task.student])}
        run.prepare()
        outcomes = []
        for student in intake.students:
            if student.id in team and student.hand_in:
                before = results.report(student.id)
                outcomes.append(_changes(before, run.mark_one(student)))
                if results.kept_marks(student.id):
                    outcomes[-1] += "; the published mark is higher, so it is kept"
                with results.transaction():
                    key = ("remarked", str(results.results_version()), who)
                    results.journal.record(who, [Edit(student.id, key, outcomes[-1], "")])
    if not outcomes:
        raise InputError("nothing was submitted")
    return Done(f"Marked again: {outcomes[0]}.")


def _changes(before: Report | None, after: Report) -> str:
    """Say in words which marks have moved."""
    old, new = _scores(before) if before else {}, _scores(after)
    changes = [f"{name}: {old.get(name, 'none')} → {new[name]}" for name in new if old.get(name) != new[name]]
    changes = changes or ["no mark moved"]
    if before and before.submission_hash != after.submission_hash:
        changes.insert(0, "the work has changed")
    return "; ".join(changes)


def _scores(report: Report) -> dict[str, str]:
    return {name: score_text(problem) for name, problem in problems_by_name(report).items()}


def _try(task: Task, places: Places, classroom: Classroom, results: Store) -> Done:
    person, (spec_id, _, problem_id) = classroom.by_handle[task.student], task.problem.partition(".")
    with contextlib.ExitStack() as stack:
        intake, report = places.intake(classroom, results, stack), results.report(person.id)
        if not (report and (hand_in := marked_attempt(intake.attempts(person.id), report.submission_hash))):
            raise InputError("nothing was submitted")
        course, seed, sections = intake.course, intake.settings.seed or 0, intake.selection.spec_ids
        spec = course.spec(spec_id)
        if problem_id not in spec.problems or not spec.problems[problem_id].has_cases():
            raise InputError(f"{task.problem} is not marked on inputs, so none can be tried")
        bundle = hand_in.read()
        if isinstance(works := find_works(course, bundle, spec_id, len(sections) == 1), NotFound):
            raise InputError(str(works))
        files = {section.file for section in report.sections}
        work = next((work for work in works if work.file in files), works[0])
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
        path.write_text(task.input.strip() or "{}", encoding="utf-8")
        try:
            example = read_example(path, spec, spec.problems[problem_id])
        except InputError as error:
            raise InputError(str(error).replace(f"{path}:", "line ")) from None
        marker = stack.enter_context(Marker(course, seed))
        marker.oracle.adopt(results.keys(course, sections, seed))
        question = marker.oracle.questions(spec_id)[problem_id]
        trial = persistently(lambda: tried(marker, question, work, example))
        return Done("" if bundle.digest() == report.submission_hash else _CHANGED, trial)
