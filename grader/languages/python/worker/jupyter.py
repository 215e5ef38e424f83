"""What a notebook finds built in when Jupyter runs it."""

from __future__ import annotations

import builtins
import sys
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RICH_OUTPUTS = ("HTML", "Markdown", "Latex", "Math", "Image", "SVG", "JSON", "Audio", "Video", "Pretty")


class _Inert:
    """Takes any arguments and any method call, as the shell and rich outputs change no answer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return _Inert


def install() -> None:
    vars(builtins).update(display=_display, get_ipython=_Inert)
    outputs = dict.fromkeys((*_RICH_OUTPUTS, "clear_output"), _Inert) | {"display": _display}
    for name in ("IPython", "IPython.display", "IPython.core", "IPython.core.display"):
        module = sys.modules[name] = ModuleType(name)
        parent, _, child = name.rpartition(".")
        vars(module).update(outputs if child == "display" else {"get_ipython": _Inert, "__path__": []})
        if parent:
            setattr(sys.modules[parent], child, module)


def _display(*values: Any, **options: Any) -> None:
    for value in values:
        if not isinstance(value, _Inert):
            print(repr(value))
