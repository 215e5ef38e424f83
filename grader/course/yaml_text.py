"""Write values and examples as a spec would hold them."""

import json
from typing import Any

from grader.protocol.notation import literal
from grader.protocol.requests import CaseData
from grader.protocol.values import decode

_NO_LIMIT = 1_000_000


def flow(value: Any) -> str:
    """Write a value on one line, in YAML's flow style."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=not value.isprintable())
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, (int, float)):
        return {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}.get(repr(value), repr(value))
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, dict) and all(isinstance(key, (str, int)) for key in value):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    return f"!python {flow(literal(value, _NO_LIMIT))}"


def example_text(parts: dict[str, Any]) -> str:
    return "- {" + ", ".join(f"{key}: {flow(value)}" for key, value in parts.items()) + "}"


def input_keys(case: CaseData) -> dict[str, Any]:
    """Return the keys of an example that has this case as its input."""
    parts: dict[str, Any] = {
        "set": {name: decode(data) for name, data in case.get("set", {}).items()},
        "args": list(map(decode, case.get("args", ()))),
        "calls": [list(map(decode, call)) for call in case.get("calls", ())],
    }
    parts |= {key: case.get(key) for key in ("input", "times", "argv", "files")}
    return {key: value for key, value in parts.items() if value}


def input_text(case: CaseData) -> str:
    return "\n".join(f"{key}: {flow(value)}" for key, value in input_keys(case).items())
