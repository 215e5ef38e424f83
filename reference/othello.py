"""Othello against the computer."""

from functools import cache

import game_console
import game_search
from game_search import Board, Move, Node

SIZE = 8
DISCS = {1: "X", -1: "O", 0: "."}
SQUARES = [(row, column) for row in range(SIZE) for column in range(SIZE)]
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def line_from(square: Move, direction: Move) -> list[Move]:
    """The squares from next to this one up to the edge."""
    row, column = square[0] + direction[0], square[1] + direction[1]
    is_inside = 0 <= row < SIZE and 0 <= column < SIZE
    return [(row, column), *line_from((row, column), direction)] if is_inside else []


@cache
def lines_from(square: Move) -> list[list[Move]]:
    return [line_from(square, direction) for direction in DIRECTIONS]


def initial_board() -> Board:
    board = [[0] * SIZE for _ in range(SIZE)]
    board[3][4] = board[4][3] = 1
    board[3][3] = board[4][4] = -1
    return board


def render(board: Board) -> str:
    return game_console.labelled([[DISCS[cell] for cell in row] for row in board])


def flips(board: Board, player: int, square: Move) -> list[Move]:
    """The opponent's discs that lie in an unbroken line between this square and one of the player's."""
    turned = []
    for line in lines_from(square):
        for distance, (row, column) in enumerate(line):
            if board[row][column] != -player:
                if board[row][column] == player:
                    turned += line[:distance]
                break
    return turned


def legal_moves(board: Board, player: int) -> list[Move]:
    return [
        (row, column)
        for row, column in SQUARES
        if not board[row][column] and flips(board, player, (row, column))
    ]


def apply_move(board: Board, player: int, move: Move) -> Board:
    after = [list(row) for row in board]
    for row, column in [move, *flips(board, player, (move[0], move[1]))]:
        after[row][column] = player
    return after


def lead(board: Board) -> int:
    """How many more discs player 1 has than player -1."""
    return sum(map(sum, board))


def winner(board: Board) -> int | None:
    if legal_moves(board, 1) or legal_moves(board, -1):
        return None
    return (lead(board) > 0) - (lead(board) < 0)


def evaluate(board: Board, player: int) -> float:
    """Discs, with corners worth more while there is still room to play, as they can never be turned."""
    corners = board[0][0] + board[0][-1] + board[-1][0] + board[-1][-1]
    return player * (lead(board) + (10 * corners if corners and winner(board) is None else 0))


def turns(board: Board, player: int) -> list[tuple[Move | None, Board]]:
    if moves := legal_moves(board, player):
        return [(move, apply_move(board, player, move)) for move in moves]
    return [(None, board)] if legal_moves(board, -player) else []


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
    game_console.main(play, "Othello. You are X. Trap a line of O between two of your discs to turn it.")
