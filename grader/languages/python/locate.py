"""Decide which of a student's files is the one for a section, and gather what it needs."""

import posixpath
import re
from collections.abc import Callable, Iterable

from grader.display import listed
from grader.languages.python.files import MAX_SOURCE_BYTES, is_python
from grader.languages.python.gather import gather
from grader.languages.python.notebook import notebook_source, notebooks_run, written_files
from grader.submission.bundle import Bundle
from grader.submission.naming import COPY_MARK, LMS_PREFIX, letters, mentions
from grader.submission.work import NotFound, Work
from grader.text import decode_python, decode_text

_EXACT, _OTHER_CASE, _COPY, _MENTION = range(4)
_MOST_NAMED = 8
_ENDING = re.compile(r"(\.(py|pyw|ipynb|txt|json))+$")
_LIKELY_MISTAKEN = (".java", ".pdf", ".rar", ".7z", ".tar", ".gz", ".doc", ".docx", ".rtf", ".class", ".pyc")


def _closeness(path: str, module: str, others: Iterable[str]) -> int | None:
    name = posixpath.basename(path)
    if name == f"{module}.py":
        return _EXACT
    if name.lower() == f"{module}.py".lower():
        return _OTHER_CASE
    stem = LMS_PREFIX.sub("", _ENDING.sub("", name.lower()))
    taken = set(map(letters, others)) - {letters(module)}
    sections = {each.lower() for each in (module, *others)}
    first = COPY_MARK.sub("", stem)
    if first[-1:].isdigit() and first in sections and re.sub(r"\W", "_", stem) not in sections:
        return _COPY if first == module.lower() else None  # lab1-1 is a copy of lab1, and not lab11.
    while letters(stem) != letters(module):
        if letters(stem) in taken:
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
    text = decode_python(data)
    if _is_notebook(path, text):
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
    code = [path for path in bundle.handed_in() if is_python(path)]
    ranked: dict[str, int] = {}
    for path in code:
        closeness = _closeness(path, module, others)
        if closeness is not None and (closeness < _MENTION or _share_defined(bundle, path, defines()) > 0):
            ranked[path] = closeness
    if not ranked:  # The answer may be a package, to import or to run with -m.
        entries = ("__init__.py", "__main__.py") if defines() else ("__main__.py", "__init__.py")
        packages = ([path for path in code if f"/{path}".endswith(f"/{module}/{each}")] for each in entries)
        ranked = dict.fromkeys(next(filter(None, packages), []), _EXACT)
    unclaimed = []
    if not ranked:  # A file that is named for no section may still plainly be this one.
        unclaimed = [
            path for path in code if all(_closeness(path, other, others) is None for other in others)
        ]
        ranked = {
            path: _MENTION
            for path in unclaimed
            if defines() and _share_defined(bundle, path, defines()) > 0.5
        }
    if not ranked and is_sole and bundle.only and is_python(bundle.only):
        ranked[bundle.only] = _MENTION
    if not ranked:
        mentioning = [path for path in code if _closeness(path, module, others) is not None]
        raise _unreadable(bundle, module, mentioning + unclaimed) or _absence(bundle, module)
    path = _best(bundle, module, ranked)
    if path in bundle.unread:
        raise NotFound(f"{path} {bundle.unread[path]}.", was_attempted=True)
    try:
        text = source_of(path, bundle.files[path])
    except ValueError as error:
        raise NotFound(f"{path} {error}.", was_attempted=True) from None
    # A file named for its student may lie among other students' files.
    if bundle.only and (ranked[path] == _MENTION or LMS_PREFIX.match(path.lower())):
        bundle = Bundle(bundle.name, {path: bundle.files[path]}, folder_name=bundle.folder_name)
    return _work(bundle, module, path, text)


def _work(bundle: Bundle, module: str, path: str, text: str) -> Work:
    files, folder = dict(bundle.files), posixpath.dirname(path)
    if is_notebook := _is_notebook(path, notebook := decode_text(bundle.files[path])):
        written = written_files(notebook)
        files |= {posixpath.join(folder, name): data.encode() for name, data in written.items()}
    work = gather(files, path, text)
    if is_notebook and f"{module}.py" in work.sources and not work.main.endswith(".py"):
        work.main = f"{module}.py"  # The notebook writes the module and then tries it out.
    for name in notebooks_run(notebook) if is_notebook else ():
        if any(posixpath.basename(other) == name for other in bundle.handed_in()):
            work.doubt = f"{path} runs the notebook {name}, which the grader cannot do"
    if bundle.folders:
        work.home = folder
        work.folders = sorted({posixpath.relpath(f"/{each}", f"/{folder}") for each in bundle.folders})
    work.is_notebook, work.folder_name, work.left_out = is_notebook, bundle.folder_name, bundle.left_out()
    return work


def _share_defined(bundle: Bundle, path: str, names: list[str]) -> float:
    if not names:
        return float("test" not in path.lower())
    try:
        text = source_of(path, bundle.files.get(path, b""))
    except ValueError:
        return 0
    defined = set(map(letters, re.findall(r"^(?:def|class) +(\w+)", text, re.MULTILINE)))
    return sum(letters(name) in defined for name in names) / len(names)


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
        advice = f"None was marked; a person must choose, unless you hand in one named {module}.py."
        raise NotFound(f"{message} {advice}", was_attempted=True)
    return rivals[0]


def _content(bundle: Bundle, path: str) -> str:
    try:
        return source_of(path, bundle.files[path]).rstrip()
    except (KeyError, ValueError):
        return path


def _some(paths: list[str]) -> str:
    named, rest = paths[:_MOST_NAMED], paths[_MOST_NAMED:]
    return listed(named + [f"{len(rest)} more"] * bool(rest))


def _unreadable(bundle: Bundle, module: str, paths: list[str]) -> NotFound | None:
    """Any of these files might have proved to be the section's, if it could have been read."""
    for path in paths:
        try:
            source_of(path, bundle.files.get(path, b""))
        except ValueError as error:
            message = f"{module}.py was not found. {path} {error}."
            return NotFound(message, was_attempted=False, needs_person=True)
    return None


def _absence(bundle: Bundle, module: str) -> NotFound:
    everything = bundle.handed_in()
    for path in everything:
        stem, ending = posixpath.splitext(posixpath.basename(path))
        is_in_its_place = letters(COPY_MARK.sub("", LMS_PREFIX.sub("", stem.lower()))) == letters(module)
        if is_in_its_place and not is_python(path) and ending.lower() not in (".mp4", ".ppt", ".pptx"):
            return NotFound(f"{module}.py was not found. {_what_is(bundle, path)}", was_attempted=False)
    return NotFound(f"{module}.py was not found. {contents(bundle)}", was_attempted=False)


def _what_is(bundle: Bundle, path: str) -> str:
    if reason := bundle.unread.get(path):
        return f"{path} {reason}."
    ending = posixpath.splitext(path)[1].lower()
    if ending in (".class", ".jar"):
        return f"{path} is a compiled file: hand in the .java source."
    if ending in (".rar", ".7z", ".tar", ".gz"):
        return f"{path} is a {ending} archive, which cannot be opened: hand in a .zip or the file itself."
    return f"{path} is {f'a {ending} file, ' if ending else ''}not a Python file: hand in the .py source."


def contents(bundle: Bundle, expects_python: bool = True) -> str:
    """What was handed in, and what is wrong with any file that cannot be marked."""
    everything = sorted(bundle.handed_in(), key=lambda path: not is_python(path))
    if not everything:
        return "No files were handed in."
    has_code = not expects_python or any(is_python(path) for path in everything)
    odd = [
        p
        for p in everything
        if bundle.unread.get(p) or (not has_code and p.lower().endswith(_LIKELY_MISTAKEN))
    ]
    return " ".join([f"Found: {_some(everything)}.", *(_what_is(bundle, path) for path in odd[:3])])
