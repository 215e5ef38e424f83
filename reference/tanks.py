"""The logic of an artillery game. y points up, and a tank is (left, bottom, width, height)."""

import math
import random

Point = tuple[float, float]
Tank = tuple[float, float, float, float]
Wave = tuple[float, float, float]

GRAVITY = 0.2
BLAST_GROWTH = 2
BLAST_RADIUS = 30


def make_terrain(width: int, low: float, high: float, waves: list[Wave]) -> list[float]:
    def height(x: int) -> float:
        hills = sum(
            amplitude * math.sin(math.tau * x / wavelength + phase) for amplitude, wavelength, phase in waves
        )
        return min(max((low + high) / 2 + hills, low), high)

    return [height(x) for x in range(width)]


def ground_at(terrain: list[float], x: float) -> float | None:
    return terrain[math.floor(x)] if 0 <= x < len(terrain) else None


def hits_tank(start: Point, end: Point, tank: Tank) -> bool:
    """Cut the path down to the stretch that is within the tank in x, then in y. Is any left?"""
    enters, leaves = 0.0, 1.0
    for begin, finish, edge, size in zip(start, end, tank[:2], tank[2:], strict=True):
        if begin != finish:
            near, far = sorted((side - begin) / (finish - begin) for side in (edge, edge + size))
            enters, leaves = max(enters, near), min(leaves, far)
        elif not edge <= begin <= edge + size:
            return False
    return enters <= leaves


def random_waves(count: int, max_amplitude: float) -> list[Wave]:
    return [
        (random.uniform(0, max_amplitude), random.uniform(50, 800), random.uniform(0, math.tau))
        for _ in range(count)
    ]


def blast_frame(centre: Point, growth: float, max_radius: float, tank: Tank) -> int | None:
    left, bottom, width, height = tank
    nearest = (min(max(centre[0], left), left + width), min(max(centre[1], bottom), bottom + height))
    distance = math.dist(centre, nearest)
    return max(1, math.ceil(distance / growth)) if distance <= max_radius else None


def fire(terrain: list[float], start: Point, velocity: Point, tank: Tank) -> tuple[str, int]:
    (x, y), (across, up) = start, velocity
    frame = 0
    while True:
        frame, before = frame + 1, (x, y)
        up -= GRAVITY
        x, y = x + across, y + up
        if hits_tank(before, (x, y), tank):
            return "hit", frame
        ground = ground_at(terrain, x)
        if ground is None:
            return "out", frame
        if y <= ground:
            return ("blast" if blast_frame((x, y), BLAST_GROWTH, BLAST_RADIUS, tank) else "miss"), frame
