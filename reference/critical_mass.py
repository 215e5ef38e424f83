"""Critical Mass against the computer."""

from functools import cache

import game_console
import game_search
from game_search import Board, Move, Node

ROWS, COLUMNS = 5, 6


def initial_board() -> Board:
    return [[0] * COLUMNS for _ in range(ROWS)]


def render(board: Board) -> str:
    return game_console.labelled([[f"{cell:+}" if cell else "." for cell in row] for row in board])


@cache
def neighbours(row: int, column: int, rows: int, columns: int) -> list[Move]:
    around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return [(r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns]


def has_pieces(board: Board, player: int) -> bool:
    return any(cell * player > 0 for row in board for cell in row)


def winner(board: Board) -> int | None:
    for player in (1, -1):
        if not has_pieces(board, -player) and player * sum(map(sum, board)) >= 2:
            return player
    return None


def legal_moves(board: Board, player: int) -> list[Move]:
    if winner(board) is not None:
        return []
    return [(r, c) for r, row in enumerate(board) for c, cell in enumerate(row) if cell * player >= 0]


def apply_move(board: Board, player: int, move: Move) -> Board:
    after = [list(row) for row in board]
    after[move[0]][move[1]] += player
    changed = [move]
    for row, column in changed:  # The list grows as cells explode.
        around = neighbours(row, column, len(after), len(after[0]))
        if abs(after[row][column]) >= len(around):
            if not has_pieces(after, -player):
                break
            after[row][column] -= player * len(around)
            for r, c in around:
                after[r][c] = player * (abs(after[r][c]) + 1)
            changed += around
    return after


def evaluate(board: Board, player: int) -> float:
    """Pieces alone will do: a winner has them all, which no unfinished board can match."""
    return player * sum(map(sum, board))


def turns(board: Board, player: int) -> list[tuple[Move | None, Board]]:
    return [(move, apply_move(board, player, move)) for move in legal_moves(board, player)]


def build_tree(board: Board, player: int, height: int) -> Node:
    return game_search.grow(Node(board, player), height, turns)


def minimax(node: Node, player: int) -> float:
    return game_search.tree_value(node, player, evaluate)


def choose_move(board: Board, player: int, height: int = 4) -> Move | None:
    return game_search.best_move(board, player, height, turns, evaluate)


def play(height: int = 2) -> None:
    game_console.play(
        game_console.Game(render, legal_moves, apply_move, winner, choose_move), initial_board(), height
    )


if __name__ == "__main__":
    game_console.main(
        play, "Critical Mass. You are +. A cell with as many pieces as neighbours explodes and takes them."
    )
