"""Known wrong versions of Life's functions. Each gets the reference module first."""

from collections import Counter
from typing import Any

CELLS = [(x, y) for x in range(5) for y in range(5)]
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def does_not_wrap(life: Any, x: int, y: int) -> Any:
    return sum(life.state[x + dx][y + dy] for dx, dy in AROUND if (x + dx, y + dy) in CELLS)


def wraps_top_left_only(life: Any, x: int, y: int) -> Any:
    return sum(life.state[x + dx][y + dy] for dx, dy in AROUND if x + dx < 5 and y + dy < 5)


def counts_itself(life: Any, x: int, y: int) -> Any:
    return sum(life.state[(x + dx) % 5][(y + dy) % 5] for dx, dy in [(0, 0), *AROUND])


def swaps_row_and_column(life: Any, x: int, y: int) -> Any:
    return sum(life.state[(y + dy) % 5][(x + dx) % 5] for dx, dy in AROUND)


def updates_while_counting(life: Any) -> None:
    for x, y in CELLS:
        life.state[x][y] = int(life.lives_on(x, y))


def reuses_one_board(life: Any) -> None:
    spare = vars(life).setdefault("spare", [[0] * 5 for _ in range(5)])
    for x, y in CELLS:
        spare[x][y] = int(life.lives_on(x, y))
    life.state = spare


def born_with_two(life: Any) -> None:
    life.state = [[int(life.return_alive(x, y) in (2, 3)) for y in range(5)] for x in range(5)]


def dies_with_two(life: Any) -> None:
    life.state = [[int(life.return_alive(x, y) == 3) for y in range(5)] for x in range(5)]


def _reached(life: Any, steps: int) -> list[str]:
    states = []
    for _ in range(steps):
        life.go_next_state()
        states.append(life.get_state_str())
    return states


def _report(life: Any, states: list[str], counts_dead: bool = False, least_shown: int = 2) -> None:
    counts = Counter(state for state in states if counts_dead or "1" in state)
    state, highest = counts.most_common(1)[0] if counts else ("", 0)
    print(highest)
    life.print_state(state if highest >= least_shown else "0" * 25)


def counts_starting_state(life: Any) -> None:
    _report(life, [life.get_state_str(), *_reached(life, life.n)])


def counts_dead_board(life: Any) -> None:
    _report(life, _reached(life, life.n), counts_dead=True)


def one_step_short(life: Any) -> None:
    _report(life, _reached(life, life.n - 1))


def shows_state_seen_once(life: Any) -> None:
    _report(life, _reached(life, life.n), least_shown=1)


def prints_none(life: Any) -> None:
    _report(life, _reached(life, life.n))
    print(None)
