"""Recognise and name Java's files."""

SUFFIX = ".java"
MAX_SOURCE_BYTES = 1 << 20
MOST_MAINS = 10  # Each is tried in turn. Among more, a person must choose.
_MOST_BESIDE = 200
HOW_TO_GET_JUNIT = (
    "Put the jars in specs/lib/, and write libraries: [lib] under java in the spec. From Maven Central, "
    "junit-platform-console-standalone holds JUnit 4 and 5 and Hamcrest, and assertj-core holds AssertJ. "
    "On Debian or Ubuntu, run apt install junit5 junit4 libassertj-core-java, and link to these jars in "
    "/usr/share/java: junit-jupiter-engine, junit-jupiter-params, junit-platform-launcher, junit4 and "
    "assertj-core"
)


def is_java(path: str) -> bool:
    return path.lower().endswith((SUFFIX, ".java.txt"))


def size_limit(path: str) -> int:
    return MAX_SOURCE_BYTES if is_java(path) else 0


def wanted_beside(path: str, code: str, beside: list[str]) -> set[str]:
    """A class sees the others in its folder without an import."""
    return set(sorted(filter(is_java, beside))[:_MOST_BESIDE])
