"""Shots and shapes for the tank game. A case that rounding could decide is drawn again."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

import tanks

from grader import Case

NUDGES = [(dx, dy) for dx in (-1e-6, 1e-6) for dy in (-1e-6, 1e-6)]


def number(rng: Random, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 2) or 0.0


def any_tank(rng: Random) -> tanks.Tank:
    return (rng.randint(0, 30), rng.randint(0, 30), rng.randint(2, 30), rng.randint(2, 20))


def steady(rng: Random, draw: Callable[[Random], tuple[Any, ...]], answer: Callable[..., Any]) -> Case:
    """`answer` takes a nudge and the arguments; it must not depend on the nudge."""
    while True:
        args = draw(rng)
        if all(answer(nudge, *args) == answer((0, 0), *args) for nudge in NUDGES):
            return Case(*args)


def moved(point: tanks.Point, nudge: tanks.Point) -> tanks.Point:
    return point[0] + nudge[0], point[1] + nudge[1]


def hills(rng: Random, is_steep: bool) -> Case:
    low = rng.randint(-20, 100)
    high = low + rng.randint(1, 200)
    count = rng.randint(1 if is_steep else 0, 4)
    largest = (high - low) * 1.5 if is_steep else (high - low) / 2 / max(count, 1) - 0.01
    waves = [
        (number(rng, largest / 3, largest), number(rng, 5, 300), number(rng, 0, 6.28)) for _ in range(count)
    ]
    return Case(rng.randint(1, 120), low, high, waves)


def gentle_hills(rng: Random) -> Case:
    return hills(rng, is_steep=False)


def steep_hills(rng: Random) -> Case:
    return hills(rng, is_steep=True)


def short_terrain(rng: Random) -> list[float]:
    return [float(height) for height in rng.sample(range(12), rng.randint(1, 8))]


def on_screen(rng: Random) -> Case:
    terrain = short_terrain(rng)
    return Case(terrain, rng.randrange(len(terrain)) + rng.choice((0.5, 0.25, 0.75, 0.99, 0.1)))


def near_a_side(rng: Random) -> Case:
    terrain = short_terrain(rng)
    offset = rng.choice((-0.5, 0, 0.5, -1, 1, -0.01, -2.5, -20))
    return Case(terrain, rng.choice((0, len(terrain))) + offset)


def slanting_path(rng: Random) -> Case:
    def draw(rng: Random) -> tuple[Any, ...]:
        left, bottom, width, height = tank = any_tank(rng)
        # A stretch of a line through or close by the tank, and most often by a corner.
        x, y = (
            left + width * rng.choice((0, 1, 0.5)) + number(rng, -3, 3),
            bottom + height * rng.choice((0, 1, 0.5)) + number(rng, -3, 3),
        )
        angle, reach = rng.uniform(0.05, math.tau), rng.choice((8, 30, 60, 100, 5000))
        ends = [rng.uniform(-reach, reach) for _ in range(2)]
        start, end = ((round(x + at * math.cos(angle), 2), round(y + at * math.sin(angle), 2)) for at in ends)
        return start, end, tank

    return steady(
        rng,
        draw,
        lambda nudge, start, end, tank: tanks.hits_tank(moved(start, nudge), moved(end, nudge), tank),
    )


def square_path(rng: Random) -> Case:
    left, bottom, width, height = tank = any_tank(rng)

    def near(edge: float, size: float) -> float:
        return rng.choice((edge, edge + size, edge + 1, edge - 1, edge + size + 1, edge - 9, edge + size + 9))

    start = (near(left, width), near(bottom, height))
    return Case(
        start, rng.choice((start, (near(left, width), start[1]), (start[0], near(bottom, height)))), tank
    )


def any_blast(rng: Random) -> Case:
    def draw(rng: Random) -> tuple[Any, ...]:
        left, bottom, width, height = tank = any_tank(rng)
        while tanks.hits_tank(
            centre := (
                number(rng, left - 25, left + width + 25),
                number(rng, bottom - 25, bottom + height + 25),
            ),
            centre,
            tank,
        ):
            pass
        growth = rng.choice((2, 1, 3, 0.5, 2.5, 0.25))
        return centre, growth, growth * rng.randint(4, 40), tank

    return steady(rng, draw, lambda nudge, centre, *rest: tanks.blast_frame(moved(centre, nudge), *rest))


def limit_blast(rng: Random) -> Case:
    left, bottom, width, height = tank = any_tank(rng)
    across, up, distance = rng.choice(
        ((0, 0, 0), (6, 0, 6), (0, 4, 4), (3, 4, 5), (8, 6, 10), (5, 12, 13), (-1, -1, 0))
    )
    centre = (
        rng.choice((left - across, left + width + across)),
        rng.choice((bottom - up, bottom + height + up)),
    )
    return Case(centre, rng.choice((1, 2, 3, 5, 20)), max(1, distance + rng.choice((0, 0, -1, 1, 10))), tank)


def shot(rng: Random, kind: str) -> tuple[Any, ...]:
    """The tank is put near where the shell would come down, or near its path."""
    width, level = rng.choice((12, 40, 100, 200)), rng.choice((0, 0, 20, 50))
    terrain = [float(round(level + rise)) for rise in slope(rng, width)]
    x = number(rng, 0, width - 1)
    start = (x, round(terrain[int(x)] + number(rng, 1, 30), 2))
    speed = (
        rng.choice((3, 8, 45)) if kind == "wide" else rng.choice((0.3, 1, 3, 25 if kind == "aimed" else 2))
    )
    velocity = (number(rng, -speed, speed), number(rng, *rng.choice(((-3, 6), (-3, 6), (-40, -5), (10, 30)))))
    _, frames = tanks.fire(terrain, start, velocity, (-1e6, -1e6, 1, 1))
    when = frames - rng.random() * (rng.choice((1, 1, frames)) if kind != "landing" else 0)
    px, py = start[0] + velocity[0] * when, start[1] + velocity[1] * when - 0.1 * when * (when + 1)
    size = (rng.randint(2, 12), rng.randint(2, 8))
    gap = (
        rng.choice((29.5, 30.5, 29.5, 30.5, 10, 50))
        if kind == "landing"
        else rng.choice((0, 0, 8) if kind == "aimed" else (0, 15, 60))
    )
    angle = rng.uniform(0, math.tau)
    dx, dy = gap * math.cos(angle), gap * math.sin(angle)
    corner = (px + dx - size[0] * (dx < 0 if gap else 0.5), py + dy - size[1] * (dy < 0 if gap else 0.5))
    return terrain, start, velocity, (round(corner[0], 1), round(corner[1], 1), *size)


def slope(rng: Random, width: int) -> list[float]:
    amplitude, wavelength = rng.choice((0, 10, 25)), rng.randint(20, 150)
    return [amplitude * (1 - math.cos(math.tau * x / wavelength)) for x in range(width)]


def shot_case(rng: Random, kind: str, endings: tuple[str, ...]) -> Case:
    ending = rng.choice(endings)

    def draw(rng: Random) -> tuple[Any, ...]:
        while tanks.fire(*(args := shot(rng, kind)))[0] != ending:
            pass
        return args

    return steady(
        rng, draw, lambda nudge, terrain, start, *rest: tanks.fire(terrain, moved(start, nudge), *rest)
    )


def aimed_shot(rng: Random) -> Case:
    return shot_case(rng, "aimed", ("hit", "hit", "hit", "blast"))


def landing_shot(rng: Random) -> Case:
    return shot_case(rng, "landing", ("miss", "blast"))


def wide_shot(rng: Random) -> Case:
    return shot_case(rng, "wide", ("out", "out", "hit"))
