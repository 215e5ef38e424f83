"""Make the calls of one case on a loaded module, and observe what they do."""

from __future__ import annotations

from collections.abc import Callable

from grader.values import decode
from grader.worker.objects import attribute, method
from grader.worker.stage import Stage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]


def observe(
    stage: Stage, plan: Message, case: Message, reply: Message, before_call: Callable[[], None]
) -> None:
    objects = stage.objects
    if plan["form"] == "variable":
        stage.loader.raise_if_unmade(plan["name"])
    value = stage.variables.get(plan["name"])
    if plan["form"] != "variable":
        args = [objects.from_data(data) for data in case.get("args", ())]
        function = value
        for _ in range(case.get("times", 1)):
            before_call()
            value = function(*args)
        if plan["args"]:
            reply["args"] = [objects.to_data(arg) for arg in args]
    if plan["methods"]:
        instance, value = value, []
        for name, *given in case.get("calls", ()):
            args = [objects.from_data(data) for data in given]
            before_call()
            value.append(_call_method(stage, plan, instance, name, args))
            if plan["args"]:
                reply["args"] += map(objects.to_data, args)
    reply["value"] = objects.to_data(value) if plan["returns"] else None
    if plan["watch"]:
        reply["left"] = {name: objects.to_data(stage.variables.get(name)) for name in plan["watch"]}


def _call_method(stage: Stage, plan: Message, instance: Any, name: str, args: list[Any]) -> Any:
    form = plan["methods"][name]
    try:
        value = attribute(instance, name) if form == "variable" else method(instance, name)(*args)
    except Exception as error:
        for base in type(error).__mro__:
            if base.__name__ in plan["raises"]:
                return {"raises": base.__name__}
        raise
    # A snapshot, since a later call may change what this one returned.
    return None if form == "procedure" else decode(stage.objects.to_data(value))
