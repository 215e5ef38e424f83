"""Find a reference solution in Python, and prepare it for its workers."""

from grader.course.course import Course
from grader.course.kinds import WholeProgram
from grader.course.model import Problem
from grader.languages.language import Guards
from grader.languages.python import toolchain
from grader.languages.python.files import SUFFIX
from grader.languages.python.finder import gather
from grader.protocol.replies import Built
from grader.protocol.requests import Loading, Program
from grader.submission.work import NotFound, Work
from grader.text import decode_python


def locate(course: Course, spec_id: str) -> Work:
    files, main = course.files_under("reference"), spec_id + SUFFIX
    if main not in files:
        raise NotFound(f"the course has no reference/{main}", was_attempted=False)
    return gather(files, main, decode_python(files[main]))


def program(course: Course, spec_id: str, work: Work) -> Program:
    """Add the other sections that the reference uses, and the known mistakes, which no student is sent."""
    problems = course.spec(spec_id).problems.values()
    sent = toolchain.program(course, spec_id, work)
    # A whole program asks for input as it loads, by design.
    sent.loading = Loading(mends=any(isinstance(problem.subject, WholeProgram) for problem in problems))
    borrowed = [used for problem in problems for used in problem.uses if "." in used]
    mistakes = [name for problem in problems for name in problem.mistakes]
    for folder, names in (("reference", borrowed), ("specs", mistakes)):
        files = course.files_under(folder)
        for path in sorted({name.partition(".")[0] + SUFFIX for name in names} & files.keys()):
            sent.sources = gather(files, path, decode_python(files[path])).sources | sent.sources
    return sent


def python_source(work: Work) -> str:
    return work.sources[work.main]


def constants(problem: Problem, work: Work) -> tuple[list[float], list[str]]:
    return [], []


def guarded(program: Program, built: Built | None, guards: Guards) -> Program | None:
    from grader.languages.python import guarding  # Only the making of a key needs it.

    return guarding.guarded(program, guards)
