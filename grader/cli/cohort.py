"""`grade class` marks a whole class."""

from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.cli.output import complain, progress, say
from grader.cohort import receipts, results_folder
from grader.cohort.adjustments.sheet import read_adjustments
from grader.cohort.changed_ids import StatedIds
from grader.cohort.lms.registry import LAYOUTS, read_roster
from grader.cohort.publish.outcome import as_json, as_text
from grader.cohort.publish.publisher import OUTPUT_NAMES
from grader.cohort.publish.similarity import require_library
from grader.cohort.run import ClassRun, Workers
from grader.cohort.session import session
from grader.course.course import find_course
from grader.errors import InputError
from grader.grading.isolation import local_isolation, require_isolation
from grader.results import REVEALS, Level

_FILE = click.Path(path_type=Path, dir_okay=False, exists=True)


@click.command("class")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Write the results to this folder. Use one folder for each assignment.",
)
@options.course
@options.assignment
@options.specs
@options.seed
@options.feedback
@click.option(
    "--reveal",
    type=click.Choice(["auto", *REVEALS]),
    help="Choose which hidden tests the students' feedback pages show. The default is auto, "
    "which shows the after_due_date tests once every student's deadline has passed.",
)
@click.option(
    "--roster",
    type=_FILE,
    metavar="SHEET",
    help="Match submissions to the students in this CSV or Excel file. It can be a class list, "
    "or the gradebook exported from your LMS.",
)
@click.option("--column", metavar="TITLE", help="Put the marks in the gradebook column that has this title.")
@click.option(
    "--adjust",
    type=_FILE,
    metavar="SHEET",
    help="Read manual marks, overrides and extensions from this CSV or Excel file.",
)
@options.encoding
@click.option(
    "--deadline",
    metavar="TIME",
    help='Set the deadline, with its time zone, such as "2026-03-04 23:59 Europe/London".',
)
@click.option(
    "--late-penalty",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Take off this percentage of the full marks for each day, or part of a day, "
    "that a submission is late.",
)
@click.option(
    "--grace",
    type=click.IntRange(0, 100_000),
    metavar="MINUTES",
    help="Count a submission as on time if it is at most this many minutes late.",
)
@click.option("--cut-off", metavar="TIME", help="Give no marks to a submission that arrives after this time.")
@click.option(
    "--course-schedule",
    is_flag=True,
    help="Follow the schedule in course.yaml, and forget any --deadline, --late-penalty, --grace, "
    "--cut-off or --attempt from earlier runs.",
)
@click.option(
    "--attempt",
    type=click.Choice(["last", "on-time", "best"]),
    help="Choose which attempt counts if a student submitted more than once. "
    "The default is the setting in course.yaml, or else last.",
)
@click.option(
    "--layout",
    type=click.Choice(["auto", *LAYOUTS]),
    help="Say which LMS the download came from, if that is not detected correctly. "
    "Choose folders if each student has a plain folder, file or zip.",
)
@click.option(
    "--teams-assignment",
    metavar="NAME",
    help="Mark this assignment, if a Microsoft Teams download contains several.",
)
@click.option(
    "--out-of",
    type=options.FullMarks(0),
    metavar="N",
    help="Scale the marks in the gradebook import files to be out of N. Give 0 to stop scaling them.",
)
@click.option(
    "--move-entries",
    nargs=2,
    multiple=True,
    metavar="OLD NEW",
    help="Move the marks, comments and extensions entered in grade review from a student's old id to their "
    "new one. You can repeat this option.",
)
@click.option(
    "--keep-entries",
    multiple=True,
    metavar="ID",
    help="Keep the marks, comments and extensions entered in grade review under this id, "
    "for example if the student has left. You can repeat this option.",
)
@click.option(
    "--remark", is_flag=True, help="Mark every submission again (a regrade), and list the marks that change."
)
@click.option(
    "--allow-lower",
    is_flag=True,
    help="Allow a regrade to lower a published mark. Without this, the higher mark is kept.",
)
@click.option(
    "--similarity/--no-similarity",
    default=None,
    help="List similar submissions in index.html, to help you find plagiarism. This never changes a mark.",
)
@click.option(
    "--compare-with",
    multiple=True,
    metavar="DIR",
    help="Also look for similar submissions in this results folder from an earlier year. "
    "You can repeat this option.",
)
@options.jobs
@options.scheduler
@options.trust_code
@options.text_or_json
def class_command(
    source: Path,
    out: Path,
    course_folder: Path | None,
    assignment: str | None,
    specs: tuple[str, ...],
    seed: int | None,
    feedback: Level | None,
    reveal: str | None,
    roster: Path | None,
    column: str | None,
    adjust: Path | None,
    encoding: str | None,
    deadline: str | None,
    late_penalty: float | None,
    grace: int | None,
    cut_off: str | None,
    course_schedule: bool,
    attempt: str | None,
    layout: str | None,
    teams_assignment: str | None,
    out_of: float | None,
    move_entries: tuple[tuple[str, str], ...],
    keep_entries: tuple[str, ...],
    remark: bool,
    allow_lower: bool,
    similarity: bool | None,
    compare_with: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    trust_code: bool,
    form: str,
) -> int:
    """Mark all of a class's submissions, and write feedback and gradebook files.

    SOURCE is the download from your learning management system (LMS), such as Canvas or Moodle, or a folder
    with one submission for each student.

    The results folder remembers the seed, the roster and the other settings. Run the same command again to
    resume, or to mark what has changed.

    \b
    Example:
      grade class download.zip --out results --roster gradebook.csv
    """
    course = find_course(course_folder, source)
    if course.is_kit:
        raise InputError(f"{course.root} is a students' kit; a class is marked with the course itself")
    if any(compare_with):
        if similarity is False:
            raise InputError("--compare-with looks for similar work, so leave out --no-similarity")
        similarity = True
    if similarity:
        require_library()
    given: dict[str, Any] = {
        "seed": seed,
        "feedback": feedback,
        "column": column,
        "deadline": deadline,
        "late_penalty": late_penalty,
        "grace": grace,
        "cut_off": cut_off,
        "attempt": attempt,
        "teams_assignment": teams_assignment,
        "out_of": out_of,
        "similarity": similarity,
    }
    given |= {"roster": roster and read_roster(roster), "adjust": adjust and read_adjustments(adjust)}
    given = {key: value for key, value in given.items() if value is not None}
    if compare_with or similarity is False:
        given["compare_with"] = _earlier_folders(compare_with, out)
    if course_schedule:
        given = dict.fromkeys(("deadline", "late_penalty", "grace", "cut_off", "attempt")) | given
    if assignment or specs:
        given |= {"assignment": assignment, "specs": specs}
    for key, choice in {"layout": layout, "encoding": encoding, "reveal": reveal}.items():
        if choice:  # "auto" clears the choice that the folder remembers.
            given[key] = None if choice == "auto" else choice
    isolation = local_isolation()
    if not scheduler:  # A cluster's workers each answer for themselves.
        if not trust_code:
            require_isolation(isolation, "this system", "grade class")
        elif "landlock" not in isolation:
            complain(
                "warning: this system gives no file isolation (Landlock), "
                "so with --trust-code the students' code can read every file that you can"
            )
    _prepare_output_folder(source, out, [path for path in (roster, adjust) if path])
    stated_ids = StatedIds(move_entries, keep_entries)
    with session(course, source, out, given, stated_ids) as (results, recalled, intake, publisher):
        for warning in recalled.warnings:
            complain(f"warning: {warning}")
        run = ClassRun(intake, results, publisher, intake.people if remark else (), allow_lower)
        run.prepare()
        with progress("Marking", len(intake.students)) as advance:
            run.mark(Workers(jobs, scheduler, trust_code), advance)
        publisher.finish(isolation)
    if form == "json":
        say(as_json(intake, publisher, run.marked))
    else:
        say(as_text(intake, publisher, run.marked, recalled.kept, out))
    return 3 if any(line.status == "grader_error" for line in publisher.summary.lines) else 0


def _earlier_folders(names: tuple[str, ...], out: Path) -> tuple[str, ...]:
    folders = dict.fromkeys(str(Path(name).resolve()) for name in names if name)
    if str(out.resolve()) in folders:
        raise InputError(
            f"--compare-with names {out}, which is this run's own folder; name an earlier year's"
        )
    if not all(map(str.isprintable, folders)):
        raise InputError("the path of a folder in --compare-with cannot be stored as text; rename it")
    return tuple(folders)


def _prepare_output_folder(source: Path, out: Path, sheets: list[Path]) -> None:
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if out.resolve() == source.resolve():
        raise InputError("--out is the folder of submissions; name a new folder")
    if not (is_ours := results_folder.has_database(out)):
        results_folder.refuse_if_lost(out)
    for path in (out / name for name in OUTPUT_NAMES if (out / name).exists()):
        if not is_ours:
            raise InputError(f"{path} would be overwritten; move it, or choose another --out")
        if any(path.samefile(sheet) for sheet in sheets):
            raise InputError(
                f"{path} would be overwritten; move it out of the results folder, and give its new path"
            )
    if is_ours and (out / receipts.FOLDER_NAME).is_dir() and (out.parent / "server.json").exists():
        raise InputError(
            f"{out} belongs to grade serve, which marks the submissions in it; choose another --out"
        )
    out.mkdir(parents=True, exist_ok=True)
