"""From a mark to a diagnosis of each criterion that it lost: shrink, recognise, describe."""

from functools import partial

from msgspec.structs import replace

from grader.course.model import Spec
from grader.display import one_line
from grader.errors import GraderError, WorkerLost
from grader.feedback.case_diagnosis import CaseDiagnoser
from grader.feedback.causes import advice, cause
from grader.feedback.known_mistakes import known_mistake
from grader.feedback.own_names import OwnNames
from grader.languages.language import Language
from grader.marking.attempt import Attempt
from grader.marking.evidence.verdict import FailedCheck, Verdict
from grader.marking.forbidden import Use
from grader.marking.mark import Mark
from grader.protocol.replies import Fault, VerdictKind
from grader.reports.diagnosis import Diagnosis
from grader.reports.exhibits import Lines, Trace
from grader.reports.findings import Cause, Finding, Hint

_SPEAKS_FOR_ITSELF = ("missing", "syntax", "signature", "unwritten")


def diagnoses(mark: Mark) -> list[Diagnosis | None]:
    """By criterion. Only the first failure is gone into in depth."""
    if mark.caller and mark.note:
        shown = next(filter(None, diagnoses(mark.caller)), None)
        facts = mark.note.facts
        between = shown and replace(
            shown,
            kind="between",
            summary=Finding.BETWEEN(**facts),
            hint=Hint.BETWEEN(**facts),
            signs=shown.signs or (shown.summary.words(),),
        )
        return [between] * len(mark.criteria)
    assert mark.attempt
    if mark.ban:
        return [_of_ban(mark.attempt, mark.ban)] * len(mark.criteria)
    return [
        diagnose(mark.attempt, index, in_depth=index == mark.criteria.index("failed"))
        if status == "failed"
        else None
        for index, status in enumerate(mark.criteria)
    ]


def diagnose(attempt: Attempt, index: int, in_depth: bool) -> Diagnosis:
    question, verdict = attempt.question, attempt.verdict(index)
    assert verdict
    diagnosis = _described(attempt, verdict)
    if diagnosis.kind in _SPEAKS_FOR_ITSELF or not in_depth:
        return diagnosis
    try:
        if verdict.case:
            test = partial(attempt.cases.try_entry, index)
            verdict = Verdict.of_case(
                attempt.oracle.smaller(question, question.criteria[index], verdict.case, test)
            )
            diagnosis = _described(attempt, verdict)
        if hint := known_mistake(attempt, index, verdict):
            diagnosis.hint, diagnosis.signs = Hint.COURSES_OWN(text=hint.strip()), (hint,)
    except WorkerLost:
        raise
    except GraderError:  # A broken known mistake costs its hint, and `grade verify` reports it.
        pass
    return diagnosis


def _described(attempt: Attempt, verdict: Verdict) -> Diagnosis:
    question, runner, fault = attempt.question, attempt.runner, verdict.fault
    names = OwnNames(question, runner)
    if fault and (evident := _without_a_case(fault, names, runner.language)):
        diagnosis = evident
    elif verdict.case:
        diagnosis = CaseDiagnoser(question, verdict.case, names, runner.language).diagnosis()
    else:
        assert verdict.check
        diagnosis = _of_check(verdict.kind, verdict.check, question.spec, runner.language)
    if frames := [frame for frame in (fault.frames if fault else ()) if frame[0] in runner.program.sources]:
        diagnosis.file, diagnosis.line = frames[-1][:2]
    elif definition := names.defined.get(names.subject):
        diagnosis.file, diagnosis.line = definition.file, definition.line
    return diagnosis


def _without_a_case(fault: Fault, names: OwnNames, language: Language) -> Diagnosis | None:
    """Faults that no input is needed to show."""
    if fault.kind == "missing":
        name = one_line(fault.message, 60)
        return Diagnosis("missing", Finding.MISSING(name=name), hint=names.why_missing(name))
    if fault.kind == "syntax":
        return Diagnosis("syntax", language.tip("syntax"), [Trace(fault)])
    if "unwritten" in language.signs(fault) and fault.frames:
        function = fault.frames[-1][2]
        name = names.subject if function == language.constructor_name else one_line(function, 60)
        return Diagnosis("unwritten", Finding.FAULT(subject=name or "This", cause=Cause.UNWRITTEN()))
    return None


def _of_check(kind: VerdictKind, check: FailedCheck, spec: Spec, language: Language) -> Diagnosis:
    signs, purpose = (check.test, check.line, kind), one_line(check.purpose).rstrip(".")
    if not (fault := check.fault):
        return Diagnosis("check", Finding.CHECK(purpose=purpose), message=check.message, signs=signs)
    calls = [one_line(call, 400) for call in check.call.split("\n")]
    exhibits = [Lines("check", [purpose]), Lines("calls" if calls[1:] else "call", calls), Trace(fault)]
    summary = Finding.FAULT(subject="Your code", cause=cause(fault, spec, language))
    return Diagnosis(kind, summary, exhibits, hint=advice(fault, language), signs=signs)


def _of_ban(attempt: Attempt, use: Use) -> Diagnosis:
    subject = OwnNames(attempt.question, attempt.runner).subject or "Your code"
    place = Trace(Fault("forbidden", frames=[(use.file, use.line, "")]))
    summary = Finding.FORBIDDEN(subject=subject, name=use.name)
    return Diagnosis("forbidden", summary, [place], file=use.file, line=use.line, signs=(use.name,))
