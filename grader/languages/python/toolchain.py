"""Say what a Python worker is sent, how it starts, and in which other ways it may load a file."""

import posixpath
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.model import Spec
from grader.languages import PYTHON_WORKER
from grader.languages.language import Launch, LoadTrouble, Sign
from grader.languages.python.files import is_python
from grader.languages.python.packages import find_packages
from grader.protocol.replies import Fault, TopLevel
from grader.protocol.requests import Form, Loading, Plan, Program
from grader.submission.work import Work
from grader.text import decode_python

_STARTS_THREADS = re.compile(r"[Tt]hread|concurrent|asyncio|multiprocessing")
_INDIRECT_IMPORTS = ("import_module", "__import__", "pickle", "shelve", "exec(")
_SIGNS_OF_ERRORS: dict[str, Sign] = {
    "NotImplementedError": "unwritten",
    "RecursionError": "out of stack",
    "OverflowError": "number too large",
    "ImportError": "bad import",
    "NameError": "undefined name",
}
_SIGNS_OF_MESSAGES: dict[str, Sign] = {
    r"(takes|missing) .*argument": "wrong parameters",
    r"(__init__\(\)|takes no) .*argument": "wrong constructor",
}


def program(course: Course, spec_id: str, work: Work) -> Program:
    spec = course.spec(spec_id)
    sources, data = dict(work.sources), dict(work.data)
    for name, content in course.given_files(spec_id).items():
        if name.endswith(".py"):
            sources[name] = decode_python(content)
        else:
            data[name] = content
    signatures = [signature for problem in spec.problems.values() for signature in problem.signatures()]
    problems = spec.problems.values()
    kinds = [
        parameter.type
        for signature in (*signatures, *(problem.called() for problem in problems))
        if signature
        for parameter in signature.parameters
    ]
    implied = {
        "numpy": any(kind and kind.holds("array") for kind in kinds),
        "pandas": any(kind and re.search(r"DataFrame|Series", kind.text) for kind in kinds),
        "matplotlib": any("plot" in problem.observe for problem in problems),
        "pytest": any(problem.has_student_tests() for problem in problems),
    }
    packages = list(dict.fromkeys([*spec.packages, "pytest"] if implied["pytest"] else spec.packages))
    code = [*sources.values(), *(f"import {name}" for name, is_needed in implied.items() if is_needed)]
    named = tuple(name for name in packages if any(_names(name, text) for text in code))
    is_tested = any(problem.all_checks() for problem in problems)  # A test may pass arrays.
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
        views=_views(spec),
        callables=[signature.name for signature in signatures if not signature.is_variable],
        procedures=[
            signature.name for signature in signatures if signature.is_procedure and not signature.required
        ],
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


def compiler(program: Program | None = None) -> None:
    return None


def runtime() -> str:
    return ""


def signs(fault: Fault) -> set[Sign]:
    found = {sign for error, sign in _SIGNS_OF_ERRORS.items() if error in fault.types}
    if "ValueError" in fault.types and "for integer string conversion" in fault.message:
        found.add("number too large")
    if fault.kind == "signature":
        found |= {sign for pattern, sign in _SIGNS_OF_MESSAGES.items() if re.search(pattern, fault.message)}
    return found


def loading_helps(loading: Loading, plan: Plan) -> bool:
    if plan.form == "program":
        return not (loading.as_script or loading.silenced or loading.skip)
    return plan.form != "variable" or not loading.skip  # Top-level lines are the answer to a variable.


def other_loadings(
    program: Program, top_level: TopLevel, lenient: bool, trouble_in: Callable[[Loading], LoadTrouble]
) -> Iterator[Loading]:
    others = _ways_to_start(program, top_level)[1:]
    yield from others
    for way in (program.loading, *others):
        # If the guard's one call is all that stops a script, then mending gives the file as it is imported.
        only_the_guard_stops = (
            way.as_script and len(top_level.guard_only_calls) == 1 and trouble_in(way) == "stopped"
        )
        is_as_imported = only_the_guard_stops and not trouble_in(replace(way, as_script=False))
        if lenient and trouble_in(way) and not is_as_imported:
            yield replace(way, mends=True)
        yield from _without_trial_lines(program, top_level, replace(way, mends=lenient))


def _ways_to_start(program: Program, top_level: TopLevel) -> list[Loading]:
    ways = [Loading(), *(Loading(folders_up=up) for up in _other_working_folders(program))]
    if top_level.has_guarded_setup:
        ways += [replace(way, as_script=True) for way in ways]
    if top_level.shadows:
        ways += [replace(way, without=tuple(top_level.shadows)) for way in ways]
    return ways


def _without_trial_lines(program: Program, top_level: TopLevel, way: Loading) -> Iterator[Loading]:
    called = tuple(program.procedures if way.as_script else top_level.procedures)
    # One of several may set things up, as `reset()` does before `main()`.
    all_but_one = [tuple(name for name in called if name != kept) for kept in top_level.procedures]
    trials = tuple((program.main, line) for line in top_level.trials) if way.mends else ()
    guarded = set(top_level.guard_only_calls)
    for skip in dict.fromkeys(((), trials)):
        for silenced in dict.fromkeys(((), called, *all_but_one)):
            is_as_imported = way.as_script and guarded and guarded.issubset(silenced)  # So it has been tried.
            if (skip or silenced) and not is_as_imported:
                yield replace(way, skip=skip, silenced=silenced)


def _other_working_folders(program: Program) -> Iterator[int]:
    """Yield how far up each folder is that holds data, or holds something that the code names in quotes."""
    folders = program.home.split("/") if program.home else []
    paths = [
        posixpath.normpath(posixpath.join(program.home, key)).split("/")
        for key in (*program.sources, *program.files, *program.unmentioned)
    ]
    quoted = set(re.findall(r"[\"'](?:\.\.?[/\\]+)*(\w+)", "\n".join(program.sources.values())))
    for up in range(1, len(folders) + 1):
        depth = len(folders) - up
        inside = [path[depth:] for path in paths if path[:depth] == folders[:depth]]
        holds_data = any(
            len(path) == 1 and not is_python(path[0]) and not path[0].endswith((".md", ".java"))
            for path in inside
        )
        if holds_data or any(set(re.findall(r"\w+", path[0])[:1]) & quoted for path in inside):
            yield up


def _views(spec: Spec) -> dict[str, dict[str, Form]]:
    if not spec.class_members():
        return {}
    from grader.course.objects import views  # A spec without classes does not pay for it.

    return views(spec)
