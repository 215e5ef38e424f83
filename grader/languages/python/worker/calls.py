"""Make the calls of one case on a loaded module, and observe what they do."""

from __future__ import annotations

import builtins
from collections.abc import Callable

from grader.languages.python.worker import plots
from grader.languages.python.worker.objects import attribute, method
from grader.languages.python.worker.sampling import tally
from grader.languages.python.worker.script import scripted
from grader.languages.python.worker.stage import Stage
from grader.protocol.limits import NOT_A_SUBCLASS, RAISED
from grader.protocol.values import Record, decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]


def observe(
    stage: Stage, plan: Message, case: Message, reply: Message, before_call: Callable[[bool], None]
) -> None:
    """`before_call` is told whether a call is a repeat of the last."""
    if not any(probe["kind"] == "plot" for probe in plan["probes"]):
        return _observe(stage, plan, case, reply, before_call)
    with plots.watching() as charts:
        _observe(stage, plan, case, reply, before_call)
        reply["observed"] |= _captured(stage, plan, {"plot": lambda probe: charts()})
    return None


def observe_program(stage: Stage, plan: Message, status: int) -> Message:
    return _captured(
        stage, plan, {"status": lambda probe: status, "files": lambda probe: stage.changed_files()}
    )


def _function(stage: Stage, plan: Message) -> Any:
    if plan["form"] == "variable":
        stage.loader.raise_if_unmade(plan["name"])
    if base := plan["base"]:
        cls, parent = stage.variables.get(plan["name"]), vars(builtins).get(base) or stage.variables.get(base)
        if not (isinstance(cls, type) and isinstance(parent, type) and issubclass(cls, parent)):
            raise TypeError(NOT_A_SUBCLASS)
    return (
        scripted(plan["script"], stage.variables, stage.asked)
        if plan["script"]
        else stage.variables.get(plan["name"])
    )


def _observe(
    stage: Stage, plan: Message, case: Message, reply: Message, before_call: Callable[[bool], None]
) -> None:
    objects, args = stage.objects, []
    function = value = _function(stage, plan)
    if plan["form"] != "variable":
        args = [objects.from_data(data) for data in case.get("args", ())]
        if "before" in case:
            other = stage.console.muting(function)(*map(objects.from_data, case["before"]))
        for number in range(case.get("times", 1)):
            before_call(number > 0)
            value = function(*args)

    def sampled(probe: Message) -> Any:
        def call() -> Any:
            return objects.to_data(function(*map(objects.from_data, case.get("args", ()))))

        return tally(call, plan, before_call)

    if plan["keeps_arguments"]:
        reply["args"] = list(map(objects.to_data, args))
    observed = _captured(
        stage, plan, {"argument": lambda probe: dict(enumerate(args)).get(probe["position"])}
    )
    if plan["methods"]:
        instance, value = value, []
        for name, *given in case.get("calls", ()):
            if "before" in case:
                _call_method(stage, plan, other, name, [objects.from_data(data) for data in given])
            args = [objects.from_data(data) for data in given]
            before_call(False)
            value.append(_call_method(stage, plan, instance, name, args))
            if plan["keeps_arguments"]:
                reply["args"] += map(objects.to_data, args)
    at_the_end = {"result": lambda probe: value, "variable": lambda probe: stage.variables.get(probe["name"])}
    at_the_end |= {"tally": sampled, "files": lambda probe: stage.changed_files()}
    reply["observed"] = observed | _captured(stage, plan, at_the_end)


def _captured(stage: Stage, plan: Message, readers: dict[str, Callable[[Message], Any]]) -> Message:
    """Each kind of probe has a reader."""
    probes = (probe for probe in plan["probes"] if probe["kind"] in readers)
    return {probe["name"]: stage.objects.to_data(readers[probe["kind"]](probe)) for probe in probes}


def _call_method(stage: Stage, plan: Message, instance: Any, name: str, args: list[Any]) -> Any:
    form = plan["methods"][name]
    try:
        value = attribute(instance, name) if form == "variable" else method(instance, name)(*args)
    except Exception as error:
        for base in type(error).__mro__:
            if base.__name__ in plan["raises"]:
                return Record(RAISED, error=base.__name__)
        raise
    # A snapshot, since a later call may change what this one returned.
    return None if form == "procedure" else decode(stage.objects.to_data(value))
