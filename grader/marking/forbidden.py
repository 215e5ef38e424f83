"""Find a forbidden function or module in the code that a problem's answer can reach."""

from typing import NamedTuple

from grader.names import spellings
from grader.oracle.question import Question
from grader.sandbox.messages import Definition
from grader.worker.outline import TOP_LEVEL


class Use(NamedTuple):
    name: str
    file: str
    line: int


def forbidden_use(
    question: Question, outline: dict[str, Definition], stood_in: tuple[str, ...]
) -> Use | None:
    module, spec = question.spec_id, question.spec
    replaced = {
        f"{module}.{s}" for used in stood_in for name in spec.names_behind(used) for s in spellings(name)
    }
    own_methods = {f".{name}" for definition in outline.values() for name in definition.inner}
    waiting = [
        f"{module}.{each}"
        for signature in question.problem.signatures()
        for each in spellings(signature.name)
    ]
    waiting = waiting or [
        name for name in outline if name.startswith(f"{module}.") and not name.endswith("*")
    ]
    waiting += [f"{module}.{TOP_LEVEL}"] * question.problem.program
    seen = set(replaced)
    while waiting:
        if (name := waiting.pop(0)) in seen:
            continue
        seen.add(name)
        definition = outline.get(name)
        if not definition:
            owner, _, member = name.rpartition(".")
            starred = outline.get(f"{owner}.*")
            waiting += [f"{source}.{member}" for source, _ in starred.uses] if starred else []
            continue
        for used, line in definition.uses:
            if used in outline or f"{used.rpartition('.')[0]}.*" in outline:
                waiting.append(used)
            elif banned := _ban_on(used, question.problem.forbid):
                if banned not in own_methods:
                    return Use(banned, definition.file, line)
    return None


def _ban_on(used: str, bans: list[str]) -> str | None:
    return next((ban for ban in bans if used == ban or used.startswith(f"{ban}.")), None)
