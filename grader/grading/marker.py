"""Mark whole submissions against one course and seed."""

from collections.abc import Sequence

from msgspec import UNSET

from grader.course.course import Course
from grader.course.model import Spec
from grader.course.selection import Selection
from grader.display import listed
from grader.errors import GraderError
from grader.grading.finding import find_works
from grader.grading.problem_results import absent_result, left_to_a_person, worded
from grader.grading.readings import guessed_files, other_readings, refuse_guessed_reference
from grader.grading.unread import unread_part
from grader.languages.registry import file_names, is_code, language_named, language_of
from grader.marking.file_marks import marked
from grader.oracle.live import oracle_for
from grader.reports.notes import FileNote
from grader.reports.wording import out_of
from grader.results import ProblemResult, Report, SectionResult, count_best, summed, summed_section, total
from grader.sandbox.pool import Sandbox
from grader.sandbox.runner import Runner
from grader.submission.bundle import Bundle
from grader.submission.naming import find_extra
from grader.submission.work import NotFound, Work


class Marker:
    """A marker keeps its sandbox and its keys between submissions. Close it when done."""

    def __init__(self, course: Course, seed: int, explains: bool = True) -> None:
        self.course = course
        self.sandbox = Sandbox(course.private_folders)
        self.oracle = oracle_for(course, seed, self.sandbox)
        self._explains = explains

    def __enter__(self) -> "Marker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()

    def mark(self, bundle: Bundle, selection: Selection) -> Report:
        """Return a report that holds everything. `restricted` applies a feedback level to it."""
        sections = [
            section for group in selection.groups for section in self._mark_group(group, selection, bundle)
        ]
        report = Report(
            seed=self.oracle.seed,
            score=None,
            max=0,
            isolation=self.sandbox.isolation,
            course=self.course.title,
            course_hash=self.course.hash,
            submission=bundle.name,
            submission_hash=bundle.digest(),
            sections=sections,
        )
        return summed(report)

    def runner(self, spec_id: str, work: Work) -> Runner:
        program = language_named(work.language).toolchain.program(self.course, spec_id, work)
        program.is_foreign = work.language != self.oracle.reference_language(spec_id)
        program.left_out = [path for path in work.left_out if not is_code(path)]
        return Runner(self.sandbox, program)

    def _mark_group(self, group: Sequence[str], selection: Selection, bundle: Bundle) -> list[SectionResult]:
        """Mark one section, or each attempted section of a choice, of which the best counts."""
        is_sole = len(selection.spec_ids) == 1
        works = {spec_id: find_works(self.course, bundle, spec_id, is_sole) for spec_id in group}
        attempted = [
            spec_id for spec_id, work in works.items() if isinstance(work, list) or work.was_attempted
        ]
        sections = [
            self._best_section(spec_id, works[spec_id], selection, bundle)
            for spec_id in attempted or group[:1]
        ]
        if not attempted and len(group) > 1:
            files = ", ".join(file_names(self.course, list(group)))
            sections[0].notes.append(FileNote.HAND_IN_ONE(files=files).words())
        count_best(sections)
        return sections

    def _best_section(
        self, spec_id: str, works: list[Work] | NotFound, selection: Selection, bundle: Bundle
    ) -> SectionResult:
        """Of work in several languages, the better mark counts. A grader error might have been any mark."""
        if isinstance(works, NotFound):
            return self.mark_section(spec_id, works, selection, bundle)
        best = self.mark_section(spec_id, works[0], selection, bundle)
        for work in works[1:]:
            if _is_unbeatable(best):
                best.notes.append(FileNote.OTHER_LANGUAGE(file=work.file, marked=best.file).words())
                continue
            best, lesser = sorted((best, self.mark_section(spec_id, work, selection, bundle)), key=_rank)
            best.notes.append(FileNote.LESSER_LANGUAGE(file=lesser.file, score=out_of(lesser)).words())
        return best

    def mark_section(
        self, spec_id: str, work: Work | NotFound, selection: Selection, bundle: Bundle
    ) -> SectionResult:
        spec = self.course.spec(spec_id)
        chosen = {key: problem for key, problem in spec.problems.items() if selection.includes(spec_id, key)}
        section = SectionResult(spec_id, spec.title or spec_id, None, 0, [])
        others = [other for other in self.course.spec_ids if other != spec_id]
        section.handed_in = {
            name: find_extra(bundle, extra, spec_id, others) for name, extra in spec.hand_in.items()
        }
        if isinstance(work, NotFound):
            section.notes.append(str(work))
            section.problems = [absent_result(key, problem, work) for key, problem in chosen.items()]
            return _labelled(section, spec)
        refuse_guessed_reference(self.course, spec_id)
        section.problems, section.notes = self.mark_work(spec_id, work, list(chosen), self._explains)
        if _lost(section.problems) and (guessed := _guessed_sources(work, bundle)):
            best = self._best_reading(spec_id, work, bundle, guessed, section.problems)
            if best is not work:
                work = best
                section.problems, section.notes = self.mark_work(spec_id, work, list(chosen), self._explains)
            if _lost(section.problems):
                section.notes.append(f"The encoding of {listed(guessed)} had to be guessed. Save as UTF-8.")
        if _lost(section.problems) and (doubt := unread_part(bundle, work)):
            section.problems = [left_to_a_person(result, doubt) for result in section.problems]
        if _lost(section.problems) and work.in_place_of:
            section.notes.insert(0, FileNote.UNLIKELY_FILE(wanted=work.in_place_of, file=work.file).words())
        section.notes += [
            FileNote.FILE_LEFT_OUT(file=path, reason=why).words() for path, why in work.left_out.items()
        ]
        section.file, section.code = work.file, work.sources | work.as_written
        runtime = language_named(work.language).toolchain.runtime()
        section.runtime = runtime or self.oracle.runtime(spec_id) or UNSET
        return _labelled(section, spec)

    def _best_reading(
        self, spec_id: str, work: Work, bundle: Bundle, guessed: list[str], results: list[ProblemResult]
    ) -> Work:
        """Return the work in the code page that loses least. Of equals, the first guess stays."""
        best, least_lost = work, _lost(results)
        problem_ids = [result.id for result in results if result.score is not None]
        for reading in other_readings(bundle, guessed):
            works = find_works(self.course, reading, spec_id, is_sole=True)
            others = [] if isinstance(works, NotFound) else works
            if not (other := next((found for found in others if found.file == work.file), None)):
                continue
            marks, _ = self.mark_work(spec_id, other, problem_ids, explains=False)
            if error := next((result.error for result in marks if result.error), None):
                raise GraderError(error)
            if _lost(marks) < least_lost:
                best, least_lost = other, _lost(marks)
            if not least_lost:
                break
        return best

    def mark_work(
        self, spec_id: str, work: Work, problem_ids: list[str], explains: bool
    ) -> tuple[list[ProblemResult], list[str]]:
        questions = self.oracle.questions(spec_id)
        with marked(self.oracle, self.runner(spec_id, work), [questions[key] for key in problem_ids]) as file:
            return worded(file, explains)


def _lost(results: list[ProblemResult]) -> float:
    return total(result.max - result.score - result.pending for result in results if result.score is not None)


def _guessed_sources(work: Work, bundle: Bundle) -> list[str]:
    """Return the files in the work's language whose code page was guessed, if the work uses any of them."""
    guessed = [path for path in guessed_files(bundle.files) if language_of(path) == work.language]
    uses_any = work.file in guessed or not all(source.isascii() for source in work.sources.values())
    return guessed if uses_any else []


def _labelled(section: SectionResult, spec: Spec) -> SectionResult:
    for result in section.problems:
        problem = spec.problems[result.id]
        result.number, result.visibility = problem.number or UNSET, problem.visibility or UNSET
    return summed_section(section)


def _is_unbeatable(section: SectionResult) -> bool:
    return all(
        problem.status == "passed" or (problem.status == "manual" and not problem.is_held)
        for problem in section.problems
    )


def _rank(section: SectionResult) -> tuple[object, ...]:
    """Return a key that sorts the section which should count first."""
    return not _is_unbeatable(section), section.score is not None, -(section.score or 0) - section.pending
