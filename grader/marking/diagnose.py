"""From a failed criterion to its feedback: shrink, recognise, explain. None of this changes a mark."""

from grader.errors import GraderError, WorkerLost
from grader.marking.attempt import Attempt
from grader.marking.check_results import CheckFailure
from grader.marking.explain import Explainer, pattern_of
from grader.marking.mistakes import recognise
from grader.marking.shrink import shrink
from grader.oracle.judge import Wrong
from grader.results import Failure

_SPEAKS_FOR_ITSELF = ("missing", "syntax", "signature", "unwritten")


def diagnose(attempt: Attempt, index: int, verdict: Wrong | CheckFailure, in_depth: bool) -> Failure:
    explainer = Explainer(attempt.question, attempt.runner)
    failure = explainer.explain(verdict)
    if failure.kind in _SPEAKS_FOR_ITSELF or not in_depth:
        return failure
    try:
        if isinstance(verdict, Wrong):
            verdict = shrink(attempt, index, verdict)
            failure = explainer.explain(verdict)
        if hint := recognise(attempt, index, verdict):
            failure.hint, failure.pattern = hint.strip(), pattern_of(hint)
    except WorkerLost:
        raise
    except GraderError:  # A broken known mistake costs its hint, and `grade verify` reports it.
        pass
    return failure
