"""The Python in a Jupyter notebook."""

import re
import textwrap

import msgspec

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun", "writefile", "file", "python", "python3")
_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w.]+\?\??\s*$|[\w, ]+=\s*[%!]|(?:pip|conda) install )")
_TOKEN = re.compile(r"\\.|'''|\"\"\"|['\"#()\[\]{}]")


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""
    input: str | list[str] = ""


class _Sheet(msgspec.Struct):
    cells: list[_Cell] = []


class _Notebook(_Sheet):
    worksheets: list[_Sheet] = []


def notebook_source(text: str) -> str:
    """The code cells in order, with `pass` for each magic. Raises ValueError if it is no notebook."""
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except (msgspec.MsgspecError, RecursionError):
        raise ValueError("is not a readable notebook") from None
    cells = [cell for sheet in (notebook, *notebook.worksheets) for cell in sheet.cells]
    return "".join(_cell_code("".join(c.source or c.input)) + "\n" for c in cells if c.cell_type == "code")


def _cell_code(source: str) -> str:
    source = textwrap.dedent(re.sub(r"\r\n?", "\n", source)).rstrip("\n")
    if (magic := re.match(r"\s*%%(\w*)", source)) and magic[1] not in _PYTHON_CELL_MAGICS:
        return "pass"
    lines = source.split("\n")
    if source.lstrip().startswith(">>>"):
        lines = [re.sub(r"^(>>>|\.\.\.) ?", "", line) for line in lines]
    depth, quote = 0, ""
    continued = in_magic = False
    for number, line in enumerate(lines):
        if in_magic and continued:
            lines[number] = ""
        elif in_magic := bool(not (depth or quote or continued) and (found := _MAGIC.match(line))):
            assert found
            lines[number] = f"{found[1]}pass"
        else:
            depth, quote = _scan(line, depth, quote)
        continued = line.endswith("\\")
    return "\n".join(lines)


def _scan(line: str, depth: int, quote: str) -> tuple[int, str]:
    """The open brackets and open string after a line, since % and ! are Python inside either."""
    for token in _TOKEN.findall(line):
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] in "'\"":
            quote = token
        else:
            depth = max(0, depth + (token in "([{") - (token in ")]}"))
    return depth, quote if len(quote) == 3 or line.endswith("\\") else ""
