"""Take the place of `subprocess.Popen` and `os.system`, and refuse the other ways of starting a process.

A command that has nothing to do with the student runs as usual, until their files are exposed. Any other
goes to `programs.py`.
"""

import contextlib
import io
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from grader.marking.evidence.checks import audit, shell
from grader.marking.evidence.checks.lending import Lending
from grader.marking.evidence.checks.programs import (
    Finished,
    Programs,
    Setting,
    Unserved,
    reads_program_from_input,
)
from grader.marking.evidence.checks.student_files import StudentFiles
from grader.marking.evidence.checks.surroundings import Surroundings
from grader.protocol.crossing.paths import replace_function

_STARTS = frozenset(
    ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile")
)
_SHELLS = ("sh", "bash", "/bin/sh", "/bin/bash")
_POSITIONAL = ("bufsize", "executable", "stdin", "stdout", "stderr")
_ONLY_BY_SUBPROCESS = (
    "a test that uses the student's file can start a program only by subprocess or os.system"
)
_NO_CONVERSATION = "a test must give a program all of its input before it reads the output"
_STARTED_EARLIER = "a program that still takes input was started before the student's file was used"
Run = Callable[[bytes, float | None], Finished]  # It takes the input and a timeout.


class Processes:
    def __init__(
        self, programs: Programs, files: StudentFiles, lending: Lending, surroundings: Surroundings
    ) -> None:
        self._programs, self._files = programs, files
        self._lending, self._surroundings = lending, surroundings
        self._real: list[subprocess.Popen[Any]] = []  # The test started these outside the sandbox.

    def install(self) -> None:
        """Guard this process for the rest of its life."""
        start, real, surroundings = self._start, self._real, self._surroundings
        self._files.on_first_use = self._close_inputs

        class Popen(subprocess.Popen):  # type: ignore[type-arg]
            def __new__(cls, args: Any, *rest: Any, **options: Any) -> Any:
                if served := start(args, dict(zip(_POSITIONAL, rest, strict=False)) | options):
                    return served
                process = super().__new__(cls)
                if not surroundings.is_unpatched:
                    real.append(process)
                return process

        subprocess.Popen = Popen  # type: ignore[misc]
        replace_function("os", "system", self._system)
        if "_posixsubprocess" in sys.modules:  # `multiprocessing` calls this, which raises no audit event.
            replace_function("_posixsubprocess", "fork_exec", self._fork_exec)
        audit.listen(_STARTS, self._audit)

    def _close_inputs(self) -> None:
        """A program that is already running outside the sandbox might run the text that it is fed."""
        pipes = [getattr(process, "stdin", None) for process in self._real if _is_running(process)]
        open_pipes = [pipe for pipe in pipes if pipe and not pipe.closed]
        for pipe in open_pipes:
            with contextlib.suppress(OSError):
                pipe.close()
        if open_pipes:
            self._lending.refuse(_STARTED_EARLIER)

    def _start(self, args: Any, options: dict[str, Any]) -> "Process | None":
        """Return None for a command that is to run as usual."""
        if self._surroundings.is_unpatched:
            return None
        is_one = isinstance(args, (str, bytes, os.PathLike))
        words = list(map(os.fsdecode, [args] if is_one else args))
        given = os.path.abspath(options.get("cwd") or os.curdir)
        line = words[0] if options.get("shell") or (is_one and os.name == "nt") else ""
        if len(words) == 3 and words[0] in _SHELLS and words[1] == "-c":
            line = words[2]
        programs, parts = self._programs, shell.rough_words(line) if line else words
        takes_program = (options.get("stdin") is not None or bool(line)) and reads_program_from_input(parts)
        if not (
            self._files.is_exposed
            or takes_program
            or programs.mentions_student(words, given)
            or programs.reads_working_folder(parts, given, bool(line))
        ):
            return None
        try:
            commands = shell.parse(line) if line else [shell.Command(";", words, {}, {})]
        except ValueError:
            self._lending.refuse(f"this needs a real shell, which cannot run the student's file: {line}")
        variables = dict(os.environ if options.get("env") is None else options["env"])
        joins_streams = options.get("stderr") == subprocess.STDOUT

        def run(typed: bytes, timeout: float | None) -> Finished:
            setting = Setting(self._programs.folder_for(given), given, variables, timeout, joins_streams)
            try:
                return self._programs.run(commands, typed, setting)
            except Unserved as reason:
                self._lending.refuse(str(reason))

        return Process(args, options, run, partial(self._lending.refuse, _NO_CONVERSATION))

    def _system(self, original: Callable[[Any], int], command: Any) -> int:
        if not (process := self._start(command, {"shell": True})):
            return original(command)
        return process.wait() if os.name == "nt" else process.wait() << 8

    def _fork_exec(self, original: Callable[..., int], *args: Any) -> int:
        self._audit("os.exec", args)
        return original(*args)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if self._surroundings.is_unpatched:
            return
        if self._files.is_exposed or self._programs.mentions_student([str(args[1:2] or args)], os.curdir):
            self._lending.refuse(_ONLY_BY_SUBPROCESS)


class Process:
    """This acts as a `Popen`. The program runs from start to end when the test first needs a result."""

    pid = 2**31 - 1  # No process has this.

    def __init__(self, args: Any, options: dict[str, Any], run: Run, refuse: Callable[[], NoReturn]) -> None:
        self.args, self._options, self._run, self._refuse = args, options, run, refuse
        self.returncode: int | None = None
        self._is_text = any(map(options.get, ("text", "universal_newlines", "encoding", "errors")))
        self._typed = bytearray()
        self._written = {"stdout": io.BytesIO(), "stderr": io.BytesIO()}
        self.stdin = self._pipe("stdin", io.BufferedWriter(_Pipe(self._take_input, is_input=True)))
        self.stdout = self._pipe("stdout", io.BufferedReader(_Pipe(partial(self._give_output, "stdout"))))
        self.stderr = self._pipe("stderr", io.BufferedReader(_Pipe(partial(self._give_output, "stderr"))))
        # The test may close these files, or replace its streams, before the program has run.
        self._targets = {name: _writer(options.get(name)) for name in self._written}
        self._typed += _read_all(options.get("stdin"))
        if subprocess.PIPE not in map(options.get, ("stdin", "stdout", "stderr")) and not _is_waited_for():
            self.wait()

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            if self.stdin and not self.stdin.closed:
                self.stdin.flush()
            self.returncode = -9  # This stays if the program has to be stopped.
            self.returncode, *outputs = self._run(bytes(self._typed), timeout)
            for name, output in zip(self._written, outputs, strict=True):
                self._written[name] = io.BytesIO(output)
                self._targets[name](output)
        return self.returncode

    def poll(self) -> int:
        return self.wait()

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if input and self.stdin:
            self.stdin.write(input)
        self.wait(timeout)
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def kill(self, *signal: int) -> None:
        """The program would have run by now, and the test may look for what it did."""
        self.wait()

    terminate = send_signal = kill

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.wait()

    def _pipe(self, name: str, stream: Any) -> Any:
        if self._options.get(name) != subprocess.PIPE:
            return None
        if not self._is_text:
            return stream
        encoding, errors = self._options.get("encoding") or "utf-8", self._options.get("errors")
        return io.TextIOWrapper(
            stream, encoding, errors, "\n" if name == "stdin" else None, write_through=True
        )

    def _take_input(self, data: Any) -> int:
        if self.returncode is not None:
            self._refuse()
        self._typed += data
        return len(data)

    def _give_output(self, name: str, buffer: Any) -> int:
        if self.stdin and not self.stdin.closed:
            self.stdin.flush()
        self.wait()
        return self._written[name].readinto(buffer)


class _Pipe(io.RawIOBase):
    def __init__(self, transfer: Callable[[Any], int], is_input: bool = False) -> None:
        self._transfer, self._is_input = transfer, is_input

    def readable(self) -> bool:
        return not self._is_input

    def writable(self) -> bool:
        return self._is_input

    def readinto(self, buffer: Any) -> int:
        return self._transfer(buffer)

    write = readinto


def _is_running(process: "subprocess.Popen[Any]") -> bool:
    return getattr(process, "pid", None) is not None and process.poll() is None


def _is_waited_for() -> bool:
    """Say whether `subprocess.run` or `call` is starting the process, and so will give its timeout."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals["__name__"] == __name__:
        frame = frame.f_back
    return frame.f_globals is vars(subprocess)


def _read_all(source: Any) -> bytes:
    if source in (None, subprocess.PIPE, subprocess.DEVNULL):
        return b""
    try:
        descriptor = source if isinstance(source, int) else source.fileno()
    except io.UnsupportedOperation:  # It is the output of another of these processes.
        return getattr(source, "buffer", source).read()  # type: ignore[no-any-return]
    return b"".join(iter(partial(os.read, descriptor, 1 << 16), b""))


def _writer(target: Any) -> Callable[[bytes], object]:
    """Output that the test does not take is dropped, as `capsys` does not see a child's either."""
    if target in (None, subprocess.PIPE, subprocess.DEVNULL, subprocess.STDOUT):
        return len
    with contextlib.suppress(io.UnsupportedOperation):  # pytest's own streams have no descriptor.
        descriptor = os.dup(target if isinstance(target, int) else target.fileno())
        return partial(_write_and_close, descriptor)
    return len


def _write_and_close(descriptor: int, data: bytes) -> None:
    with io.BufferedWriter(io.FileIO(descriptor, "w")) as file:
        file.write(data)
