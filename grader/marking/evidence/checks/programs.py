"""Run a test's command line, with each `python` in it that could run the student's code in a new worker.

The rest of the line may be a few plain tools, such as `cat` and `diff`, and the course's own scripts. Those
run outside the sandbox, as the test does.
"""

import contextlib
import fnmatch
import itertools
import marshal
import os
import random
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from os.path import abspath, basename, exists, join
from typing import NamedTuple

from grader.course.folder import CODE_SUFFIX
from grader.course.suite_layout import SuiteLayout
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.link import Link, Stopped
from grader.marking.evidence.checks.module_import import StudentModules
from grader.marking.evidence.checks.shell import Command
from grader.marking.evidence.checks.student_files import StudentFiles
from grader.marking.evidence.checks.surroundings import ProgramSurroundings, Surroundings

_PYTHON = re.compile(r"(python|py)[\d.]*(\.exe)?", re.IGNORECASE)
_TOOLS = "cat chmod cmp cp cut diff echo grep head ls mkdir mv printf rm tail touch tr true uniq wc".split()  # noqa: SIM905
_SHELL = re.compile(r"(ba|da|z|k)?sh")
# These read the folder in which they start, even if no argument names it.
_READ_THEIR_FOLDER = "black find flake8 make mypy pycodestyle pydocstyle pylint pytest rg ruff".split()  # noqa: SIM905
_RECURSIVE = re.compile(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive")
_RUNS_CODE = re.compile(
    r"(?<![\w.])(exec|eval|__import__)\s*\(|\bos\.(system|popen|exec|spawn)"
    r"|\b(import|from)\s.*\b(runpy|importlib|subprocess|doctest|timeit|pytest|unittest)\b"
)
_OPTIONS_WITH_A_VALUE = ("-W", "-X")
_HARMLESS_OPTIONS = re.compile(r"-[3uBbEsIq]+|-[WX].+")
_TIMED_OUT = 124  # This is the status of the `timeout` command.
_LONGEST_INPUT_SHOWN = 200
_LONGEST_SCRIPT = 1 << 16
_RealPopen, _open = subprocess.Popen, open  # These are bound before they are replaced.


class Unserved(Exception):
    """A command cannot be run here without the risk that the student's code runs outside the sandbox."""


class Setting(NamedTuple):
    folder: str
    given_folder: str  # The test asked for this one, for which `folder` may stand.
    variables: dict[str, str]
    timeout: float | None
    joins_streams: bool


class Finished(NamedTuple):
    status: int
    out: bytes = b""
    err: bytes = b""


class Programs:
    def __init__(
        self,
        student: Link,
        new_link: Callable[[ProgramSurroundings, float | None], Link],
        lending: Lending,
        surroundings: Surroundings,
        files: StudentFiles,
        modules: StudentModules,
        layout: SuiteLayout,
        course_folders: tuple[str, ...],
        seed: str,
    ) -> None:
        self._student, self._new_link, self._lending = student, new_link, lending
        self._surroundings, self._files, self._layout = surroundings, files, layout
        self._course_folders, self._seeds = course_folders, random.Random(seed)
        self._modules = modules
        name = f"({'|'.join(map(re.escape, files.modules))})"
        self._mention = re.compile(rf"\b{name}\b|/autograder\b|{re.escape('*' + CODE_SUFFIX)}")
        self._use = re.compile(
            rf"\b{name}\.py\b|/autograder\b|\*\.py|\bfrom\s+{name}\s+import\b|-m\s+{name}\b"
            rf"|(?m:^|[;:])\s*import\s+([\w. ]+,\s*)*{name}\b|(_module|__import__)\(\s*['\"]{name}['\"]"
        )

    def mentions_student(self, words: list[str], folder: str) -> bool:
        """Say whether a command, or a script that it names, seems to be meant for the student's files."""
        if any(self._mention.search(word) for word in words if word != sys.executable):
            return True
        words = " ".join(words).split()
        for before, word in zip(["sh", *words], words, strict=False):
            path = abspath(join(folder, word))
            is_run = basename(before) in ("sh", "bash") or _PYTHON.fullmatch(basename(before))
            is_in_reach = path.startswith(join(self._files.working, "")) and os.path.isfile(path)
            if is_run and is_in_reach and self._surroundings.has_taken_files:
                return True  # The student's code may have written it.
            is_script = is_run or word.endswith((".sh", CODE_SUFFIX))
            is_other_file = word != sys.executable and os.path.isfile(path) and not self._files.key_at(path)
            if is_script and is_other_file and self._use.search(_script_text(path)):
                return True
        return False

    def reads_working_folder(self, words: list[str], folder: str, has_shell: bool = False) -> bool:
        """Say whether a command may read the student's files without naming them."""
        working = self._files.working
        if words[:1] == ["ls"] and ";" not in words:
            return False  # A placeholder has the right name and size.
        is_beside = self.folder_for(folder) == working
        names = [basename(word) for word in words]
        is_search = "grep" in names and any(map(_RECURSIVE.fullmatch, words))
        is_listed = has_shell and "ls" in names and not {"$", "xargs"}.isdisjoint(names)
        arguments = [word.strip("'\"") for word in words[1:] if word]
        has_target = any(exists(join(folder, word)) for word in arguments if word != sys.executable)
        reads_by_default = is_search or not set(names).isdisjoint(_READ_THEIR_FOLDER)
        if is_beside and (is_listed or (reads_by_default and not has_target)):
            return True
        start = working if is_beside else folder
        if any(abspath(join(start, word)) == working or word in ("$PWD", "pwd") for word in arguments):
            return True
        patterns = [abspath(join(start, word)) for word in words if has_shell and "*" in word]
        paths = list(map(self._files.path_of, self._files.modules))
        return any(fnmatch.filter(paths, pattern) for pattern in patterns)

    def run(self, commands: list[Command], typed: bytes, setting: Setting) -> Finished:
        """Run a line as a shell would, except that the commands of a pipe run one after another."""
        status, out, err, piped = 0, b"", b"", b""
        is_skipped = False
        for command, following in zip(commands, [*commands[1:], None], strict=True):
            if command.joiner != "|":
                is_skipped = command.joiner == ("&&" if status else "||")
            if is_skipped:
                continue
            if command.words[0] == "cd":
                given = join(setting.folder, *command.words[1:2])
                folder = self.folder_for(given)
                status = 0 if os.path.isdir(folder) else 2
                setting = setting if status else setting._replace(folder=folder, given_folder=given)
                continue
            done = self._redirected(command, piped if command.joiner == "|" else typed, setting)
            status, piped, err = done.status, done.out, err + done.err
            if not following or following.joiner != "|":
                out += piped
        return Finished(status, out, err)

    def folder_for(self, given: str) -> str:
        """A program that is started beside the student's file runs in the working folder."""
        main = self._files.path_of(next(iter(self._files.modules)))
        is_beside = self._layout.locate(join(given, basename(main))) == main
        is_made_by_test = exists(given) and abspath(given).startswith(join(self._files.working, ""))
        return self._files.working if is_beside and not is_made_by_test else abspath(given)

    def _redirected(self, command: Command, typed: bytes, setting: Setting) -> Finished:
        paths = {key: self._path(name, setting) for key, name in command.redirections.items() if name}
        if "<" in paths:
            try:
                with _open(paths.pop("<"), "rb") as source:
                    typed = source.read()
            except OSError as error:
                return Finished(2, err=f"sh: {error}\n".encode())
        is_redirected = bool(paths)
        setting = setting._replace(
            variables=setting.variables | command.variables,
            joins_streams="2>&1" in command.redirections or (setting.joins_streams and not is_redirected),
        )
        done = self._simple(command.words, typed, setting)
        for operator, path in paths.items():
            is_for_errors = operator.startswith("2")
            if path.lower().endswith((CODE_SUFFIX, ".sh")):
                raise Unserved("a program's output cannot be saved as code")
            with _open(path, "ab" if operator.endswith(">>") else "wb") as file:
                file.write(done.err if is_for_errors else done.out)
            done = done._replace(err=b"") if is_for_errors else done._replace(out=b"")
        return done

    def _path(self, name: str, setting: Setting) -> str:
        """A relative name may have been meant from the folder that the test gave."""
        path = self._layout.locate(abspath(join(setting.folder, name)))
        as_given = self._layout.locate(abspath(join(setting.given_folder, name)))
        return as_given if not exists(path) and exists(as_given) else path

    def _simple(self, words: list[str], typed: bytes, setting: Setting) -> Finished:
        name = basename(words[0])
        if name == "timeout" and len(words) > 2 and re.fullmatch(r"[\d.]+s?", words[1]):
            try:
                return self._simple(words[2:], typed, setting._replace(timeout=float(words[1].rstrip("s"))))
            except subprocess.TimeoutExpired:
                return Finished(_TIMED_OUT)
        if name == "env" and words[1:]:
            return self._simple(words[1:], typed, setting)
        if words[0] == sys.executable or _PYTHON.fullmatch(name):
            return self._python(words[1:], typed, setting)
        if name.endswith(CODE_SUFFIX):
            return self._python(words, typed, setting)
        if name in _TOOLS and words[0] in (name, f"/bin/{name}", f"/usr/bin/{name}") and os.name != "nt":
            self._files.reveal()
            arguments = [self._argument(word, setting) for word in words[1:]]
            return self._outside(["/bin/sh", "-c", shlex.join([name, *arguments])], typed, setting)
        raise Unserved(f"a test that uses the student's file cannot start {name}")

    def _argument(self, word: str, setting: Setting) -> str:
        path = abspath(join(setting.folder, word))
        located = self._path(word, setting)
        return word if located == path else located

    def _python(self, words: list[str], typed: bytes, setting: Setting) -> Finished:
        words = _without_options(words)
        shown = shlex.join(["python", *(word.replace(join(self._files.working, ""), "") for word in words)])
        match words:
            case ["-m", "py_compile", *names]:
                return self._compiled([self._path(name, setting) for name in names])
            case ["-m", module, *arguments] if key := self._modules.key_of(module):
                return self._inside(key, [key, *arguments], typed, setting, shown)
            case [] | ["-", *_]:
                return self._text_inside(typed, words or [""], b"", setting, shown)
            case ["-c", source, *arguments]:
                return self._text_inside(source, ["-c", *arguments], typed, setting, shown)
            case [script, *arguments] if not script.startswith("-"):
                path = self._path(script, setting)
                if key := self._files.key_at(path):
                    return self._inside(key, [basename(path), *arguments], typed, setting, shown)
                return self._other_script(path, arguments, typed, setting, shown)
        raise Unserved(f"a test that uses the student's file cannot start {shown}")

    def _other_script(
        self, path: str, arguments: list[str], typed: bytes, setting: Setting, shown: str
    ) -> Finished:
        if not exists(path):
            raise Unserved(f"the test starts {basename(path)}, which is not there")
        if not path.startswith(self._course_folders):  # The test may have made it from the student's text.
            with _open(path, "rb") as file:
                return self._text_inside(file.read(), [basename(path), *arguments], typed, setting, shown)
        is_reference, text = path.startswith(self._course_folders[1]), _script_text(path)
        is_given_file = any(map(self._use.search, arguments))
        if is_given_file or (not is_reference and (self._use.search(text) or _RUNS_CODE.search(text))):
            raise Unserved(f"{basename(path)} might run the student's code; list it under files")
        if self.reads_working_folder([path, *arguments], setting.folder):
            self._files.reveal()
        return self._outside([sys.executable, "-B", "-E", path, *arguments], typed, setting)

    def _compiled(self, paths: list[str]) -> Finished:
        for path in paths:
            try:
                with _open(path, "rb") as file:
                    compile(file.read(), basename(path), "exec")
            except (OSError, SyntaxError, ValueError) as error:
                return Finished(1, err=f"{type(error).__name__}: {error}\n".encode(errors="replace"))
        return Finished(0)

    def _text_inside(
        self, source: str | bytes, argv: list[str], typed: bytes, setting: Setting, shown: str
    ) -> Finished:
        self._files.note_use()
        try:
            code = compile(source, "<string>", "exec")
        except (SyntaxError, ValueError) as error:
            return Finished(1, err=f"SyntaxError: {error}\n".encode(errors="replace"))
        return self._inside(marshal.dumps(code), argv, typed, setting, shown)

    def _inside(
        self, code: str | bytes, argv: list[str], typed: bytes, setting: Setting, shown: str
    ) -> Finished:
        self._files.note_use()
        if typed:
            shown += f", with the input {typed.decode(errors='replace')[:_LONGEST_INPUT_SHOWN]!r}"
        self._student.last_call = self._student.last_program = shown
        self._student.crash = None
        surroundings = ProgramSurroundings(self._surroundings, setting.folder, setting.variables)
        link = self._new_link(surroundings, setting.timeout)
        out: list[str] = []
        err: list[str] = []
        link.write_out, link.write_err = out.append, err.append
        surroundings.notice_paths(typed.decode(errors="replace"))
        try:
            link.start(self._seeds.getrandbits(31))
            status = link.ask("run_as_program", link.module, code, tuple(argv), typed, setting.joins_streams)
        except BaseException as error:
            if not (origin := link.origin_of(error)):
                raise
            status, origin = 1, origin._replace(call=shown)
            self._student.crash = origin
            if origin.fault.kind in ("time", "sleep") and setting.timeout is not None:
                late = subprocess.TimeoutExpired(shown, setting.timeout)
                raise self._student.blame(late, origin) from None
            if isinstance(error, Stopped):
                raise self._student.blame(error, origin) from None
        finally:
            link.close()
        return Finished(status if type(status) is int else 1, _encoded(out), _encoded(err))

    def _outside(self, words: list[str], typed: bytes, setting: Setting) -> Finished:
        errors = subprocess.STDOUT if setting.joins_streams else subprocess.PIPE
        with (
            self._surroundings.unpatched(),
            _RealPopen(
                words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=setting.folder,
                env=setting.variables,
            ) as process,
        ):
            out, err = process.communicate(typed)
        return Finished(process.returncode, out, err or b"")


def reads_program_from_input(words: list[str]) -> bool:
    """Say whether a command starts Python or a shell without a program. The word `;` ends a command."""
    for index, word in enumerate(words):
        name = basename(word.strip("'\""))
        if not (word == sys.executable or _PYTHON.fullmatch(name) or _SHELL.fullmatch(name)):
            continue
        if index and words[index - 1] in ("which", "type", "-v", "echo", "grep"):
            continue
        rest = list(itertools.takewhile(lambda word: word not in (";", "<", ">", "2>&1"), words[index + 1 :]))
        rest = _without_options(rest)
        if not rest or rest[0] in ("-", "-i", "/dev/stdin"):
            return True
    return False


def _without_options(words: list[str]) -> list[str]:
    """Return an interpreter's arguments from the first one that says what it is to run."""
    while words and (words[0] in _OPTIONS_WITH_A_VALUE or _HARMLESS_OPTIONS.fullmatch(words[0])):
        words = words[2:] if words[0] in _OPTIONS_WITH_A_VALUE else words[1:]
    return words


def _script_text(path: str) -> str:
    """Return a script without its lines of comment."""
    with contextlib.suppress(OSError, ValueError), _open(path, errors="replace") as file:
        return re.sub(r"(?m)^\s*#.*|\s#\s[^'\"\n]*$", "", file.read(_LONGEST_SCRIPT))
    return ""


def _encoded(texts: list[str]) -> bytes:
    return "".join(texts).encode(errors="backslashreplace")
