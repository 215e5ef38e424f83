"""Critical Mass (100 marks). critical_mass.md is the handout.

Write Critical Mass for a person to play against the computer, which searches a game tree.

A board is a list of rows of ints. The players are `1`, who moves first, and `-1`. A move is `(row,
column)`, counted from 0. No function changes a board that it is given.

The board starts as 5 rows of 6 zeros, but your functions must work on any board from 2 x 2 up. A
cell is its number of pieces times its owner, so `-2` is two pieces of player `-1`. A move adds a
piece to an empty cell or one's own.

A cell that holds at least as many pieces as it has neighbours (up, down, left and right, with no
wrapping) explodes: it gives one piece to each neighbour and keeps any surplus, and those neighbours
become the mover's. This goes on until no cell is that full, or until the opponent has no piece
left, which ends the game. A board with two pieces or more, all of one owner, is won. There are no
draws or passes.

After a winning move the board depends on the order of the explosions, so any board with the right
number of pieces (one more than before the move), all the mover's, is right, inside a tree too. An
unfinished board that you are given holds no full cell.

Each call may use 5 s of processor time and 512 MB of memory, and may sleep for 15 s. You may import
the standard library, numpy and your own files. Arguments are passed by position. Lists and tuples
are interchangeable in answers, and camelCase names are as good as snake_case ones.
"""

from __future__ import annotations


class Node:
    def __init__(self, board, player, move=None):
        self.board = board
        self.player = player
        self.move = move
        self.children = []


def initial_board() -> list[list[int]]:
    """[10 marks] `initial_board` returns the starting board. `render` returns the board as text, in any
    layout with a line or more per row, in which different boards of one size look different.
    """
    raise NotImplementedError


def render(board) -> str:
    """See initial_board."""
    raise NotImplementedError


def legal_moves(board, player) -> list:
    """[10 marks] Return the player's moves, in any order and each once. There are none when the game is
    over.

    Leave the arguments unchanged.

    >>> legal_moves([[1, 0], [0, -1]], 1)
    [(0, 0), (0, 1), (1, 0)]
    """
    raise NotImplementedError


def apply_move(board, player, move) -> list[list[int]]:
    """[20 marks] Return a new board with the move made and its explosions done. Only legal moves are
    passed.

    Leave the arguments unchanged.

    >>> apply_move([[1, -1, 0], [0, 0, -1]], 1, (0, 0))
    [[0, 2, 0], [1, 0, -1]]
    """
    raise NotImplementedError


def winner(board) -> int | None:
    """[5 marks] Return `1` or `-1` for the winner, or `None` while the game goes on.

    Leave the arguments unchanged.

    >>> winner([[1, 0], [0, -1]])
    None

    >>> winner([[0, -2, 0], [0, 0, 0]])
    -1
    """
    raise NotImplementedError


def evaluate(board, player) -> float:
    """[5 marks] Return how good the board is for `player`. The design is yours, but the two players get
    opposite values, the winner of a finished game gets a positive one (infinity is allowed), and not
    all unfinished boards get the same.
    """
    raise NotImplementedError


def build_tree(board, player, height) -> Node:
    """[15 marks] Return the game tree of the given height. A `Node` has `board`, `player` (who is to
    move), `move` (the one that led here; `None` at the root) and `children` (in any order). You may
    rewrite the given class. Height 0, or a finished game, has no children.

    Leave the arguments unchanged.
    """
    raise NotImplementedError


def minimax(node, player) -> float:
    """[15 marks] Return the value of a tree from your `build_tree` for `player`, who need not be the one
    to move. A leaf is worth `evaluate(leaf.board, player)`. Alpha-beta pruning is allowed.

    `minimax` and `choose_move` must take their values from your module's `evaluate`: they are marked
    with `player * (sum of all cells)` put in its place.
    """
    raise NotImplementedError


def choose_move(board, player, height=4):
    """[10 marks] Return a move with the best minimax value in the tree of that height (1 to 4), **picked
    at random among equals** with the `random` module. Return `None` if the player has no legal move.

    Leave the arguments unchanged.
    """
    raise NotImplementedError


def play(height=2) -> None:
    """[10 marks] Play one game from the starting board. The person is player 1, and types `ROW COLUMN` at
    `input()`. Anything else, or an illegal move, is asked for again. Ask for nothing but moves. Print
    `render(board)` after every move. The computer moves by `choose_move(board, -1, height)`, and prints
    `Computer plays ROW COLUMN`. The last line holds `You win` or `Computer wins`. Other text is free.
    """
    raise NotImplementedError
