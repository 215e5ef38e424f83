"""Every language's worker passes the same recorded exchanges. A reply may hold more than is recorded."""

import contextlib
import json

import msgspec
import pytest

from grader.languages.registry import LANGUAGES
from grader.protocol import replies, requests
from grader.sandbox.pool import Needs, Sandbox
from support import ROOT

FOLDER = ROOT / "tests/exchanges"
REQUESTS = {kind.__struct_config__.tag: kind for kind in requests.Request.__subclasses__()}


def holds(message, recorded):
    if isinstance(recorded, dict) and isinstance(message, dict):
        return all(key in message and holds(message[key], value) for key, value in recorded.items())
    if isinstance(recorded, list) and isinstance(message, list):
        return len(message) == len(recorded) and all(map(holds, message, recorded))
    return message == recorded


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.jsonl")))
def test_exchange(language, name):
    main = language.file_name("sample")
    program = requests.Program(
        language=language.name,
        name="sample",
        main=main,
        sources={main: (FOLDER / main).read_text()},
        seconds=1,
        memory=256 << 20,
        variables={"pushed": 0},
        records={"Node": {"value": None, "next": None}},
    )
    with contextlib.closing(Sandbox([])) as sandbox:
        worker = sandbox.start(Needs(language.launch(program), program.memory, program.seconds, 0))
        worker.send(program, worker.watch(5))
        for step in map(json.loads, (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()):
            if "send" in step:
                request = msgspec.json.decode(json.dumps(step["send"]), type=REQUESTS[step["send"]["kind"]])
                worker.send(request, worker.watch(5))
                continue
            while isinstance(message := worker.receive(worker.watch(5)), replies.CallBegins):
                pass
            said = json.loads(msgspec.json.encode(message))
            assert holds(said, step["expect"]), said
