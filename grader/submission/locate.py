"""Decide which of a student's files is the one for a section, and gather what it needs."""

import posixpath
import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from grader.display import listed
from grader.submission.bundle import MAX_SOURCE_BYTES, Bundle, is_code
from grader.submission.work import COPY_MARK, Work, gather
from grader.text import decode_text

_EXACT, _OTHER_CASE, _COPY, _MENTION = range(4)
_ENDING = re.compile(r"(\.(py|pyw|ipynb|txt|json))+$")
_LMS_PREFIX = re.compile(r"^(copy of |.*_\d+_\d+_|.*_attempt_[\d-]{19}_|.*_assignsubmission_file_)")
_LIKELY_MISTAKEN = (".java", ".pdf", ".rar", ".7z", ".tar", ".gz", ".doc", ".docx", ".rtf", ".class", ".pyc")


class NotFound(Exception):
    """The message says what was wanted and what is there."""

    def __init__(self, message: str, was_attempted: bool) -> None:
        super().__init__(message)
        self.was_attempted = was_attempted


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def mentions(path: str, name: str) -> bool:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path).lower())
    runs = ("".join(words[start : start + length]) for start in range(len(words)) for length in range(1, 7))
    return _letters(name) in runs


def _closeness(path: str, module: str, others: Iterable[str]) -> int | None:
    name = posixpath.basename(path)
    if name == f"{module}.py":
        return _EXACT
    if name.lower() == f"{module}.py".lower():
        return _OTHER_CASE
    stem = _LMS_PREFIX.sub("", _ENDING.sub("", name.lower()))
    taken = set(map(_letters, others)) - {_letters(module)}
    while _letters(stem) != _letters(module):
        if _letters(stem) in taken:
            return None
        if (shorter := _ENDING.sub("", COPY_MARK.sub("", stem))) == stem:
            return _MENTION if mentions(name, module) else None
        stem = shorter
    return _COPY


def _is_notebook(path: str, text: str) -> bool:
    return ".ipynb" in path.lower() or re.match(r'\s*\{\s*"(cells|nbformat|metadata)"', text) is not None


def source_of(path: str, data: bytes) -> str:
    """Raises ValueError, with a reason, for a file that holds no Python."""
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf", b"Rar!", b"\xd0\xcf\x11\xe0")):
        raise ValueError("is not plain text, but a document or archive under another name")
    text = decode_text(data)
    if _is_notebook(path, text):
        from grader.submission.notebook import notebook_source

        text = notebook_source(text)
    if len(text) > MAX_SOURCE_BYTES:
        raise ValueError(f"holds more code than the limit of {MAX_SOURCE_BYTES >> 20} MB")
    return text


def locate(
    bundle: Bundle, module: str, others: list[str], defines: Callable[[], list[str]], is_sole: bool
) -> Work:
    """`defines` gives the names that the file should hold. `is_sole` if no other spec is being marked."""
    if bundle.refusal:
        raise NotFound(f"The submission was refused, as {bundle.refusal}.", was_attempted=False)
    code = [path for path in bundle.handed_in() if is_code(path)]
    ranked: dict[str, int] = {}
    for path in code:
        closeness = _closeness(path, module, others)
        if closeness is not None and (closeness < _MENTION or _share_defined(bundle, path, defines()) > 0):
            ranked[path] = closeness
    if not ranked:  # The answer may be a package, to import or to run with -m.
        entries = ("__init__.py", "__main__.py") if defines() else ("__main__.py", "__init__.py")
        packages = ([path for path in code if f"/{path}".endswith(f"/{module}/{each}")] for each in entries)
        ranked = dict.fromkeys(next(filter(None, packages), []), _EXACT)
    if not ranked:  # A file that is named for no section may still plainly be this one.
        unclaimed = [
            path for path in code if all(_closeness(path, other, others) is None for other in others)
        ]
        ranked = {
            path: _MENTION
            for path in unclaimed
            if defines() and _share_defined(bundle, path, defines()) > 0.5
        }
    if not ranked and is_sole and bundle.only and is_code(bundle.only):
        ranked[bundle.only] = _MENTION
    if not ranked:
        raise _absence(bundle, module)
    path = _best(bundle, module, ranked)
    if path in bundle.unread:
        raise NotFound(f"{path} {bundle.unread[path]}.", was_attempted=True)
    try:
        text = source_of(path, bundle.files[path])
    except ValueError as error:
        raise NotFound(f"{path} {error}.", was_attempted=True) from None
    # A file named for its student may lie among other students' files.
    is_alone = bundle.only is not None and (ranked[path] == _MENTION or _LMS_PREFIX.match(path.lower()))
    files = {} if is_alone else dict(bundle.files)
    if is_notebook := _is_notebook(path, notebook := decode_text(bundle.files[path])):
        from grader.submission.notebook import written_files

        folder = posixpath.dirname(path)
        files |= {
            posixpath.join(folder, name): data.encode() for name, data in written_files(notebook).items()
        }
    work = gather(files, path, text)
    if is_notebook and f"{module}.py" in work.sources and not work.main.endswith(".py"):
        # The notebook writes the module and then tries it out.
        work.main = f"{module}.py"
    if bundle.folders and not is_alone:
        work.home = posixpath.dirname(path)
        work.folders = sorted({posixpath.relpath(f"/{each}", f"/{work.home}") for each in bundle.folders})
    work.is_notebook, work.folder_name = is_notebook, bundle.folder_name
    work.left_out = {} if is_alone else bundle.left_out()
    return work


def _share_defined(bundle: Bundle, path: str, names: list[str]) -> float:
    if not names:
        return float("test" not in path.lower())
    try:
        text = source_of(path, bundle.files.get(path, b""))
    except ValueError:
        return 0
    defined = set(map(_letters, re.findall(r"^(?:def|class) +(\w+)", text, re.MULTILINE)))
    return sum(_letters(name) in defined for name in names) / len(names)


def _best(bundle: Bundle, module: str, ranked: dict[str, int]) -> str:
    def rank(path: str) -> tuple[int, int, int]:
        if ranked[path] > _OTHER_CASE:
            return (_COPY, 0, 0)
        return (ranked[path], path.lower().count(".zip/"), path.count("/"))

    best = min(map(rank, ranked))
    rivals = sorted(
        (path for path in ranked if rank(path) == best), key=lambda path: (ranked[path], len(path))
    )
    if len({_content(bundle, path) for path in rivals}) > 1:
        message = f"There are several different files that could be {module}.py: {_some(rivals)}."
        raise NotFound(f"{message} None was marked; hand in one, named {module}.py.", was_attempted=True)
    return rivals[0]


def _content(bundle: Bundle, path: str) -> str:
    try:
        return source_of(path, bundle.files[path]).rstrip()
    except (KeyError, ValueError):
        return path


def _some(paths: list[str], most: int = 8) -> str:
    return listed(paths[:most] + ([f"{len(paths) - most} more"] if len(paths) > most else []))


def _absence(bundle: Bundle, module: str) -> NotFound:
    everything = bundle.handed_in()
    for path in everything:
        stem, ending = posixpath.splitext(posixpath.basename(path))
        is_in_its_place = _letters(COPY_MARK.sub("", _LMS_PREFIX.sub("", stem.lower()))) == _letters(module)
        if is_in_its_place and not is_code(path) and ending.lower() not in (".mp4", ".ppt", ".pptx"):
            return NotFound(f"{module}.py was not found. {_what_is(bundle, path)}", was_attempted=False)
    return NotFound(f"{module}.py was not found. {contents(bundle)}", was_attempted=False)


def _what_is(bundle: Bundle, path: str) -> str:
    if reason := bundle.unread.get(path):
        return f"{path} {reason}."
    ending = posixpath.splitext(path)[1].lower()
    if ending in (".rar", ".7z", ".tar", ".gz"):
        return f"{path} is a {ending} archive, which cannot be opened: hand in a .zip or the file itself."
    return f"{path} is {f'a {ending} file, ' if ending else ''}not a Python file: hand in the .py source."


def contents(bundle: Bundle) -> str:
    """What was handed in, and what is wrong with any file that cannot be marked."""
    everything = sorted(bundle.handed_in(), key=lambda path: not is_code(path))
    if not everything:
        return "No files were handed in."
    has_code = any(is_code(path) for path in everything)
    odd = [
        p
        for p in everything
        if bundle.unread.get(p) or (not has_code and p.lower().endswith(_LIKELY_MISTAKEN))
    ]
    return " ".join([f"Found: {_some(everything)}.", *(_what_is(bundle, path) for path in odd[:3])])


def find_extra(bundle: Bundle, patterns: list[str], module: str, others: list[str]) -> str | None:
    """A file that must be handed in but is not run. One named for another section does not count."""
    matching = [
        p
        for p in bundle.handed_in()
        if any(fnmatchcase(p.lower().rpartition("/")[2], each.lower()) for each in patterns)
    ]
    own = [path for path in matching if mentions(path, module)]
    unclaimed = [path for path in matching if not any(mentions(path, other) for other in others)]
    return next(iter(own or unclaimed), None)
