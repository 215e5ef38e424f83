"""Turn a fresh process into a confined worker, with whichever protections this system has."""

from __future__ import annotations

import contextlib
import os
import struct
import sys
from importlib.machinery import PathFinder

from grader.sandbox.parent import die_with_parent
from grader.worker.channel import Channel
from grader.worker.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

if sys.platform == "linux":
    from grader.sandbox import landlock, seccomp
    from grader.sandbox.landlock import libc
if sys.platform != "win32":
    import resource

MAX_FILE_BYTES = 16 << 20
_MAX_OPEN_FILES = 64
_NOBODY = 65534
_PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 4, 38
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1
_SYSTEM_DATA = ("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/dev/urandom")


class Confinement:
    """What is slow to prepare is prepared once, in the fork server."""

    def __init__(self, without: list[str]) -> None:
        self._rulesets: dict[str, tuple[object, landlock.Ruleset]] = {}
        self._filter = None
        self._has_landlock = False
        if sys.platform == "linux":
            self._has_landlock = "landlock" not in without and landlock.version() > 0
            with contextlib.suppress(OSError):
                self._filter = None if "seccomp" in without else seccomp.Filter()
            self._libraries = _library_folders()

    def prepare(self, job: dict[str, Any]) -> None:
        scratch, wanted = job["scratch"], (job["readable"], job["hidden"])
        if not self._has_landlock or self._rulesets.get(scratch, [None])[0] == wanted:
            return
        if scratch in self._rulesets:
            self._rulesets.pop(scratch)[1].close()
        readable = [*sys.path, *self._libraries, *_SYSTEM_DATA, *job["readable"]]
        sites = [os.path.join(top, name) for top in sys.path for name in ("site-packages", "dist-packages")]
        hidden = [path for path in (*sites, *job["hidden"]) if os.path.exists(path)]
        self._rulesets[scratch] = wanted, landlock.Ruleset(readable, [scratch, os.devnull], hidden)

    def become_worker(self, job: dict[str, Any], incoming: int, outgoing: int, parent: int) -> None:
        channel = Channel(incoming, outgoing)
        try:
            os.chdir(job["scratch"])
            _import_packages(job)
            isolation = self._restrict_files(job)
            if sys.platform != "win32":
                _close_all_but(incoming, outgoing)
            session = Session(channel)
            if isolation == ["user"]:
                _become_nobody(job)
            isolation += self._restrict_process(job, parent)
        except Exception as error:
            channel.send({"kind": "refused", "name": f"{type(error).__name__}: {error}"})
            return
        channel.send({"kind": "ready", "isolation": isolation})
        session.serve(job["scratch"], job["packages"])

    def _restrict_files(self, job: dict[str, Any]) -> list[str]:
        if sys.platform != "linux":
            return []
        libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self._has_landlock:
            self._rulesets[job["scratch"]][1].enter()
            return ["landlock"]
        return ["user"] if os.geteuid() == 0 and _can_give_away(job["scratch"]) else []

    def _restrict_process(self, job: dict[str, Any], parent: int) -> list[str]:
        limits = _set_limits(job["memory"])
        if sys.platform != "linux":
            return limits
        # Root keeps only the right to pass file modes, as Python may be installed in someone's home.
        kept = _CAP_DAC_OVERRIDE if os.geteuid() == 0 else 0
        libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", kept, kept, 0, 0, 0, 0))
        libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
        die_with_parent(parent)
        return ["seccomp", *limits] if self._filter and self._filter.enter(libc) else limits


def _library_folders() -> list[str]:
    """Where the C libraries of extension modules are found."""
    folders = {os.path.join(sys.base_prefix, "lib")} if sys.base_prefix != "/usr" else set()
    with contextlib.suppress(OSError), open("/proc/self/maps") as maps:
        folders |= {os.path.dirname(line.split(None, 5)[5]) for line in maps if "/libc.so" in line}
    return sorted(folders)


def _import_packages(job: dict[str, Any]) -> None:
    """Before the limits, so that a large package's start is not charged to the student."""

    class Finder:
        @staticmethod
        def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
            folder = job["packages"].get(name)
            return PathFinder.find_spec(name, [folder]) if folder else None

    if job["packages"]:
        sys.meta_path.append(Finder)
        for name in job["preload"]:
            __import__(name)
        for name in job["packages"]:
            Finder.find_spec(name)  # Lists each folder while that is still allowed.
    if sys.platform == "linux":
        with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as sizes:
            job["memory"] += int(sizes.read().split()[0]) * resource.getpagesize()
    os.environ.clear()


def _close_all_but(first: int, second: int) -> None:
    low, high = sorted((first, second))
    for start, end in ((3, low), (low + 1, high), (high + 1, 4096)):
        if start < end:
            os.closerange(start, end)


def _set_limits(memory: int) -> list[str]:
    if sys.platform == "win32":
        return []
    applied = []
    for kind, limit in (
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError, OSError):  # macOS refuses a memory limit.
            resource.setrlimit(kind, (limit, limit))
            applied = ["rlimits"]
    return applied


def _can_give_away(scratch: str) -> bool:
    try:
        os.chown(scratch, _NOBODY, _NOBODY)
    except OSError:  # A container that maps only root.
        return False
    return True


def _become_nobody(job: dict[str, Any]) -> None:
    """Python or the scratch folder may lie where only root can go, so they are reached by descriptor."""
    folders = [
        path for path in (*sys.path, job["scratch"], *set(job["packages"].values())) if os.path.isdir(path)
    ]
    opened = {path: os.open(path, os.O_RDONLY) for path in folders}
    os.setgroups([])
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)
    moved = {path: f"/proc/self/fd/{fd}" for path, fd in opened.items() if not os.access(path, os.X_OK)}

    def reachable(path: str) -> str:
        folder = max((each for each in moved if path.startswith(each)), key=len, default=None)
        return moved[folder] + path[len(folder) :] if folder else path

    sys.path[:] = map(reachable, sys.path)
    job["scratch"] = reachable(job["scratch"])
    job["packages"] = {name: reachable(folder) for name, folder in job["packages"].items()}
    for module in list(sys.modules.values()):
        if isinstance(search_path := vars(module).get("__path__"), list):
            search_path[:] = map(reachable, search_path)
