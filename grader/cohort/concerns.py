"""What an instructor should look at before the marks go out."""

from grader.cohort.intake import Intake
from grader.cohort.roster import Student
from grader.display import listed
from grader.reports.wording import problems_of
from grader.results import Report


def student_concerns(intake: Intake, student: Student, report: Report) -> list[str]:
    if not student.hand_in:
        return ["no submission"]
    problems = problems_of(report)
    concerns = []
    if intake.roster and not student.row:
        concerns.append("not on the roster, so in no import file")
    concerns += student.hand_in.remarks
    concerns += dict.fromkeys(f"grader error: {each.error}" for each in problems if each.error)
    concerns += [note for section in report.sections if not section.file for note in section.notes[:1]]
    if waiting := [each.id for each in problems if each.status == "manual" and report.score is None]:
        concerns.append(f"awaits a manual mark for {listed(waiting)}")
    if student.hand_in.is_late and not intake.time_of(student):
        concerns.append(
            "the LMS says late but not by how much, so no penalty was taken; give `submitted` in --adjust"
        )
    if report.score == 0:
        concerns.append("a total of 0")
    return concerns


def class_concerns(intake: Intake) -> list[str]:
    concerns = [f"{name} was not taken for a submission" for name in intake.download.ignored]
    handed_in = [each for each in intake.students if each.hand_in]
    if intake.late_rule and (timeless := sum(not intake.time_of(each) for each in handed_in)):
        concerns.append(
            f"{timeless} of {len(handed_in)} hand-ins carry no time, so they have no late penalty"
        )
    return concerns
