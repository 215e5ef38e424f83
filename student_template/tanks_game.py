"""An artillery duel for two at one terminal, built on the six functions of tanks.py.

Run `python tanks_game.py` beside your tanks.py, or `python tanks_game.py PATH/TO/tanks.py`.
"""

import math
import runpy
import sys
import time
from pathlib import Path
from types import SimpleNamespace

Point = tuple[float, float]
Tank = tuple[float, float, float, float]

WIDTH, HEIGHT = 780, 400
CELL_WIDTH, CELL_HEIGHT = 10, 20
TANK_WIDTH, TANK_HEIGHT = 30, 20
GRAVITY, BLAST_GROWTH, BLAST_RADIUS = 0.2, 2, 30
SPEED_PER_POWER = 0.16
NEWS = {
    "hit": "A direct hit!",
    "blast": "The blast reaches the tank!",
    "miss": "A miss.",
    "out": "Off the screen.",
}


class Duel:
    def __init__(self, logic: SimpleNamespace) -> None:
        self.logic = logic
        self.terrain = logic.make_terrain(WIDTH, 30, 230, logic.random_waves(3, 45))
        self.tanks: list[Tank] = [
            (x - TANK_WIDTH / 2, logic.ground_at(self.terrain, x), TANK_WIDTH, TANK_HEIGHT)
            for x in (75, WIDTH - 75)
        ]

    def draw(self, trail: list[Point], blast_radius: float = 0) -> None:
        marked = {(x // CELL_WIDTH, y // CELL_HEIGHT) for x, y in trail}
        lines = []
        for row in reversed(range(HEIGHT // CELL_HEIGHT)):
            line = ""
            for column in range(WIDTH // CELL_WIDTH):
                point = ((column + 0.5) * CELL_WIDTH, (row + 0.5) * CELL_HEIGHT)
                owners = [
                    str(n) for n, tank in enumerate(self.tanks, 1) if self.logic.hits_tank(point, point, tank)
                ]
                if blast_radius and math.dist(point, trail[-1]) <= blast_radius:
                    line += "*"
                elif owners:
                    line += owners[0]
                elif point[1] <= self.logic.ground_at(self.terrain, point[0]):
                    line += "#"
                else:
                    line += "." if (column, row) in marked else " "
            lines.append(line.rstrip())
        print(("\x1b[H\x1b[2J" if sys.stdout.isatty() else "") + "\n".join(lines), flush=True)

    def shoot(self, player: int, angle: float, power: float) -> str:
        left, bottom, width, height = self.tanks[player]
        target = self.tanks[1 - player]
        start, speed = (left + width / 2, bottom + height), power * SPEED_PER_POWER
        velocity = (
            speed * math.cos(math.radians(angle)) * (1, -1)[player],
            speed * math.sin(math.radians(angle)),
        )
        outcome, frames = self.logic.fire(self.terrain, start, velocity, target)
        trail = [
            (
                start[0] + velocity[0] * frame,
                start[1] + velocity[1] * frame - GRAVITY * frame * (frame + 1) / 2,
            )
            for frame in range(1, frames + 1)
        ]
        last = (
            self.logic.blast_frame(trail[-1], BLAST_GROWTH, BLAST_RADIUS, target)
            if outcome == "blast"
            else None
        )
        radius = 0 if outcome == "out" else min(BLAST_RADIUS, (last or BLAST_RADIUS) * BLAST_GROWTH)
        if sys.stdout.isatty():
            pictures = [(trail[:frame], 0) for frame in range(1, frames, 3)]
            for shown, size in pictures + [
                (trail, size) for size in range(BLAST_GROWTH, radius, BLAST_GROWTH)
            ]:
                self.draw(shown, size)
                time.sleep(0.04)
        self.draw(trail, radius)
        return str(outcome)


def ask(player: int) -> tuple[float, float]:
    while True:
        try:
            angle, power = map(float, input(f"Player {player + 1}, angle (0-90) and power (1-100): ").split())
            if 0 <= angle <= 90 and 1 <= power <= 100:
                return angle, power
        except ValueError:
            pass
        print("Type two numbers, such as 45 70.")


def play(logic: SimpleNamespace) -> None:
    duel, player = Duel(logic), 0
    duel.draw([])
    while (outcome := duel.shoot(player, *ask(player))) not in ("hit", "blast"):
        print(NEWS[outcome])
        player = 1 - player
    print(f"{NEWS[outcome]} Player {player + 1} wins.")


def main() -> None:
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("tanks.py")
    if not path.is_file():
        sys.exit(f"There is no file {path}.")
    sys.path.insert(0, str(path.parent))
    try:
        play(SimpleNamespace(**runpy.run_path(str(path))))
    except NotImplementedError:
        sys.exit(f"The game needs all six functions of {path.name}, and one is not written yet.")
    except (KeyboardInterrupt, EOFError):
        print("\nGoodbye.")


if __name__ == "__main__":
    main()
