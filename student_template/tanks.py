"""Tanks (30 marks). tanks.md is the handout.

Write the logic of an artillery game. `y` points up, a point is `(x, y)`, and a tank is the
rectangle `(left, bottom, width, height)`, edges included. Floats are compared with a tolerance, and
no test sits so close to an edge that rounding could decide it; exact touches of a tank in whole
numbers are tested.

When your six functions work, `python tanks_game.py` plays a game for two with them.

Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. You may import
the standard library, numpy and your own files. Arguments are passed by position. Lists and tuples
are interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def make_terrain(width, low, high, waves) -> list[float]:
    """[4 marks] For each `x` in `range(width)`, the height is `(low + high) / 2` plus `amplitude * sin(2 *
    pi * x / wavelength + phase)` for each wave `(amplitude, wavelength, phase)`. That sum is then kept
    within `low..high`.

    >>> make_terrain(4, 0, 100, [(10, 4, 0)])
    [50.0, 60.0, 50.0, 40.0]
    """
    raise NotImplementedError


def ground_at(terrain, x: float) -> float | None:
    """[4 marks] Return `terrain[floor(x)]`, or `None` if `x` is off the screen on either side.

    >>> ground_at([5.0, 6.0], 1.7)
    6.0
    """
    raise NotImplementedError


def hits_tank(start, end, tank) -> bool:
    """[4 marks] Return whether the straight path from `start` to `end` touches the tank, however long the
    path is: a fast shell must not pass through. `start` may equal `end`.

    >>> hits_tank((0, 5), (100, 6), (20, 0, 10, 10))
    True

    >>> hits_tank((0, 5), (10, 6), (20, 0, 10, 10))
    False
    """
    raise NotImplementedError


def random_waves(count, max_amplitude) -> list:
    """[2 marks] Return `count` waves `(amplitude, wavelength, phase)`, each drawn separately with
    `random`, in any distribution: amplitude in `0..max_amplitude`, wavelength in `50..800` and phase in
    `0..2 * pi`, bounds included.
    """
    raise NotImplementedError


def blast_frame(centre, growth, max_radius, tank) -> int | None:
    """[4 marks] Return the first frame `k >= 1` at which a disc of radius `min(k * growth, max_radius)`
    around `centre` touches the tank, or `None` if it never does. `growth > 0`.

    >>> blast_frame((0, 5), 2, 30, (7, 0, 10, 10))
    4
    """
    raise NotImplementedError


def fire(terrain, start, velocity, tank) -> tuple[str, int]:
    """[12 marks] In each frame, counted from 1, lower the vertical speed by 0.2 and then move the shell by
    its velocity. Then, in this order:

    1. If this frame's path touched the tank, return `("hit", frame)`.
    2. If the shell is off either side, return `("out", frame)`.
    3. If it is at or below the ground, it bursts where it is, with growth 2 and a radius of at most 30.
       Return `("blast", frame)` if that reaches the tank, and otherwise `("miss", frame)`.

    Sides and ground are checked only where the shell ends a frame. `frame` is the frame of landing, and
    the sky has no ceiling.
    """
    raise NotImplementedError
