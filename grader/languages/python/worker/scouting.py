"""Try many inputs on the reference and its mutants, to learn which are worth a place in the key."""

from __future__ import annotations

import contextlib
import io
import re
from binascii import crc32
from collections.abc import Callable

from grader.languages.python.worker.calls import observe
from grader.languages.python.worker.entropy import seed_random
from grader.languages.python.worker.stage import Stage
from grader.languages.python.worker.watching import WATCHER, Spent, Watcher, watched
from grader.protocol.values import Unsendable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

_LONGEST_ANSWER = 3000  # Characters, unless there are many steps to spare.
_STEPS_PER_CHARACTER = 10
_LONGEST_NUMBER = 900
_LABELS = re.compile(r"True|False|None")


class Scouting:
    def __init__(
        self, stage: Stage, plan: Message, definitions: list[str], restart_clock: Callable[[], None]
    ) -> None:
        self._stage, self._plan, self._restart_clock = stage, plan, restart_clock
        stage.load({}, plan)
        self._watcher, self._namespace = Watcher(), vars(stage.loader.module)
        self._namespace[WATCHER] = self._watcher
        self._watcher.steps_left = 1 << 60
        self._unwatched = dict(self._namespace)
        exec(watched(definitions, notes_features=True), self._namespace)
        self._draws = any("random" in text for text in stage.loader.sources.values())

    def run(self, request: Message, reply: Message) -> None:
        cases, most_steps = request["cases"], request["most_steps"]
        reply["sightings"], tried = [], []
        for case in cases:
            self._restart_clock()
            ending, answer = self._answer(case, most_steps)
            features = sorted(self._watcher.features)
            steps = most_steps - self._watcher.steps_left
            tried.append((case, (ending, answer), 10 * steps + 200))
            if ending in ("refused", "raised"):
                ending, answer = self._unwatched_answer(case, most_steps)
            label = _LABELS.fullmatch(answer.removeprefix("{'returns': ").removesuffix("}"))
            has_floats = re.search(r"\d\.\d", answer) is not None
            digest = crc32(answer.encode(errors="replace"))
            reply["sightings"].append(
                (ending, features, label[0] if label else "", has_floats, digest, steps)
            )
        killers = (self._killer(mutant, tried) for mutant in request["mutants"])
        reply["killers"] = [each for each in killers if each is not None]

    def _unwatched_answer(self, case: Message, steps: int) -> tuple[str, str]:
        """Watching can itself break the code, as where a table holds members of a class made anew."""
        watched_names = dict(self._namespace)
        self._namespace.update(self._unwatched)
        try:
            return self._answer(case, steps)
        finally:
            self._namespace.update(watched_names)

    def _killer(self, mutant: str, tried: list[tuple[Message, tuple[str, str], int]]) -> int | None:
        before = dict(self._namespace)
        self._restart_clock()
        try:
            self._watcher.steps_left = 100_000
            exec(watched([mutant], notes_features=False), self._namespace)
            for at, (case, due, steps) in enumerate(tried):
                if self._answer(case, steps) != due:
                    return at
        except (Exception, Spent):  # It does not even load.
            pass
        finally:
            self._namespace.update(before)
        return None

    def _answer(self, case: Message, steps: int) -> tuple[str, str]:
        stage, reply = self._stage, dict[str, "Any"]()
        self._watcher.steps_left, self._watcher.features = steps, set()
        if self._draws:
            seed_random(0)
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                stage.variables.reset_all_but((), stage.objects.from_data)
                observe(stage, self._plan, case, reply, lambda is_repeat: None)
        except (Spent, RecursionError, MemoryError, OverflowError, Unsendable):
            return "spent", ""
        except (Exception, SystemExit) as error:
            names = [base.__name__ for base in type(error).__mro__ if base.__name__ in self._plan["raises"]]
            return ("raised", names[0]) if names else ("refused", "")
        answer = repr(reply["observed"]) + printed.getvalue()
        is_unwieldy = len(answer) > _LONGEST_NUMBER and (
            len(answer) > max(_LONGEST_ANSWER, steps // _STEPS_PER_CHARACTER)
            or re.search(rf"\w{{{_LONGEST_NUMBER}}}", answer)
        )
        return "spent" if is_unwieldy else "answered", answer
