"""Call a function many times, and count how often each answer comes."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterator

from grader.languages.python.worker.clock import cpu_time
from grader.protocol.values import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LIMITS_IN_ALL = 10  # Each call has the time limit, until all of them together have used this many.


def tally(
    call: Callable[[], Any], plan: dict[str, Any], seed: int, before_call: Callable[[bool], None]
) -> Any:
    """`call` gives data. The result is a list of each answer with its count."""
    counts: dict[str, list[Any]] = {}
    deadline = cpu_time() + _LIMITS_IN_ALL * plan["seconds"]
    with _without_entropy(seed):
        for _ in range(plan["samples"]):
            if cpu_time() < deadline:
                before_call(True)
            data = call()
            counts.setdefault(repr(data), [data, 0])[1] += 1
    return [(decode(data), count) for data, count in counts.values()]


@contextlib.contextmanager
def _without_entropy(seed: int) -> Iterator[None]:
    """`Random()`, `seed()` and `SystemRandom` draw on the case's seed, so that a verdict can be repeated."""
    source, real_seed = random.Random(f"entropy {seed}"), random.Random.seed

    def reseed(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, source.getrandbits(64) if a is None else a, version)

    shared = random.random.__self__  # type: ignore[attr-defined]
    patches = [
        (random.Random, "seed", reseed),
        (random, "_urandom", source.randbytes),
        (random, "seed", reseed.__get__(shared)),
    ]
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in patches]
    try:
        for owner, name, value in patches:
            setattr(owner, name, value)
        yield
    finally:
        for owner, name, value in originals:
            setattr(owner, name, value)
