"""Decide which of a student's files is the one for a section, and gather what it needs."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterable

from grader.course.course import Course
from grader.course.kinds import WholeProgram
from grader.languages.contents import describe_contents, listed_briefly, why_not_code
from grader.languages.python.files import MAX_SOURCE_BYTES, is_python
from grader.names import spellings
from grader.submission.bundle import Bundle
from grader.submission.naming import COPY_MARK, LMS_PREFIX, is_mentioned, letters, mentions, with_first_names
from grader.submission.work import NotFound, Work
from grader.text import decode_python, decode_text

_EXACT, _OTHER_CASE, _COPY, _MENTION = range(4)
_IMPORTS_BY_TEXT = re.compile(r"import_module|__import__|iter_modules|spec_from_file_location|run_path")
_ENDING = re.compile(r"(\.(py|pyw|ipynb|txt|json))+$")


def _closeness(path: str, module: str, others: Iterable[str]) -> int | None:
    name = posixpath.basename(path)
    if name == f"{module}.py":
        return _EXACT
    if name.lower() == f"{module}.py".lower():
        return _OTHER_CASE
    stem = LMS_PREFIX.sub("", _ENDING.sub("", name.lower()))
    taken = set(map(letters, others)) - {letters(module)}
    sections = {section.lower() for section in (module, *others)}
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
    """Return the code in a file. Raise `ValueError`, with the reason, if it holds no Python."""
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf", b"Rar!", b"\xd0\xcf\x11\xe0")):
        raise ValueError("is not plain text, but a document or archive under another name")
    text = decode_python(data)
    if _is_notebook(path, text):
        from grader.languages.python.notebook import notebook_source  # A .py file does not pay for it.

        text = notebook_source(text)
    if len(text) > MAX_SOURCE_BYTES:
        raise ValueError(f"holds more code than the limit of {MAX_SOURCE_BYTES >> 20} MB")
    return text


def definition_line(source: str, names: list[str]) -> int:
    spelt = "|".join(spelling for name in names for spelling in spellings(name))
    found = re.search(rf"^(def |class )?({spelt})\b", source, re.MULTILINE) if names else None
    return source.count("\n", 0, found.start()) if found else 0


def locate(bundle: Bundle, course: Course, spec_id: str, is_sole: bool) -> Work:
    def defines() -> list[str]:
        problems = course.spec(spec_id).problems.values()
        return [signature.name for problem in problems for signature in problem.signatures()]

    def is_program() -> bool:
        return any(
            isinstance(problem.subject, WholeProgram) for problem in course.spec(spec_id).problems.values()
        )

    return locate_module(bundle, spec_id, course.spec_ids, defines, is_sole, is_program)


def locate_module(
    bundle: Bundle,
    module: str,
    others: list[str],
    defines: Callable[[], list[str]],
    is_sole: bool,
    is_program: Callable[[], bool] = lambda: False,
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
        packages = ([path for path in code if f"/{path}".endswith(f"/{module}/{entry}")] for entry in entries)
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
    is_unlikely = False
    if not ranked and is_sole and bundle.only and is_python(bundle.only):
        ranked[bundle.only] = _MENTION
        is_unlikely = not (_share_defined(bundle, bundle.only, defines()) if defines() else unclaimed)
    if not ranked and is_sole and len(code) == 1 and is_program():
        # A script defines no names by which it could be known, but it is the only one.
        ranked = {path: _MENTION for path in unclaimed if _share_defined(bundle, path, []) > 0}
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
    work = _work(bundle, module, path, text)
    work.in_place_of = f"{module}.py" if is_unlikely else ""
    return work


def _work(bundle: Bundle, module: str, path: str, text: str) -> Work:
    files, folder = dict(bundle.files), posixpath.dirname(path)
    other_notebooks: list[str] = []
    as_written: dict[str, str] = {}
    if is_notebook := _is_notebook(path, notebook := decode_text(bundle.files[path])):
        from grader.languages.python.notebook import notebook_as_written, notebooks_run, written_files

        written, other_notebooks = written_files(notebook), notebooks_run(notebook)
        files |= {posixpath.join(folder, name): data.encode() for name, data in written.items()}
        as_written[posixpath.basename(path)] = notebook_as_written(notebook)
    work = gather(files, path, text)
    work.as_written = as_written
    if is_notebook and f"{module}.py" in work.sources and not work.main.endswith(".py"):
        work.main = f"{module}.py"  # The notebook writes the module and then tries it out.
    for name in other_notebooks:
        if any(posixpath.basename(other) == name for other in bundle.handed_in()):
            work.doubt = f"{path} runs the notebook {name}, which the grader cannot do"
    if bundle.folders:
        work.home = folder
        work.folders = sorted({posixpath.relpath(f"/{empty}", f"/{folder}") for empty in bundle.folders})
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
        message = f"There are several different files that could be {module}.py: {listed_briefly(rivals)}."
        advice = f"None was marked; a person must choose, unless you submit one named {module}.py."
        raise NotFound(f"{message} {advice}", was_attempted=True)
    return rivals[0]


def _content(bundle: Bundle, path: str) -> str:
    try:
        return source_of(path, bundle.files[path]).rstrip()
    except (KeyError, ValueError):
        return path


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
            return NotFound(f"{module}.py was not found. {why_not_code(bundle, path)}", was_attempted=False)
    return NotFound(f"{module}.py was not found. {describe_contents(bundle, is_python)}", was_attempted=False)


def gather(files: dict[str, bytes], path: str, text: str) -> Work:
    folder, main = posixpath.split(path)
    others = {
        posixpath.relpath(f"/{name}", f"/{folder}"): data for name, data in files.items() if name != path
    }
    if any(COPY_MARK.search(name.rpartition("/")[2].partition(".")[0]) for name in others):
        helpers = (decode_python(data) for name, data in others.items() if name.endswith(".py"))
        others = with_first_names(others, "\n".join([text, *helpers]))
    for archive in [name for name in others if name.lower().endswith(".zip")]:
        # The code names it, so it is wanted whole and not as a folder.
        others = {name: data for name, data in others.items() if not name.startswith(f"{archive}/")}
        if f"/{posixpath.basename(archive)}/" in f"/{path}":
            others.pop(archive, None)
    work = Work("python", path, main, {main: text}, {}, home=folder if others else "")
    unsearched = [text]
    while unsearched and others:
        code = unsearched.pop()
        words = set(re.findall(r"\w+", code))
        for name in list(others):
            if name.endswith(".py") and _may_import(code, words, name):
                work.sources[name] = decode_python(others.pop(name))
                unsearched.append(work.sources[name])
            elif not is_python(name) and is_mentioned(name, code):
                work.data[name] = others.pop(name)
    # A stray random.py that nothing asks for could only break the standard library.
    work.unmentioned = {
        name: data
        for name, data in others.items()
        if not name.endswith((".ipynb", ".pyw"))
        and not (name.endswith(".py") and name[:-3] in sys.stdlib_module_names)
    }
    return work


def _may_import(code: str, words: set[str], name: str) -> bool:
    folder, stem = posixpath.split(name.removesuffix(".py"))
    if stem == "__init__":
        is_above = not folder.strip("./")
        return "import" in words if is_above else posixpath.basename(folder) in words
    return stem in words or (name[:-3] not in sys.stdlib_module_names and bool(_IMPORTS_BY_TEXT.search(code)))
