"""Conway's Life on a 5 x 5 board that wraps at every edge."""

SIZE = 5

state = [
    [0, 1, 0, 0, 0],
    [0, 0, 1, 0, 0],
    [1, 1, 1, 0, 0],
    [0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0],
]
n = 103
count: dict[str, int] = {}


def return_alive(x: int, y: int) -> int:
    """The live neighbours of state[x][y]: the block of nine around it, less the cell itself."""
    rows = (state[x - 1], state[x], state[(x + 1) % SIZE])
    return sum(row[y - 1] + row[y] + row[(y + 1) % SIZE] for row in rows) - state[x][y]


def lives_on(x: int, y: int) -> bool:
    neighbours = return_alive(x, y)
    return neighbours == 3 or (neighbours == 2 and state[x][y] == 1)


def go_next_state() -> None:
    """Every cell is decided from the old board, so the new one is built apart."""
    global state
    state = [[int(lives_on(x, y)) for y in range(SIZE)] for x in range(SIZE)]


def get_state_str() -> str:
    return "".join([str(cell) for row in state for cell in row])


def check_state_str(state_str: str) -> bool:
    return "1" in state_str


def print_state(state_str: str) -> None:
    for start in range(0, SIZE * SIZE, SIZE):
        print(state_str[start : start + SIZE])


def main() -> None:
    """Take n steps, and print the valid state that was reached most often."""
    for _ in range(n):
        go_next_state()
        reached = get_state_str()
        if check_state_str(reached):
            count[reached] = count.get(reached, 0) + 1
    highest = max(count.values(), default=0)
    print(highest)
    print_state(max(count, key=lambda each: count[each]) if highest > 1 else "0" * SIZE * SIZE)


if __name__ == "__main__":
    main()
