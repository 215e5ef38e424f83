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
    lost = [each for each in results if each.status in ("failed", "partial")]
    with contextlib.closing(runner.without_trials()) as tidied:
        retried = SectionMarker(oracle, spec_id, tidied, explains=False).mark([each.id for each in lost])
        if not any(_is_better(new, old) for new, old in zip(retried, lost, strict=True)):
            return results, []
        # All of them, since a helper's mark can depend on its callers.
        retried = SectionMarker(oracle, spec_id, tidied, explains).mark([each.id for each in results])
    best = [new if _is_better(new, old) else old for new, old in zip(retried, results, strict=True)]
    shown = listed([*map(str, lines[:_MOST_LISTED]), *(["others"] if lines[_MOST_LISTED:] else [])])
    note = (
        f"Trying your code out at the top level ({'lines' if lines[1:] else 'line'} {shown}) changes what it "
        'does next, so that was left out.\nPut such lines under if __name__ == "__main__":'
    )
    return best, [note] if best != results else []


def _is_better(new: ProblemResult, old: ProblemResult) -> bool:
    return old.score is not None and (new.score or 0) > old.score
