"""What the handout and every language's template say of a spec."""

import re
import textwrap

from grader.course.model import Evidence, Problem
from grader.display import listed


def marks_text(marks: float) -> str:
    return f"{marks} mark{'' if marks == 1 else 's'}"


def rules_of(problem: Problem) -> list[str]:
    """What the spec's keys demand, so that the handout states it even if the text does not."""
    rules = [assumption(problem)] if problem.requires else []
    if problem.exact_sequences:
        rules.append("Here a list and a tuple are not interchangeable.")
    if problem.forbid:
        rules.append(f"Do not use {listed([f'`{name}`' for name in problem.forbid], 'or')}.")
    if problem.keeps_arguments:
        rules.append("Leave the arguments unchanged.")
    if errors := problem.expected_errors():
        rules.append(f"Raising {listed([f'`{name}`' for name in errors], 'or')} is part of the answer.")
    if problem.manual:
        rules.append("This is marked by a person.")
    return rules


def assumption(evidence: Evidence) -> str:
    if words := evidence.requires_text.strip():
        return words if words.endswith((".", "!")) else f"You may assume that {words}."
    return f"You may assume `{' '.join((evidence.requires or '').split())}`."


def wrapped(paragraphs: list[str], width: int) -> str:
    """Prose is filled; lists, drawings and examples keep their lines."""
    blocks = [block for text in paragraphs for block in text.strip("\n").split("\n\n") if block.strip()]
    is_laid_out = re.compile(r"^(\s|[-*$>]|\d\.)", re.MULTILINE).search
    filled = (
        block if is_laid_out(block) else textwrap.fill(block, width, break_on_hyphens=False)
        for block in blocks
    )
    return "\n\n".join(block.rstrip() for block in filled)
