"""Which files are Java."""

SUFFIX = ".java"
MAX_SOURCE_BYTES = 1 << 20
MOST_MAINS = 10  # Each is tried in turn. Among more, a person must choose.
_MOST_BESIDE = 200


def is_java(path: str) -> bool:
    return path.lower().endswith((SUFFIX, ".java.txt"))


def size_limit(path: str) -> int:
    return MAX_SOURCE_BYTES if is_java(path) else 0


def wanted_beside(path: str, code: str, beside: list[str]) -> set[str]:
    """A class sees the others in its folder without an import."""
    return set(sorted(filter(is_java, beside))[:_MOST_BESIDE])
