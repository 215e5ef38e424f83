"""Find the helper that passes its own cases and still spoils a problem that calls it."""

from msgspec.structs import replace

from grader.display import listed
from grader.marking.attempt import Attempt
from grader.marking.explain import Explainer, pattern_of
from grader.marking.rescue import Attempts
from grader.marking.shrink import shrink
from grader.oracle.judge import Wrong
from grader.results import ProblemResult
from grader.values import decode

_PROOF_OF_A_MISTAKE = ("wrong", "exception", "silent", "changed")  # A slow helper is not a wrong one.


def culprits(attempts: Attempts, problem: str) -> list[str]:
    """The helpers of which any one, replaced, mends the problem; the likeliest first.

    A helper that used any freedom, such as a tuple for a list or another of several answers, is never
    among them: that freedom may be all that separates the caller's answer from the reference's.
    """
    if attempts.suspects(problem) or not _first_mistake(attempts.attempt(problem)):
        return []
    problems = attempts.attempt(problem).question.spec.problems
    found = [
        key
        for key in problems[problem].uses
        if key in problems and _took_no_freedom(attempts.attempt(key))
        if attempts.attempt(problem, (key,)).is_right()
    ]
    return sorted(found, key=lambda key: (not set(found).isdisjoint(problems[key].uses), problems[key].marks))


def _took_no_freedom(helper: Attempt) -> bool:
    question = helper.question
    is_open = question.problem.any_order or any(c.answers or c.accept or c.checks for c in question.criteria)
    return not (question.problem.manual or is_open) and helper.is_right() and helper.is_exact


def _first_mistake(attempt: Attempt) -> tuple[int, Wrong] | None:
    for index, wrong in enumerate(attempt.verdicts()):
        if isinstance(wrong, Wrong) and wrong.kind in _PROOF_OF_A_MISTAKE and not _is_noise(wrong):
            return index, wrong
    return None


def _is_noise(wrong: Wrong) -> bool:
    """Whether a right answer is there among other text: a debug print may show on no case of the helper's."""
    if wrong.aspect != "prints":
        return False
    for answer in wrong.entry.answers:
        lines = iter(wrong.got.split("\n"))
        if all(
            any(line.endswith(wanted) for line in lines) for wanted in decode(answer["prints"]).split("\n")
        ):
            return True
    return False


def charged(
    result: ProblemResult, attempts: Attempts, caller: str, helpers: list[str], explains: bool
) -> ProblemResult:
    """The helper's result with no marks, and the caller's failure as the reason."""
    attempt, failure = attempts.attempt(caller), None
    if explains and (mistake := _first_mistake(attempt)):
        failure = Explainer(attempt.question, attempt.runner).explain(shrink(attempt, *mistake))
        failure.summary = f"{result.id} passes on its own, but with it {failure.summary}"
        failure.hint = (
            f"{caller} is right with the reference's {listed(helpers, 'or')} in place of yours. Look for "
            "something shared between calls, or a value that one function leaves and another misreads."
        )
        failure.file, failure.line = Explainer(attempts.attempt(result.id).question, attempt.runner).place()
        failure.pattern = pattern_of(failure.summary)
    criteria = [replace(each, score=0, status="failed", failure=failure) for each in result.criteria]
    return replace(result, score=0, status="failed", criteria=criteria)
