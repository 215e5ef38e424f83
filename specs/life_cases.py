"""Boards for Life. Random ones seldom repeat, so runs for main are picked by how they end."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from random import Random

from grader import Case

Board = list[list[int]]
ALL_CELLS = (1 << 25) - 1
FIRST_COLUMN = sum(1 << 5 * row for row in range(5))
PATTERNS = (
    "11000 11000",  # still lifes
    "01000 10100 01000",
    "11000 10100 01000",
    "00000 11100",  # an oscillator
    "01000 00100 11100",  # a glider
)


def board(rng: Random) -> Board:
    density = rng.choice((0.35, 0.2, 0.5, 0.35, 0.7, 0.95))
    return [[int(rng.random() > 1 - density) for _ in range(5)] for _ in range(5)]


def text(cells: Board) -> str:
    return "".join(str(cell) for row in cells for cell in row)


def inner_cell(rng: Random) -> Case:
    return Case(rng.randint(1, 3), rng.randint(1, 3), set={"state": board(rng)})


def edge_cell(rng: Random) -> Case:
    edge = [(x, y) for x in range(5) for y in range(5) if {x, y} & {0, 4}]
    corners = [(0, 0), (0, 4), (4, 0), (4, 4)]
    return Case(*rng.choice(edge + corners * 2), set={"state": board(rng)})


def any_board(rng: Random) -> Case:
    return Case(set={"state": board(rng)})


def one_step_or_two(rng: Random) -> Case:
    """A second step shows a board that is shared with the first."""
    return Case(times=rng.choice((1, 1, 2)), set={"state": board(rng)})


def any_text(rng: Random) -> Case:
    return Case(text(board(rng)) if rng.randrange(6) else "0" * 25)


def sparse_text(rng: Random) -> Case:
    """Mostly one live cell, so that every position is tried alone."""
    cell = rng.randrange(25)
    style = rng.randrange(20)
    if style >= 18:
        return Case("1" * 25 if style == 19 else text(board(rng)))
    return Case("0" * cell + "1" + "0" * (24 - cell))


@cache
def next_state(cells: int) -> int:
    """One generation of a board held as 25 bits; generators try many boards, so this is quick."""
    left = (cells >> 1 & ~(FIRST_COLUMN << 4)) | (cells & FIRST_COLUMN) << 4
    right = (cells << 1 & ~FIRST_COLUMN & ALL_CELLS) | (cells >> 4 & FIRST_COLUMN)
    neighbours = [left, right]
    for row in (left, cells, right):
        neighbours += [(row << 5 | row >> 20) & ALL_CELLS, (row >> 5 | row << 20) & ALL_CELLS]
    ones = twos = many = 0
    for each in neighbours:
        many |= twos & ones & each
        twos ^= ones & each
        ones ^= each
    return twos & ~many & (ones | cells)


def states(start: Board, steps: int) -> list[int]:
    """The starting state, and each one reached."""
    history = [int(text(start), 2)]
    for _ in range(steps):
        history.append(next_state(history[-1]))
    return history


def most_common_states(case: Case) -> list[str]:
    counts = Counter(filter(None, states(case.set["state"], case.set["n"])[1:]))
    highest = max(counts.values(), default=0)
    tied = [f"{state:025b}" for state in counts if counts[state] == highest] if highest > 1 else ["0" * 25]
    return ["\n".join([str(highest), *(state[at : at + 5] for at in range(0, 25, 5))]) for state in tied]


def run_where(rng: Random, steps: int, is_wanted: Callable[[list[int]], bool]) -> Case:
    while not is_wanted(states(start := board(rng), steps)):
        pass
    return Case(set={"state": start, "n": steps})


def settling_run(rng: Random) -> Case:
    """Some state is reached twice or more, and the start never again."""
    return run_where(
        rng, rng.randint(3, 30), lambda run: run[-1] > 0 and run[-1] in run[1:-1] and run[0] not in run[1:]
    )


def returning_run(rng: Random) -> Case:
    rows = [*rng.choice(PATTERNS).split(), "00000", "00000", "00000"]
    down, across = rng.randrange(5), rng.randrange(5)
    start = [[int(rows[(x - down) % 5][(y - across) % 5]) for y in range(5)] for x in range(5)]
    return Case(set={"state": start, "n": rng.randint(2, 45 if len(set(states(start, 4))) > 2 else 12)})


def fading_run(rng: Random) -> Case:
    """No valid state is reached twice, so the highest count is 0 or 1."""
    steps, ending = rng.randint(2, 12), rng.randrange(3)
    return run_where(
        rng,
        steps,
        lambda run: (
            not run[1],
            run[1] > 0 and not run[-2 if steps > 2 else -1],
            run[-1] > 0 and len(set(run)) == len(run),
        )[ending],
    )
