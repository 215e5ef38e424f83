"""One section's file, with all that lies around it."""

import posixpath
import re
import sys

from msgspec import Struct

from grader.submission.bundle import is_code, is_mentioned
from grader.text import decode_text

COPY_MARK = re.compile(r"( ?\(\d+\)|[-_ ]\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[-_ ]+copy)$")
_IMPORTS_BY_TEXT = re.compile(r"import_module|__import__|iter_modules|spec_from_file_location|run_path")


class Work(Struct):
    """Files are keyed by their paths from the main file's folder, which may begin with `../`."""

    file: str  # The main file, from the top of the submission.
    main: str
    sources: dict[str, str]  # It and the modules that it may import.
    data: dict[str, bytes]  # Other files that those mention.
    unmentioned: dict[str, bytes] = {}
    folders: list[str] = []  # Some that may hold no file.
    home: str = ""  # The main file's folder, from the top of the submission.
    folder_name: str = ""
    is_notebook: bool = False
    left_out: dict[str, str] = {}  # Each with the reason.


def gather(files: dict[str, bytes], path: str, text: str) -> Work:
    folder, main = posixpath.split(path)
    others = {
        posixpath.relpath(f"/{name}", f"/{folder}"): data for name, data in files.items() if name != path
    }
    _undo_renaming(others)
    for archive in [name for name in others if name.lower().endswith(".zip")]:
        # The code names it, so it is wanted whole and not as a folder.
        others = {name: data for name, data in others.items() if not name.startswith(f"{archive}/")}
        if f"/{posixpath.basename(archive)}/" in f"/{path}":
            others.pop(archive, None)
    work = Work(path, main, {main: text}, {}, home=folder if others else "")
    unsearched = [text]
    while unsearched and others:
        code = unsearched.pop()
        words = set(re.findall(r"\w+", code))
        for name in list(others):
            if name.endswith(".py") and _may_import(code, words, name):
                work.sources[name] = decode_text(others.pop(name))
                unsearched.append(work.sources[name])
            elif not is_code(name) and is_mentioned(name, code):
                work.data[name] = others.pop(name)
    # A stray random.py that nothing asks for could only break the standard library.
    work.unmentioned = {
        name: data
        for name, data in others.items()
        if not name.endswith((".ipynb", ".pyw"))
        and not (name.endswith(".py") and name[:-3] in sys.stdlib_module_names)
    }
    return work


def _undo_renaming(files: dict[str, bytes]) -> None:
    """An LMS or a browser renames a helper as it does the main file. The highest number is the latest."""
    for name in sorted(files, key=lambda name: (len(name), name), reverse=True):
        stem = name.removesuffix(".py")
        plain = COPY_MARK.sub("", stem) + ".py"
        if name.endswith(".py") and plain not in files and not posixpath.basename(stem).isidentifier():
            files[plain] = files[name]


def _may_import(code: str, words: set[str], name: str) -> bool:
    folder, stem = posixpath.split(name.removesuffix(".py"))
    if stem == "__init__":
        is_above = not folder.strip("./")
        return "import" in words if is_above else posixpath.basename(folder) in words
    return stem in words or (name[:-3] not in sys.stdlib_module_names and bool(_IMPORTS_BY_TEXT.search(code)))
