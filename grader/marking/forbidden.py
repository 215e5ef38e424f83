"""Follow what a problem's answer can reach, and find there what `forbid` bans or `needs` asks for."""

import re
from typing import NamedTuple

from grader.course.constructs import RECURSION
from grader.course.model import Problem
from grader.marking.attempt import Attempt
from grader.marking.recursion import recursion_in
from grader.names import spellings
from grader.oracle.question import Question
from grader.protocol.limits import TOP_LEVEL
from grader.protocol.replies import Outline
from grader.sandbox.runner import Runner


class Use(NamedTuple):
    name: str
    file: str
    line: int
    is_missing: bool = False  # It is needed, and not there.


def reachable(question: Question, outline: Outline, stood_in: tuple[str, ...] = ()) -> list[str]:
    """The definitions that a problem's answer is made of, the nearest first."""
    module, problem = question.spec_id, question.problem
    replaced = [*problem.replace, *(name for used in stood_in for name in question.spec.names_behind(used))]
    seen = {f"{module}.{each}" for name in replaced for each in spellings(name)}
    waiting = [f"{module}.{each}" for signature in problem.signatures() for each in spellings(signature.name)]
    mentioned = re.findall(r"\w+", problem.run)
    asked = question.spec.asked_names()
    waiting += [f"{module}.{each}" for name in mentioned if name in asked for each in spellings(name)]
    seen.update(name for name in replaced if "." in name)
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


def broken_ban(attempt: Attempt) -> Use | None:
    """A helper that breaks its own ban is charged for it, so its callers are excused."""
    question, runner = attempt.question, attempt.runner
    questions = attempt.oracle.questions(question.spec_id)
    helpers = (questions[key] for key in question.problem.uses if key in questions)
    excused = [each.id for each in helpers if question.id not in each.problem.uses and _use(each, runner, ())]
    stood_in = (*attempt.aids.stood_in, *excused)
    banned = _use(question, runner, stood_in) or _use_seen_running(attempt, runner.outline(), stood_in)
    return banned or _banned_recursion(attempt) or _unmet_need(attempt)


def _rules(question: Question, runner: Runner) -> Problem:
    return runner.language.restated(question.spec).problems[question.id]


def _banned_recursion(attempt: Attempt) -> Use | None:
    if RECURSION not in _rules(attempt.question, attempt.runner).forbid:
        return None
    place = recursion_in(
        attempt, reachable(attempt.question, attempt.runner.outline(), attempt.aids.stood_in)
    ).place
    return Use(RECURSION, *place) if place else None


def _unmet_need(attempt: Attempt) -> Use | None:
    """An answer that earns nothing anyway is better told what it got wrong."""
    outline, needs = attempt.runner.outline(), _rules(attempt.question, attempt.runner).needs
    reached = reachable(attempt.question, outline)
    used = [f"{each}." for name in reached for each, _ in outline[name].uses]
    for need in needs if reached and attempt.score() else ():
        if need == RECURSION:
            is_met = recursion_in(attempt, reached).is_real
        else:
            is_met = any(
                each.startswith((f"{need}.", f"{attempt.question.spec_id}.{need}.")) for each in used
            )
        if not is_met:
            return Use(need, outline[reached[0]].file, outline[reached[0]].line, is_missing=True)
    return None


def _own_methods(outline: Outline) -> set[str]:
    return {f".{name}" for each in outline.values() for name in each.methods}


def _use(question: Question, runner: Runner, stood_in: tuple[str, ...]) -> Use | None:
    """One that the source alone proves."""
    outline = runner.outline()
    own_methods = _own_methods(outline)
    bans = _rules(question, runner).forbid
    for name in reachable(question, outline, stood_in):
        for used, line in outline[name].uses:
            if f"{used.rpartition('.')[0]}.*" in outline:
                continue
            for ban in bans:
                spelt = runner.language.built_in_methods(ban) if ban in own_methods else [ban]
                if any(f"{used}.".startswith(f"{each}.") for each in spelt):
                    return Use(ban, outline[name].file, line)
    return None


def _use_seen_running(attempt: Attempt, outline: Outline, stood_in: tuple[str, ...]) -> Use | None:
    """Where the student has a method of a banned name, only a run shows whose method a call reaches."""
    shared = [
        ban.removeprefix(".") for ban in attempt.question.problem.forbid if ban in _own_methods(outline)
    ]
    if not shared:
        return None
    definitions = (outline[name] for name in reachable(attempt.question, outline, stood_in))
    bans = tuple((each.file, each.line, each.last_line, name) for each in definitions for name in shared)
    watched = attempt.aided(bans=bans)
    for index, verdict in enumerate(attempt.verdicts()):
        seen = None if verdict else watched.verdict(index)
        if seen and seen.kind == "forbidden" and seen.fault and seen.fault.frames:
            return Use(f".{seen.fault.message}", *seen.fault.frames[-1][:2])
    return None
