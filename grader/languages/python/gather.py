"""Collect what lies around a main file."""

import posixpath
import re
import sys

from grader.languages.python.files import is_python
from grader.submission.naming import COPY_MARK, is_mentioned, with_first_names
from grader.submission.work import Work
from grader.text import decode_python

_IMPORTS_BY_TEXT = re.compile(r"import_module|__import__|iter_modules|spec_from_file_location|run_path")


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
