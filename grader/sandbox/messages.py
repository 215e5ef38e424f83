"""What the grader and a worker say to each other. All that comes back is validated here."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from grader.values import is_well_formed

Frame = tuple[str, int, str]
Ban = tuple[
    str, int, int, str
]  # In this file, between these lines, only own methods of this name may be called.
FaultKind = Literal[
    "missing",
    "syntax",
    "signature",
    "exception",
    "exit",
    "memory",
    "unsendable",
    "time",
    "sleep",
    "input",
    "output",
    "crash",
    "closed",
    "garbled",
    "forbidden",
]


class Plan(Struct, frozen=True):
    """How to call one problem's function, and what to observe."""

    seconds: float
    name: str = ""
    form: Literal["function", "variable", "program"] = "function"
    returns: bool = False
    prints: bool = False
    args: bool = False
    watch: tuple[str, ...] = ()
    twice: bool = False
    may_exit: bool = False  # Like `main`, it takes nothing and only prints, so exit() is a way to finish.
    methods: dict[str, str] = {}
    raises: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()  # Helpers whose output is thrown away.
    lists: bool = False  # Stand-ins give lists where the reference gives tuples.
    bans: tuple[Ban, ...] = ()
    replace: dict[str, str] = {}
    mistake: tuple[str, str] | None = None


class Fault(Struct):
    kind: FaultKind
    message: str = ""
    types: list[str] = []
    frames: list[Frame] = []
    column: int = 0
    refused: bool = False  # By the sandbox.


class Definition(Struct):
    file: str
    line: int
    uses: list[tuple[str, int]]
    inner: dict[str, int]
    methods: list[str] = []
    last_line: int = 0


class TopLevel(Struct):
    trials: list[int] = []  # The lines that try out a problem's function or class.
    procedures: list[str] = []  # Those of the spec's, such as `main`, that loading calls.
    has_guarded_setup: bool = False  # Under `if __name__ == "__main__":` there is more than `main()`.
    shadows: list[str] = []  # Files that hide a standard module to no purpose.


class Message(Struct):
    kind: Literal["ready", "refused", "at", "call", "reply", "stopped", "stand_in", "input"]
    value: Any = None
    args: list[Any] = []
    left: dict[str, Any] = {}
    printed: str = ""
    screen: str | None = None
    readings: list[str] = []  # Other fair ways to read the output: with its prompts, or with exit's message.
    unspaced: str | None = None  # The output without the newline after each prompt, if every one has it.
    stderr: str = ""
    fault: Fault | None = None
    again: "Message | None" = None
    drew: bool = False  # The code used `random`. Said only of a stand-in, or of a second call that differed.
    cpu: float = 0.0
    name: str = ""
    at: tuple[str, int] = ("", 0)
    isolation: list[str] = []
    skipped: list[tuple[str, int, Fault]] = []
    silenced: list[tuple[str, int]] = []
    shortfalls: list[str] = []  # Limits that this machine sets below what the handout promises.
    is_last: bool = False  # The worker has ended after this reply.
    effects: msgspec.Raw = msgspec.Raw(b"null")  # Passed between two workers unread.
    is_settled: bool = False
    is_waiting: bool = False  # The reference has called the student's code, and awaits the result.
    top_level: TopLevel = field(default_factory=TopLevel)
    outline: dict[str, Definition] = field(default_factory=dict)


_decoder = msgspec.json.Decoder(Message)


def parse(line: bytes) -> Message | None:
    try:
        message = _decoder.decode(line)
    except (msgspec.MsgspecError, RecursionError, ValueError):
        return None
    for part in filter(None, (message, message.again)):
        if not all(map(is_well_formed, (part.value, *part.args, *part.left.values()))):
            return None
    return None if message.kind == "stopped" and not message.fault else message
