"""Tell a student what they handed in, when the work was not found in it."""

import posixpath
from collections.abc import Callable

from grader.display import listed
from grader.submission.bundle import Bundle

_MOST_NAMED = 8
_LIKELY_MISTAKEN = (".java", ".pdf", ".rar", ".7z", ".tar", ".gz", ".doc", ".docx", ".rtf", ".class", ".pyc")


def listed_briefly(names: list[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return listed(names)
    return listed([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"])


def why_not_code(bundle: Bundle, path: str) -> str:
    if reason := bundle.unread.get(path):
        return f"{path} {reason}."
    ending = posixpath.splitext(path)[1].lower()
    if ending in (".class", ".jar"):
        return f"{path} is a compiled file: submit the .java source."
    if ending in (".rar", ".7z", ".tar", ".gz"):
        return f"{path} is a {ending} archive, which cannot be opened: submit a .zip or the file itself."
    return f"{path} is {f'a {ending} file, ' if ending else ''}not a Python file: submit the .py source."


def describe_contents(bundle: Bundle, is_python: Callable[[str], bool], expects_python: bool = True) -> str:
    """List what was handed in, and say what is wrong with any file that cannot be marked."""
    everything = sorted(bundle.handed_in(), key=lambda path: not is_python(path))
    if not everything:
        return "No files were submitted."
    has_code = not expects_python or any(is_python(path) for path in everything)
    odd = [
        path
        for path in everything
        if bundle.unread.get(path) or (not has_code and path.lower().endswith(_LIKELY_MISTAKEN))
    ]
    return " ".join(
        [f"Found: {listed_briefly(everything)}.", *(why_not_code(bundle, path) for path in odd[:3])]
    )
