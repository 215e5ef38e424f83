"""Put together all the ways in which a test reaches the student's code, and the guards that go with them."""

import os
import tempfile

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.folder import CODE_SUFFIX
from grader.course.suite_layout import SOURCE, SUBMISSION, Packages, SuiteLayout
from grader.languages.python.files import module_name
from grader.marking.evidence.checks.comparison_allowlist import ComparisonAllowlist
from grader.marking.evidence.checks.evaluation import Evaluation
from grader.marking.evidence.checks.guards import install_guards
from grader.marking.evidence.checks.job import CheckJob
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link
from grader.marking.evidence.checks.module_import import StudentModules
from grader.marking.evidence.checks.processes import Processes
from grader.marking.evidence.checks.programs import Programs
from grader.marking.evidence.checks.student_files import StudentFiles
from grader.marking.evidence.checks.surroundings import ProgramSurroundings, Surroundings
from grader.oracle.reference import References
from grader.protocol.requests import Plan
from grader.sandbox.pool import Sandbox
from grader.sandbox.runner import Runner
from grader.text import decode_python


class StudentCode:
    """Making one of these changes this process for good."""

    def __init__(
        self,
        job: CheckJob,
        course: Course,
        sandbox: Sandbox,
        references: References,
        lending: Lending,
        allowlist: ComparisonAllowlist,
    ) -> None:
        self._job, self._sandbox, self._references = job, sandbox, references
        self._lending, self._allowlist = lending, allowlist
        tests = str(course.specs_folder)
        self.module_names = [job.spec_id, *_other_modules(job, course)]
        surroundings = self.surroundings = Surroundings(lending, [tests, SUBMISSION, SOURCE], job.test_files)
        link = self.link = self._new_link(job.plan, surroundings)
        link.take_files = surroundings.take_files
        files = self._files = None
        if Runner(sandbox, job.program).language.shares_objects_with_checks:
            given = [module_name(name) for name in course.given_files(job.spec_id)]
            files = self._files = StudentFiles(job.program, [*self.module_names, *given], link, lending)
        self.modules = StudentModules(link, lending, surroundings, files, self.module_names, job)
        specs = course.files_under("specs")
        texts = [decode_python(content) for name, content in specs.items() if name.endswith(CODE_SUFFIX)]
        reference = course.files_under("reference")
        code = [*texts, *(decode_python(reference[name]) for name in reference if name.endswith(CODE_SUFFIX))]
        course_folders = (os.path.join(tests, ""), os.path.join(course.reference_folder, ""))
        tempfile.tempdir = surroundings.temporary.root
        if not job.takes_fixtures:  # With fixtures, `import` gives the reference.
            self.modules.answer_imports(Packages(texts, self.module_names))
        locate = str
        if files:
            layout = SuiteLayout(files.working, tests, list(files.modules), files.handed_in)
            layout.install()
            programs = Programs(
                link,
                self._program_link,
                lending,
                surroundings,
                files,
                self.modules,
                layout,
                course_folders,
                job.seed,
            )
            Processes(programs, files, lending, surroundings).install()
            locate = layout.locate  # type: ignore[assignment]
        self.modules.answer_paths(locate)
        Evaluation(link, lending, files, self.modules, course_folders, "\n".join(texts), code).install()
        surroundings.take_as_original()
        install_guards(lending, surroundings, files, job.program)

    @property
    def has_used_file(self) -> bool:
        return bool(self._files and (self._files.is_used or self.modules.has_run_again))

    def _new_link(self, plan: Plan, surroundings: Surroundings | ProgramSurroundings) -> Link:
        job = self._job
        stand_in = self._references.standing_in(job.spec_id, plan, True) if plan.stand_ins else None
        runner = Runner(self._sandbox, job.program).alone()
        return Link(runner, plan, stand_in, self._lending, self._allowlist, surroundings)

    def _program_link(self, surroundings: ProgramSurroundings, timeout: float | None) -> Link:
        """A test's timeout is counted in CPU time, so that a busy machine costs no mark."""
        plan = self._job.plan
        link = self._new_link(replace(plan, seconds=min(plan.seconds, timeout or plan.seconds)), surroundings)
        link.lets_exit = True
        link.take_files = lambda changes: self.surroundings.take_files(changes, not self._job.takes_fixtures)
        return link


def _other_modules(job: CheckJob, course: Course) -> list[str]:
    """Return the reference's other modules of which the student has a version."""
    keys = {*job.program.sources, *(key for key in job.program.unmentioned if key.endswith(CODE_SUFFIX))}
    theirs = set(map(module_name, keys - course.given_files(job.spec_id).keys()))
    wanted = {module_name(name) for name in course.files_under("reference")}
    wanted |= {name.partition(".")[0] for name in (job.control.names if job.control else ())}
    return sorted(theirs & wanted - {job.spec_id})
