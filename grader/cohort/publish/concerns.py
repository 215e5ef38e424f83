"""What an instructor should look at before the marks go out."""

from grader.cohort.intake import Intake
from grader.cohort.people.roster import Student
from grader.display import listed
from grader.reports.wording import problems_of
from grader.results import Report


def student_concerns(intake: Intake, student: Student, report: Report) -> list[str]:
    if not student.hand_in:
        return ["no submission"]
    problems = problems_of(report)
    concerns = []
    if intake.roster and not student.row:
        concerns.append(f"{student.unmatched}, so in no import file")
    concerns += student.hand_in.remarks
    concerns += dict.fromkeys(f"grader error: {each.error}" for each in problems if each.error)
    concerns += [note for section in report.sections if not section.file for note in section.notes[:1]]
    concerns += [f"{each.id} is {each.note}" for each in problems if each.between]
    if waiting := [each.id for each in problems if each.status == "manual" and report.score is None]:
        concerns.append(f"awaits a manual mark for {listed(waiting)}")
    concerns += _doubts_about_lateness(intake, student, student.hand_in.is_late)
    if report.score == 0:
        concerns.append("a total of 0")
    return concerns


def _doubts_about_lateness(intake: Intake, student: Student, lms_says_late: bool) -> list[str]:
    rule, time, extension = intake.late_rule, intake.time_of(student), intake.adjustments(student).extension
    if not (rule and time):
        advice = "so no penalty was taken; give `submitted` in --adjust"
        if lms_says_late:
            return [f"the LMS says late but not by how much, {advice}"]
        return [f"the time of hand-in is not known, {advice}"] if intake.has_times else []
    if extension is not None:
        return []
    if not rule.days_late(time, None):
        return ["the LMS says late, but the time of hand-in is not"] if lms_says_late else []
    has_extension = intake.roster and "extension" in intake.roster.cell(student.row, "status").lower()
    return ["penalised, though the LMS shows an extension; give it in --adjust"] if has_extension else []


def class_concerns(intake: Intake) -> list[str]:
    concerns = [f"{name} was not taken for a submission" for name in intake.download.ignored]
    if intake.late_rule and not intake.has_times:
        concerns.append("no hand-in carries a time, so none has a late penalty; give `submitted` in a sheet")
    if intake.settings.seed == 0:
        concerns.append("the seed is 0, which a students' kit has too, so the cases are not private")
    return concerns
