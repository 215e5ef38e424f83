"""Run a program that is being drafted on sample inputs, from files, a pipe or the author's keyboard."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from grader.errors import InputError
from grader.languages.registry import language_of
from grader.oracle.key import seeded
from grader.oracle.question import Question
from grader.oracle.reference import References
from grader.protocol.replies import Outcome
from grader.protocol.requests import CaseData
from grader.protocol.values import decode
from grader.text import decode_text

_INPUT_IN_A_FOLDER = re.compile(r".*\.in|(.*[^a-z])?(in|input|stdin)([^a-z].*)?\.txt", re.IGNORECASE)
_ANSWER_SUFFIXES = (".out", ".ans", ".expected")
_OTHER_CONTENT = "987654\n"


class Sample(NamedTuple):
    source: str  # Messages call it this.
    lines: list[str]


class Keyboard(Protocol):
    """This is the standard input of `grade init`, with the screen that goes with it."""

    def is_terminal(self) -> bool: ...

    def show(self, text: str) -> None: ...

    def read_line(self) -> str | None:
        """Return None at the end of the input."""


class Run(NamedTuple):
    outcome: Outcome
    has_failed: bool

    @property
    def prompts(self) -> list[str]:
        """Return what stood on the screen before each line that was read, since the one before."""
        found = [""]
        for written, read in self.outcome.stretches():
            found[-1] += written + (read.argument if read else "")
            if read and read.typed:
                found.append("")
        return found[:-1]

    @property
    def waiting_prompt(self) -> str | None:
        """Return what was written since the last line was read, if the program then asked for another."""
        text = ""
        for written, read in self.outcome.stretches():
            text += written + (read.argument if read else "")
            if read and read.typed is None:
                return text
            if read and read.typed:
                text = ""
        return None


RunOn = Callable[[list[str]], Run]


def run_reference(references: References, question: Question, lines: list[str], seed: int = 0) -> Run:
    plan = replace(question.plan, traces=True)  # The trace names the files that were written.
    outcome = references.outcome(question.spec_id, plan, seeded({"input": lines}, seed))
    return Run(outcome, question.answer(outcome) is None)


def is_output(references: References, question: Question, name: str, inputs: list[list[str]]) -> bool:
    """Say whether the program writes a data file, and does the same whatever the file held before.

    The question must observe `writes`.
    """

    def run(case: CaseData, cleared: tuple[str, ...] = ()) -> tuple[str, dict[str, str | None]]:
        outcome = references.outcome(
            question.spec_id, replace(question.plan, cleared=cleared), seeded(case, 0)
        )
        return outcome.screen, decode(outcome.observed.get("writes")) or {}

    is_written = False
    for lines in inputs:
        _, written = absent = run({"input": lines}, (name,))
        usual_screen, changed = run({"input": lines})
        if name in written:  # A file that is written again with the same text does not count as changed.
            changed, is_written = {name: written[name]} | changed, True
        if not absent == (usual_screen, changed) == run({"input": lines, "files": {name: _OTHER_CONTENT}}):
            return False
    return is_written


def input_files(given: list[Path]) -> list[Path]:
    """Return the files that hold typed lines. Text with `>>>` in it is a doctest."""
    found = []
    for path in given:
        if path.is_dir():
            found += [
                file
                for file in sorted(path.iterdir())
                if _INPUT_IN_A_FOLDER.fullmatch(file.name)
                or (path.name in ("in", "input", "inputs") and file.suffix == ".txt")
            ]
        elif not language_of(path.name):
            found.append(path)
    return [path for path in dict.fromkeys(found) if path.is_file() and b">>>" not in path.read_bytes()]


def read_sample(path: Path) -> Sample:
    if path.suffix in _ANSWER_SUFFIXES:
        raise InputError(f"leave out {path}: name only the inputs, since the solution gives the answers")
    text = decode_text(path.read_bytes()).replace("\r\n", "\n")
    if "\0" in text:
        raise InputError(f"{path} is not text, so it cannot be typed")
    return _sample(str(path), text.removesuffix("\n").split("\n") if text else [])


def _sample(source: str, lines: list[str]) -> Sample:
    """Take stray spaces off a number, which would otherwise be drafted as text."""
    return Sample(
        source, [line.strip() if re.fullmatch(r"\s*-?[0-9.]+\s*", line) else line for line in lines]
    )


def piped_samples(keyboard: Keyboard) -> list[Sample]:
    lines = list(iter(keyboard.read_line, None))
    return [_sample("the piped input", lines)] if lines else []


def typed_samples(keyboard: Keyboard, run_on: RunOn) -> list[Sample]:
    """Let the author use the program. It runs again from its start for each line, with the same seed."""
    keyboard.show("Your program is running. Type a sample input for it; Ctrl-D ends the input.\n\n")
    lines: list[str] = []
    while (prompt := run_on(lines).waiting_prompt) is not None:
        keyboard.show(prompt)
        if (line := keyboard.read_line()) is None:
            break
        lines.append(line)
    run = run_on(lines)
    shown = sum(len(prompt + line) + 1 for prompt, line in zip(run.prompts, lines, strict=False))
    keyboard.show(run.outcome.screen[shown + len(run.waiting_prompt or "") :].rstrip("\n") + "\n\n")
    return [_sample("what you typed", lines)] if lines else []
