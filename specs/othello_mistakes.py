"""Known wrong versions of Othello's rules. Each gets the reference module first."""

from typing import Any


def _closed_lines(
    game: Any, board: Any, player: int, move: Any, lowest: int = 0, diagonals: bool = True
) -> Any:
    lines = []
    for down, across in game.DIRECTIONS:
        line, (row, column) = [], (move[0] + down, move[1] + across)
        while lowest <= row < 8 and lowest <= column < 8 and board[row][column] == -player:
            line.append((row, column))
            row, column = row + down, column + across
        is_closed = lowest <= row < 8 and lowest <= column < 8 and board[row][column] == player
        if line and is_closed and (diagonals or not (down and across)):
            lines.append(line)
    return lines


def _empty(game: Any, board: Any) -> Any:
    return [(row, column) for row, column in game.SQUARES if not board[row][column]]


def moves_wrap_around(game: Any, board: Any, player: int) -> Any:
    return [move for move in _empty(game, board) if _closed_lines(game, board, player, move, lowest=-8)]


def moves_without_diagonals(game: Any, board: Any, player: int) -> Any:
    return [move for move in _empty(game, board) if _closed_lines(game, board, player, move, diagonals=False)]


def moves_once_per_line(game: Any, board: Any, player: int) -> Any:
    return [move for move in _empty(game, board) for _ in _closed_lines(game, board, player, move)]


def _turned(board: Any, player: int, move: Any, lines: Any) -> Any:
    after = [list(row) for row in board]
    for row, column in [move, *(square for line in lines for square in line)]:
        after[row][column] = player
    return after


def shallow_copy(game: Any, board: Any, player: int, move: Any) -> Any:
    board[:] = _turned(board, player, move, _closed_lines(game, board, player, move))
    return board


def turns_wrap_around(game: Any, board: Any, player: int, move: Any) -> Any:
    return _turned(board, player, move, _closed_lines(game, board, player, move, lowest=-8))


def turns_without_diagonals(game: Any, board: Any, player: int, move: Any) -> Any:
    return _turned(board, player, move, _closed_lines(game, board, player, move, diagonals=False))


def turns_first_line_only(game: Any, board: Any, player: int, move: Any) -> Any:
    return _turned(board, player, move, _closed_lines(game, board, player, move)[:1])


def _leader(game: Any, board: Any) -> Any:
    return (game.lead(board) > 0) - (game.lead(board) < 0)


def over_when_full(game: Any, board: Any) -> Any:
    return None if _empty(game, board) else _leader(game, board)


def over_when_one_is_stuck(game: Any, board: Any) -> Any:
    return None if game.legal_moves(board, 1) and game.legal_moves(board, -1) else _leader(game, board)


def no_pass(game: Any, board: Any, player: int, height: int) -> Any:
    def moves_only(board: Any, player: int) -> Any:
        return [(move, after) for move, after in game.turns(board, player) if move]

    return game.game_search.grow(game.Node(board, player), height, moves_only)
