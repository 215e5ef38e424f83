"""From a student's files to what a worker is sent, and how that worker starts."""

import re

from grader.course.course import Course
from grader.languages import PYTHON_WORKER
from grader.languages.language import Launch
from grader.languages.python.packages import find_packages
from grader.protocol.requests import Program
from grader.submission.work import Work
from grader.text import decode_text

_STARTS_THREADS = re.compile(r"[Tt]hread|concurrent|asyncio|multiprocessing")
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
    problems = spec.problems.values()
    kinds = [
        each.type
        for own in (*signatures, *(each.called() for each in problems))
        if own
        for each in own.parameters
    ]
    implied = {
        "numpy": any(kind and kind.holds("array") for kind in kinds),
        "pandas": any(kind and re.search(r"DataFrame|Series", kind.text) for kind in kinds),
        "matplotlib": any("plot" in each.observe for each in problems),
        "pytest": any(each.passes_on for each in problems),
    }
    packages = list(dict.fromkeys([*spec.packages, *["pytest"] * implied["pytest"]]))
    code = [*sources.values(), *(f"import {name}" for name, is_needed in implied.items() if is_needed)]
    named = tuple(name for name in packages if any(_names(name, text) for text in code))
    is_tested = any(
        each.checks for own in problems for each in (own, *own.criteria)
    )  # A test may pass arrays.
    may_import_any = named or is_tested or any(word in text for word in _INDIRECT_IMPORTS for text in code)
    return Program(
        language="python",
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
        allowed=tuple(packages) if may_import_any else (),  # Finding them is slow.
        preloaded=named,
    )


def _names(package: str, source: str) -> bool:
    return (
        package in source
        and re.search(rf"import.*\b{re.escape(package)}\b|from {re.escape(package)}\b", source) is not None
    )


def launch(program: Program) -> Launch:
    installed = find_packages(program.allowed)
    options = {"preload": [name for name in program.preloaded if name in installed.folders]}
    claims_address_space = bool(program.allowed) or any(map(_STARTS_THREADS.search, program.sources.values()))
    return Launch(PYTHON_WORKER, installed.readable, installed.folders, options, claims_address_space)


def absent_packages(program: Program) -> list[str]:
    return [name for name in program.allowed if name not in find_packages(program.allowed).folders]
