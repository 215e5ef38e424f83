"""The reference's side of a stand-in. All that it is asked comes from student code."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable

from grader.languages.python.worker.console import Console, discards_result
from grader.languages.python.worker.loader import Loader
from grader.languages.python.worker.objects import Objects
from grader.languages.python.worker.peer import Peer
from grader.languages.python.worker.remote import check_allowed, perform
from grader.languages.python.worker.snapshot import Snapshot
from grader.languages.python.worker.variables import Variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from grader.languages.python.worker.peer import Effects


class _StudentsInput:
    def __init__(self, fetch: Callable[[], Any]) -> None:
        self._fetch = fetch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fetch(), name)

    def __iter__(self) -> Any:
        return iter(self._fetch())


class Lender(Peer):
    def __init__(
        self,
        loader: Loader,
        objects: Objects,
        variables: Variables,
        console: Console,
        wait: Callable[[Effects], dict[str, Any]],
    ) -> None:
        """`wait` sends a call to the student's worker, and gives the request that follows."""
        super().__init__(loader, objects, variables)
        self._console, self._wait = console, wait
        self._as_loaded = Snapshot(self._loader.modules, self._variables.names)
        self._name = ""
        self.is_as_loaded = True
        builtins.input = self._input
        sys.stdin = _StudentsInput(lambda: self.call("stdin"))

    def serve(self, request: dict[str, Any]) -> tuple[Effects, bool]:
        """Also whether the call is settled: it left nothing here, so the next begins as the first did."""
        if request["begins_case"]:
            self.end_case()
        if not self._bound:  # While the student's module loads, it may lack some.
            self._variables.reset_all_but(request["effects"]["rebound"], self._objects.from_data)
        self._name = request["name"]
        effects = self._answer(request["effects"])
        self.is_as_loaded = self.is_as_loaded and self._as_loaded.is_current()
        if self.is_as_loaded and not self._shared.lends_anything:
            self._forget()
            effects["settled"] = True
        return effects, "settled" in effects

    def _exchange(self, effects: Effects) -> Effects:
        request = self._wait(effects)
        self._name = request["name"]
        return request["effects"]  # type: ignore[no-any-return]

    def _perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "stand_in":  # The name is one that the grader has checked.
            return self._variables.get(self._name)(*args, **kwargs)
        target, *args = args
        if not self._shared.has_lent(target):
            raise TypeError("that did not come from a stand-in")
        check_allowed(operation, target, args, [module.__name__ for module in self._loader.modules])
        return perform(operation, target, args, kwargs)

    def _printed(self) -> str:
        return str(self._console.take().get("printed", ""))

    def _input(self, prompt: object = "", /) -> str:
        caller = sys._getframe(1)
        return str(
            self.call("input", str(prompt), (caller.f_lineno, caller.f_lasti), discards_result(caller))
        )
