"""Points as complex numbers, and hits found by the separating axis theorem."""

import cmath
import math
from itertools import count as countFrom
from random import betavariate, randint, triangular
from typing import NamedTuple


class Wave(NamedTuple):
    amplitude: float
    wavelength: float
    phase: float

    def at(self, x):
        return cmath.rect(self.amplitude, math.tau * x / self.wavelength + self.phase).imag


class Box(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float

    @property
    def corners(self):
        return [complex(self.left + x, self.bottom + y) for x in (0, self.width) for y in (0, self.height)]

    def nearest(self, point):
        return complex(
            median(self.left, point.real, self.left + self.width),
            median(self.bottom, point.imag, self.bottom + self.height),
        )


class Shot(NamedTuple):
    outcome: str
    frame: int


def median(*three):
    return sorted(three)[1]


def makeTerrain(width, low, high, waves):
    return tuple(
        median(low, (low + high) / 2 + math.fsum(Wave(*wave).at(x) for wave in waves), high)
        for x in range(width)
    )


def groundAt(terrain, x):
    return terrain[int(x)] if 0 <= x < len(terrain) else None


def hitsTank(start, end, tank):
    a, b = complex(*start), complex(*end)
    for axis in (1, 1j, (b - a) * 1j):
        path = [(point * axis.conjugate()).real for point in (a, b)]
        box = [(point * axis.conjugate()).real for point in Box(*tank).corners]
        if max(path) < min(box) or max(box) < min(path):
            return False
    return True


def randomWaves(count, maxAmplitude):
    return [
        Wave(maxAmplitude * betavariate(2, 2), randint(50, 800), triangular(0, math.tau))
        for _ in range(count)
    ]


def blastFrame(centre, growth, maxRadius, tank):
    point = complex(*centre)
    gap = abs(Box(*tank).nearest(point) - point)
    return None if gap > maxRadius else max(1, math.ceil(gap / growth))


def fire(terrain, start, velocity, tank):
    (x, y), (vx, vy) = start, velocity
    before = start
    for frame in countFrom(1):
        here = (x + vx * frame, y + vy * frame - frame * (frame + 1) / 10)
        if hitsTank(before, here, tank):
            return Shot("hit", frame)
        if (ground := groundAt(terrain, here[0])) is None:
            return Shot("out", frame)
        if here[1] <= ground:
            return Shot("blast" if blastFrame(here, 2, 30, tank) else "miss", frame)
        before = here
