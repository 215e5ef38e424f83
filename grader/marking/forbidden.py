"""Follow what a problem's answer can reach, and find a forbidden function or module there."""

from typing import NamedTuple

from grader.names import spellings
from grader.oracle.question import Question
from grader.sandbox.messages import Definition
from grader.worker.outline import TOP_LEVEL

Outline = dict[str, Definition]


class Use(NamedTuple):
    name: str
    file: str
    line: int


def reachable(question: Question, outline: Outline, stood_in: tuple[str, ...] = ()) -> list[str]:
    """The definitions that a problem's answer is made of, the nearest first."""
    module, problem = question.spec_id, question.problem
    replaced = [*problem.replace, *(name for used in stood_in for name in question.spec.names_behind(used))]
    seen = {f"{module}.{each}" for name in replaced for each in spellings(name)}
    waiting = [f"{module}.{each}" for signature in problem.signatures() for each in spellings(signature.name)]
    if problem.program:
        waiting = [f"{module}.{TOP_LEVEL}"]
    elif not waiting:
        waiting = [name for name in outline if name.startswith(f"{module}.") and name[-1] not in "*>"]
    found = []
    for name in waiting:
        owner = name.rpartition(".")[0]
        if name in seen or f"{owner}.*" not in outline:
            continue
        seen.add(name)
        if name in outline:
            found.append(name)
            waiting += [used for used, _ in outline[name].uses]
        else:
            waiting += [source + name.removeprefix(owner) for source, _ in outline[f"{owner}.*"].uses]
    return found


def forbidden_use(question: Question, outline: Outline, stood_in: tuple[str, ...]) -> Use | None:
    own_methods = {f".{name}" for each in outline.values() for name in each.methods}
    bans = [ban for ban in question.problem.forbid if ban not in own_methods]
    for name in reachable(question, outline, stood_in):
        for used, line in outline[name].uses:
            is_own = f"{used.rpartition('.')[0]}.*" in outline
            if not is_own and (ban := next((ban for ban in bans if f"{used}.".startswith(f"{ban}.")), None)):
                return Use(ban, outline[name].file, line)
    return None
