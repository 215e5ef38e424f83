"""A line that tries the code out as the file loads must not cost the marks of code that is right."""

import contextlib

from grader.display import listed
from grader.errors import persistently
from grader.marking.section import SectionMarker
from grader.oracle.oracle import Oracle
from grader.results import ProblemResult
from grader.sandbox.runner import Runner

_MOST_LISTED = 6


def excuse_trial_lines(
    oracle: Oracle, spec_id: str, runner: Runner, results: list[ProblemResult], explains: bool
) -> tuple[list[ProblemResult], list[str]]:
    """Each problem keeps the better of its marks with and without those lines. A note says if any gained."""
    if not (lines := persistently(runner.trial_lines)):
        return results, []
    with contextlib.closing(runner.without_trials()) as tidied:
        scorer = SectionMarker(oracle, spec_id, tidied, explains=False)
        explainer = SectionMarker(oracle, spec_id, tidied, explains)

        def better(result: ProblemResult) -> ProblemResult:
            # Top-level lines are the very answer to a variable.
            is_variable = oracle.question(spec_id, result.id).plan.form == "variable"
            if is_variable or result.status not in ("failed", "partial"):
                return result
            retried = scorer.mark(result.id)
            if (retried.score or 0) <= (result.score or 0):
                return result
            # Shrinking is slow, so it waits until the result is known to be kept.
            return explainer.mark(result.id) if explains and retried.status != "passed" else retried

        best = list(map(better, results))
    shown = listed([*map(str, lines[:_MOST_LISTED]), *(["others"] if lines[_MOST_LISTED:] else [])])
    note = (
        f"Trying your code out at the top level ({'lines' if lines[1:] else 'line'} {shown}) changes what it "
        'does next, so that was left out.\nPut such lines under if __name__ == "__main__":'
    )
    return best, [note] if best != results else []
