"""From a spec to what the sandbox needs: the program to load, and how to call each problem."""

import re
from typing import Any

from grader.compare import tidy_output
from grader.course.course import Course
from grader.course.model import Problem, Spec
from grader.course.signature import Signature, parse_signature
from grader.sandbox.messages import Message, Plan
from grader.sandbox.program import Program
from grader.submission.work import Work
from grader.text import decode_text

# What was observed, by aspect: "returns", "prints", "raises", or the name of a variable or parameter.
Answer = dict[str, Any]
_INDIRECT_IMPORTS = ("import_module", "__import__", "pickle", "shelve", "exec(")


def program_for(course: Course, spec_id: str, work: Work) -> Program:
    spec = course.spec(spec_id)
    sources, data = dict(work.sources), dict(work.data)
    for name, content in course.given_files(spec_id).items():
        if name.endswith(".py"):
            sources[name] = decode_text(content)
        else:
            data[name] = content
    signatures = [signature for problem in spec.problems.values() for signature in problem.signatures()]
    takes_arrays = any("ndarray" in each.text.partition("->")[0].lower() for each in signatures)
    code = [*sources.values(), *["import numpy"] * takes_arrays]
    named = tuple(name for name in spec.packages if any(_names(name, text) for text in code))
    may_import_any = named or any(word in text for word in _INDIRECT_IMPORTS for text in code)
    return Program(
        name=spec_id,
        main=work.main,
        home=work.home,
        folder_name=work.folder_name,
        is_notebook=work.is_notebook,
        sources=sources,
        files={name: content.decode("latin-1") for name, content in data.items()},
        unmentioned={name: content.decode("latin-1") for name, content in work.unmentioned.items()},
        folders=work.folders,
        variables=spec.variables,
        records=spec.record_fields(),
        callables=[each.name for each in signatures if not each.is_variable],
        procedures=[each.name for each in signatures if each.is_procedure and not each.required],
        seconds=spec.time_limit,
        memory=spec.memory_limit << 20,
        allowed=tuple(spec.packages) if may_import_any else (),  # Finding them is slow.
        preloaded=named,
    )


def _names(package: str, source: str) -> bool:
    return (
        package in source
        and re.search(rf"import.*\b{re.escape(package)}\b|from {re.escape(package)}\b", source) is not None
    )


def _form(signature: Signature) -> str:
    return "variable" if signature.is_variable else "procedure" if signature.is_procedure else "function"


def parameter_names(problem: Problem) -> list[str]:
    return [parameter.name for first in problem.signatures()[:1] for parameter in first.parameters]


def plan_for(spec: Spec, problem: Problem) -> Plan:
    first = next(iter(problem.signatures()), None)
    observed, parameters = problem.observed(), parameter_names(problem)
    is_variable = first is not None and first.is_variable
    return Plan(
        seconds=spec.time_limit,
        name=first.name if first else "",
        form="program" if problem.program else "variable" if is_variable else "function",
        returns="returns" in observed,
        prints="prints" in observed,
        args=problem.keeps_arguments or any(name in parameters for name in observed),
        watch=tuple(name for name in observed if name in spec.variables and name not in parameters),
        twice=observed == ["returns"] and not is_variable,
        may_exit=observed == ["prints"] and not (parameters or problem.methods),
        methods={method.name: _form(method) for method in map(parse_signature, problem.methods)},
        raises=tuple(problem.expected_errors()),
        replace=problem.replace,
    )


def answer_of(outcome: Message, plan: Plan, observed: list[str], parameters: list[str]) -> Answer | None:
    """None if the call ended in a way that is no answer at all."""
    if fault := outcome.fault:
        raised = next((kind for kind in fault.types if kind in plan.raises), None)
        if raised and fault.kind in ("exception", "exit"):
            return {"raises": raised}
        if not (plan.may_exit and "SystemExit" in fault.types):
            return None
    seen = outcome.left | dict(zip(parameters, outcome.args, strict=False))
    seen["returns"] = outcome.value
    if plan.prints:
        seen["prints"] = tidy_output(outcome.printed)
    return {aspect: seen.get(aspect) for aspect in observed}
