"""The Game of Life (30 marks). life.md is the handout.

Play Conway's Life on a 5 x 5 board that wraps at every edge: row 4 is next to row 0, and column 4
is next to column 0. A cell is 1 (alive) or 0 (dead). A live cell with two or three live neighbours
lives on, a dead cell with exactly three comes alive, and all other cells are dead.

The board is the module variable `state`. The marker sets `state` and `n` before it calls you.
`count` is yours to use or not; you need not clear it, as every test starts afresh.

Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. You may import
the standard library, numpy and your own files. Arguments are passed by position. Lists and tuples
are interchangeable in answers, and camelCase names are as good as snake_case ones.
"""

state = [
    [0, 1, 0, 0, 0],
    [0, 0, 1, 0, 0],
    [1, 1, 1, 0, 0],
    [0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0],
]
n = 103
count = {}


def return_alive(x: int, y: int) -> int:
    """[4 marks] Return how many of the eight neighbours of `state[x][y]` are alive. `x` is the row.

    >>> state = [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
    >>> return_alive(2, 4)
    1
    """
    raise NotImplementedError


def go_next_state() -> None:
    """[4 marks] Leave the next generation in `state`. You may change the lists or assign new ones.

    >>> state = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
    >>> go_next_state()
    >>> state
    [[0, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 1, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0]]

    >>> state = [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
    >>> go_next_state()
    >>> state
    [[0, 0, 0, 0, 0], [1, 0, 1, 0, 0], [0, 1, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0]]
    """
    raise NotImplementedError


def get_state_str() -> str:
    """[4 marks] Return `state` as 25 characters, row by row.

    >>> state = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
    >>> get_state_str()
    '0000000000011100000000000'
    """
    raise NotImplementedError


def check_state_str(state_str: str) -> bool:
    """[2 marks] Return whether the state is *valid*, which means that some cell is alive.

    >>> check_state_str('0000000000000000000000000')
    False

    >>> check_state_str('1000000000000000000000000')
    True

    >>> check_state_str('0000000000000000000000001')
    True
    """
    raise NotImplementedError


def print_state(state_str: str) -> None:
    """[4 marks] Print the state as five lines of five digits.

    >>> print_state('0000000000011100000000000')
    00000
    00000
    01110
    00000
    00000
    """
    raise NotImplementedError


def main() -> None:
    """[12 marks] Take `n` steps (`n > 1`) from `state`, and count each valid state that is reached. The
    starting state is counted only when a step reaches it again. Print the highest count on a line, then
    that state as five lines. Where states tie, any of them is right. If the highest count is 0 or 1,
    print that count and a board of zeros. What `state` holds afterwards does not matter.

    >>> state = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
    >>> n = 3
    >>> main()
    2
    00000
    00100
    00100
    00100
    00000

    >>> state = [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
    >>> n = 103
    >>> main()
    6
    00000
    10100
    01100
    01000
    00000
    """
    raise NotImplementedError
