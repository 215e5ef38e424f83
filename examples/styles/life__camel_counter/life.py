"""Life on a set of live cells, with camelCase names and a Counter."""

from collections import Counter
from itertools import product
from textwrap import wrap

SIZE = 5
OFFSETS = [offset for offset in product((-1, 0, 1), repeat=2) if any(offset)]

state = ((0, 1, 0, 0, 0), (0, 0, 1, 0, 0), (1, 1, 1, 0, 0), (0,) * SIZE, (0,) * SIZE)
n = 103


def crowding():
    return Counter(
        ((x + dx) % SIZE, (y + dy) % SIZE)
        for x, y in product(range(SIZE), repeat=2)
        if state[x][y]
        for dx, dy in OFFSETS
    )


def returnAlive(row, column):
    return crowding()[row, column]


def goNextState():
    global state
    near = crowding()
    state = tuple(
        tuple(int(near[x, y] | cell == 3) for y, cell in enumerate(row)) for x, row in enumerate(state)
    )


def getStateStr():
    return "".join(f"{cell:d}" for row in state for cell in row)


def checkStateStr(stateStr):
    return int(stateStr, 2) > 0


def printState(stateStr):
    print(*wrap(stateStr, SIZE), sep="\n")


def generations():
    for _ in range(n):
        goNextState()
        yield getStateStr()


def main():
    seen = Counter(filter(checkStateStr, generations()))
    times, commonest = max(((times, text) for text, times in seen.items()), default=(0, ""))
    print(times)
    printState(commonest if times > 1 else "0" * SIZE**2)


if __name__ == "__main__":
    main()
