"""Tell what the name of a file says, and whether code mentions the file."""

import re
from fnmatch import fnmatchcase

from grader.submission.bundle import Bundle

COPY_MARK = re.compile(r"( ?\(\d+\)|[-_ ]\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[-_ ]+copy)$")
LMS_PREFIX = re.compile(r"^(copy of |.*_\d+_\d+_|.*_attempt_[\d-]{19}_|.*_assignsubmission_file_)")


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def mentions(path: str, name: str) -> bool:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path).lower())
    runs = ("".join(words[start : start + length]) for start in range(len(words)) for length in range(1, 7))
    return letters(name) in runs


def is_mentioned(path: str, code: str) -> bool:
    """Say whether code has the file's name, or a part in quotes from which the name may be put together."""
    name = path.rpartition("/")[2]
    stem, dot, ending = name.rpartition(".")
    parts = (f"{quote}{stem}{quote}" for quote in "'\"") if stem else ()
    if any(spelling in code for spelling in (name, *parts)):
        return True
    # The end of a name may follow a part that is filled in, as in f"{kind}s.txt", "%s.txt" or "*.txt".
    tail = rf"""(?:["'}}*]|%\d*[sd])([\w-]*\.{re.escape(ending)})["']"""
    return bool(dot) and f".{ending}" in code and name.endswith(tuple(re.findall(tail, code)))


def with_first_names(files: dict[str, bytes], code: str) -> dict[str, bytes]:
    """An LMS numbers a file that it has seen before. It gets its name back if the code uses that."""
    restored, words = dict(files), set(re.findall(r"\w+", code))
    for path in sorted(files, key=lambda path: (len(path), path), reverse=True):
        # The latest copy comes first.
        folder, slash, name = path.rpartition("/")
        stem, dot, ending = name.partition(".")
        while name not in code and (shorter := COPY_MARK.sub("", stem)) != stem and not stem.isidentifier():
            stem, first = shorter, f"{shorter}{dot}{ending}"
            if first in code or stem in words:
                restored.setdefault(folder + slash + first, files[path])
                break
    return restored


def find_extra(bundle: Bundle, patterns: list[str], module: str, others: list[str]) -> str | None:
    """Find a file that must be handed in but is not run. One named for another section does not count."""
    matching = [
        p
        for p in bundle.handed_in()
        if any(fnmatchcase(p.lower().rpartition("/")[2], pattern.lower()) for pattern in patterns)
    ]
    own = [path for path in matching if mentions(path, module)]
    unclaimed = [path for path in matching if not any(mentions(path, other) for other in others)]
    return next(iter(own or unclaimed), None)
