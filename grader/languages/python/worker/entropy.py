"""Make every source of random numbers follow the case's seed, so that a verdict can be repeated."""

from __future__ import annotations

import contextlib
import os
import random
import sys
from collections.abc import Iterator
from types import MethodType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These are bound now, as student code may patch the module.
_Random, _real_seed, _draw = random.Random, random.Random.seed, random.random
_shared: random.Random = _draw.__self__  # type: ignore[attr-defined]


class _Entropy:
    """This replaces the system's entropy, on which `Random()`, `uuid`, `secrets` and NumPy draw."""

    def __init__(self) -> None:
        self.seed = 0
        self.source: random.Random | None = None  # Few cases need one, so it is made on first use.

    def urandom(self, size: int, /) -> bytes:
        self.source = self.source or _Random(f"entropy {self.seed}")
        return self.source.randbytes(size)


_entropy = _Entropy()


def install() -> None:
    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _real_seed(self, int.from_bytes(_entropy.urandom(8), "big") if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    vars(random).update(seed=MethodType(seed, _shared), _urandom=_entropy.urandom)
    vars(os).update(urandom=_entropy.urandom)


def seed_random(seed: int) -> None:
    _real_seed(_shared, seed)
    _entropy.seed, _entropy.source = seed, None
    _seed_numpy()


def has_drawn(seed: int) -> bool:
    """Tell whether any random number has been used since `seed_random`. Asking uses one up."""
    if _entropy.source or _draw() != _Random(seed).random():
        return True
    numpy = sys.modules.get("numpy.random")
    return bool(numpy and numpy.random() != numpy.RandomState(seed % (1 << 32)).random())


@contextlib.contextmanager
def importing_package(name: str) -> Iterator[None]:
    """Only the first case in a worker imports a package, so what that draws must not change what follows."""
    source, _entropy.source = _entropy.source, None
    try:
        yield
    finally:
        _entropy.source = source
    if name == "numpy.random":
        _seed_numpy()


def _seed_numpy() -> None:
    if seed := getattr(sys.modules.get("numpy.random"), "seed", None):
        seed(_entropy.seed % (1 << 32))
