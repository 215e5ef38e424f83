"""The ways to load a file once it has failed as written, from the most faithful to the most forgiving."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from grader.languages.registry import is_code
from grader.protocol.requests import Loading, Program
from grader.sandbox.runner import Runner


def second_chances(as_written: Runner, lenient: bool) -> Iterator[Runner]:
    """Lazily: whether one is worth making can depend on how those before it went."""
    own = as_written.language.other_loadings(as_written.program, as_written.top_level())
    if own is not None:
        yield from map(as_written.loaded, own)
        return
    runners = [as_written, *map(as_written.loaded, _ways_to_start(as_written)[1:])]
    yield from runners[1:]
    for runner in runners:
        way, findings = runner.program.loading, runner.findings
        if lenient and (findings.load_fault or findings.has_met_unloadable_code):
            yield as_written.loaded(replace(way, mends=True))
        yield from map(as_written.loaded, _without_try_outs(as_written, replace(way, mends=lenient)))


def _ways_to_start(runner: Runner) -> list[Loading]:
    program, top_level = runner.program, runner.top_level()
    ways = [Loading(), *(Loading(folders_up=up) for up in _other_working_folders(program))]
    if top_level.has_guarded_setup:
        ways += [replace(way, as_script=True) for way in ways]
    if top_level.shadows:
        ways += [replace(way, without=tuple(top_level.shadows)) for way in ways]
    return ways


def _without_try_outs(runner: Runner, way: Loading) -> Iterator[Loading]:
    program, top_level = runner.program, runner.top_level()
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
    """Those above the main file that hold data, or something that the code names in quotes."""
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
            len(path) == 1 and not is_code(path[0]) and not path[0].endswith(".md") for path in inside
        )
        if holds_data or any(set(re.findall(r"\w+", path[0])[:1]) & quoted for path in inside):
            yield up
