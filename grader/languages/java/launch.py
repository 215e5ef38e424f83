"""How the compiler's JVM and a student's start."""

from grader import cache
from grader.errors import GraderError
from grader.languages import JAVA_WORKER
from grader.languages.language import Launch
from grader.protocol.requests import Program

_COMPILER_HEAP_BYTES = 256 << 20
_OVERHEAD_BYTES = 700 << 20  # Mostly claimed and never used: the JDK's modules, class space and stacks.


def runner_launch(program: Program) -> Launch:
    return _launch("runner.Session", program.memory)


def compiler_launch() -> Launch:
    return _launch("compiler.Server", _COMPILER_HEAP_BYTES)


def jdk_name() -> str:
    from grader.languages.java.jdk import find_jdk  # It is slow to import.

    try:
        return find_jdk().name
    except GraderError:  # Whatever needs the JDK reports its absence.
        return ""


def _launch(main: str, heap: int) -> Launch:
    # These are slow to import, and templates and handouts need no JDK.
    from grader.languages.java.jdk import find_jdk
    from grader.languages.java.runtime import JVM_FLAGS, PACKAGE, runtime_for

    jdk = find_jdk()
    runtime = runtime_for(jdk, cache.folder())
    flags = [*JVM_FLAGS, f"-Xmx{heap >> 20}m", f"-Xms{min(heap >> 20, 64)}m"]
    flags += [f"-XX:SharedArchiveFile={runtime.archive}"] if runtime.archive else []
    options = {
        "home": str(jdk.home),
        "java": jdk.tool("java"),
        "jar": runtime.jar,
        "flags": flags,
        "main": f"{PACKAGE}.{main}",
    }
    return Launch(JAVA_WORKER, runtime.readable, {}, options, False, _OVERHEAD_BYTES, has_machine=True)
