"""Known wrong versions of Critical Mass's rules. Each gets the reference module first."""

from typing import Any


def _moved(game: Any, board: Any, player: int, move: Any, fault: str) -> Any:
    after = [list(row) for row in board]
    after[move[0]][move[1]] += player
    cells = [(row, column) for row in range(len(board)) for column in range(len(board[0]))]
    around = {cell: game.neighbours(*cell, len(board), len(board[0])) for cell in cells}
    while fault == "never stops" or game.has_pieces(after, -player):
        if not (
            full := [
                (row, column) for row, column in cells if abs(after[row][column]) >= len(around[row, column])
            ]
        ):
            break
        for row, column in full:
            surplus = 0 if fault == "loses surplus" else abs(after[row][column]) - len(around[row, column])
            after[row][column] = player * surplus
            for r, c in around[row, column]:
                owner = -player if fault == "does not capture" and after[r][c] * player < 0 else player
                after[r][c] = owner * (abs(after[r][c]) + 1)
        if fault in ("no chain", "does not capture"):
            break
    return after


def never_stops(game: Any, board: Any, player: int, move: Any) -> Any:
    return _moved(game, board, player, move, "never stops")


def no_chain(game: Any, board: Any, player: int, move: Any) -> Any:
    return _moved(game, board, player, move, "no chain")


def loses_surplus(game: Any, board: Any, player: int, move: Any) -> Any:
    return _moved(game, board, player, move, "loses surplus")


def does_not_capture(game: Any, board: Any, player: int, move: Any) -> Any:
    return _moved(game, board, player, move, "does not capture")


def won_after_first_move(game: Any, board: Any) -> Any:
    return next(
        (each for each in (1, -1) if game.has_pieces(board, each) and not game.has_pieces(board, -each)), None
    )
