"""Known wrong versions of the tank game's functions. Each gets the reference module first."""

import math
from typing import Any


def _terrain(width: int, low: float, high: float, waves: Any, clamps: bool) -> list[float]:
    heights = [(low + high) / 2] * width
    for amplitude, wavelength, phase in waves:
        heights = [y + amplitude * math.sin(math.tau * x / wavelength + phase) for x, y in enumerate(heights)]
        heights = [min(max(y, low), high) for y in heights] if clamps else heights
    return heights


def clamps_each_wave(tanks: Any, width: int, low: float, high: float, waves: Any) -> Any:
    return _terrain(width, low, high, waves, clamps=True)


def never_clamps(tanks: Any, width: int, low: float, high: float, waves: Any) -> Any:
    return _terrain(width, low, high, waves, clamps=False)


def truncates(tanks: Any, terrain: Any, x: float) -> Any:
    return terrain[int(x)] if 0 <= int(x) < len(terrain) else None


def negative_index(tanks: Any, terrain: Any, x: float) -> Any:
    return terrain[math.floor(x)] if -len(terrain) <= x < len(terrain) else None


def _overlaps(start: Any, end: Any, tank: Any) -> bool:
    return all(
        min(start[n], end[n]) <= tank[n] + tank[n + 2] and max(start[n], end[n]) >= tank[n] for n in (0, 1)
    )


def end_point_only(tanks: Any, start: Any, end: Any, tank: Any) -> bool:
    return _overlaps(start, start, tank) or _overlaps(end, end, tank)


def bounding_box(tanks: Any, start: Any, end: Any, tank: Any) -> bool:
    return _overlaps(start, end, tank)


def line_goes_on(tanks: Any, start: Any, end: Any, tank: Any) -> bool:
    enters, leaves = 0.0, math.inf
    for n in (0, 1):
        if start[n] != end[n]:
            times = [(side - start[n]) / (end[n] - start[n]) for side in (tank[n], tank[n] + tank[n + 2])]
            enters, leaves = max(enters, min(times)), min(leaves, max(times))
        elif not tank[n] <= start[n] <= tank[n] + tank[n + 2]:
            return False
    return enters <= leaves


def _gap(centre: Any, tank: Any) -> float:
    return math.hypot(*(max(tank[n] - centre[n], 0, centre[n] - tank[n] - tank[n + 2]) for n in (0, 1)))


def measures_to_centre(tanks: Any, centre: Any, growth: float, max_radius: float, tank: Any) -> Any:
    distance = math.dist(centre, (tank[0] + tank[2] / 2, tank[1] + tank[3] / 2))
    return max(1, math.ceil(distance / growth)) if distance <= max_radius else None


def counts_from_zero(tanks: Any, centre: Any, growth: float, max_radius: float, tank: Any) -> Any:
    return math.ceil(_gap(centre, tank) / growth) if _gap(centre, tank) <= max_radius else None


def skips_last_frame(tanks: Any, centre: Any, growth: float, max_radius: float, tank: Any) -> Any:
    frame = max(1, math.ceil(_gap(centre, tank) / growth))
    return frame if frame * growth <= max_radius else None


def _flight(tanks: Any, terrain: Any, start: Any, velocity: Any, tank: Any, fault: str) -> Any:
    point, up, frame = start, velocity[1] + 0.2 * (fault == "late gravity"), 0 - (fault == "from zero")
    while True:
        frame, up = frame + 1, up - 0.2
        before, point = point, (point[0] + velocity[0], point[1] + up)
        ground = tanks.ground_at(terrain, point[0])
        if tanks.hits_tank(point if fault == "no path" else before, point, tank):
            return "hit", frame
        if ground is None:
            return "out", frame
        if point[1] <= ground:
            return "blast" if _gap(
                (point[0], ground) if fault == "surface" else point, tank
            ) <= 30 else "miss", frame


def moves_before_gravity(tanks: Any, terrain: Any, start: Any, velocity: Any, tank: Any) -> Any:
    return _flight(tanks, terrain, start, velocity, tank, "late gravity")


def first_frame_is_zero(tanks: Any, terrain: Any, start: Any, velocity: Any, tank: Any) -> Any:
    return _flight(tanks, terrain, start, velocity, tank, "from zero")


def tests_position_only(tanks: Any, terrain: Any, start: Any, velocity: Any, tank: Any) -> Any:
    return _flight(tanks, terrain, start, velocity, tank, "no path")


def bursts_on_the_surface(tanks: Any, terrain: Any, start: Any, velocity: Any, tank: Any) -> Any:
    return _flight(tanks, terrain, start, velocity, tank, "surface")
