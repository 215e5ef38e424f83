"""Critical Mass positions from random games on boards of several sizes, and the acceptors of won boards."""

from functools import cache
from random import Random
from typing import Any

import critical_mass
import game_cases
from game_cases import Position, choice_case, pick, play_out, tree_case, value_case
from game_search import Board, Move, Node

from grader import Case

SMALL = ((2, 2), (2, 3), (3, 2), (3, 3), (2, 4))
SIZES = (*SMALL, (3, 4), (4, 3), (4, 4), (5, 6), (7, 5))
GAMES_PER_SIZE = 10


@cache
def games(sizes: tuple[Move, ...]) -> list[list[Position]]:
    boards = [[[0] * columns for _ in range(rows)] for rows, columns in sizes]
    return [
        play_out(critical_mass, board, Random(number)) for board in boards for number in range(GAMES_PER_SIZE)
    ]


def game(rng: Random, sizes: tuple[Move, ...] = SIZES) -> list[Position]:
    """A game from the stock, perhaps mirrored."""
    down, across = rng.choice((1, -1)), rng.choice((1, -1))
    return [
        Position([row[::across] for row in board[::down]], player)
        for board, player in rng.choice(games(sizes))
    ]


def open_position(rng: Random) -> Case:
    return Case(*rng.choice(game(rng)[2:-1]))


def first_or_last_position(rng: Random) -> Case:
    return Case(*game(rng)[rng.choice((0, 1, -1))])


def judged_board(rng: Random) -> Case:
    history = game(rng)
    return Case(history[rng.choice((0, 1, 2, -1, -1, -2, rng.randrange(len(history))))].board)


def is_full(board: Board, move: Move, extra: int) -> bool:
    row, column = move
    return abs(board[row][column]) + extra >= len(
        critical_mass.neighbours(row, column, len(board), len(board[0]))
    )


def kind_of(position: Position, move: Move) -> str:
    board, player = position
    if not is_full(board, move, 1):
        return "quiet"
    if critical_mass.winner(critical_mass.apply_move(board, player, move)):
        return "winning"
    around = critical_mass.neighbours(*move, len(board), len(board[0]))
    return "chain" if any(is_full(board, each, 1) for each in around) else "single"


def move_case(rng: Random, kind: str, sizes: tuple[Move, ...] = SIZES, latest: int = 1000) -> Case:
    def wanted(position: Position) -> list[Move]:
        return [move for move in critical_mass.legal_moves(*position) if kind_of(position, move) == kind]

    while True:
        history = game(rng, sizes)[-latest:]
        if any(map(wanted, reversed(history))):
            position = pick(rng, history, wanted)
            return Case(*position, rng.choice(wanted(position)))


def simple_move(rng: Random) -> Case:
    return move_case(rng, rng.choice(("quiet", "single", "single")))


def chain_move(rng: Random) -> Case:
    """Half are from the end of a game on a large board, where the chains are long."""
    return move_case(rng, "chain", SIZES[-3:], latest=8) if rng.randrange(2) else move_case(rng, "chain")


def winning_move(rng: Random) -> Case:
    return move_case(rng, "winning", latest=3)


def same_or_won_board(case: Case, expected: Board, got: Any) -> bool | str:
    winner = critical_mass.winner(expected)
    if [len(row) for row in got] != [len(row) for row in expected]:
        return "the board has changed its size"
    if not winner:
        return [list(row) for row in got] == expected or "the board is not the one that this move leaves"
    cells = [cell for row in got for cell in row]
    if any(cell != int(cell) or cell * winner < 0 for cell in cells):
        return f"this move wins, so every piece should be player {winner}'s"
    pieces = abs(sum(map(sum, expected)))
    return (
        abs(sum(cells)) == pieces
        or f"any board of {pieces} pieces, all player {winner}'s, is right; this has {abs(sum(cells))}"
    )


def same_tree(case: Case, expected: Any, got: Any, where: str = "at the root") -> bool | str:
    if (verdict := same_or_won_board(case, expected.board, got.board)) is not True:
        return f"{where}, {verdict}"
    if expected.move is None and (got.move is not None or [list(row) for row in got.board] != expected.board):
        return "the root should hold the given board, with move=None"
    if got.player != expected.player:
        return f"{where}, player should be {expected.player}"
    if not isinstance(got.children, (list, tuple)) or len(got.children) != len(expected.children):
        return f"{where}, there should be {len(expected.children)} children"
    children = {tuple(child.move): child for child in got.children}
    for child in expected.children:
        place = f"after {child.move}" if expected.move is None else f"{where} then {child.move}"
        if child.move not in children:
            return f"{where}, the child for the move {child.move} is missing"
        if (verdict := same_tree(case, child, children[child.move], place)) is not True:
            return verdict
    return True


def has_win(node: Node) -> bool:
    return bool(critical_mass.winner(node.board)) or any(map(has_win, node.children))


def open_tree(rng: Random) -> Case:
    while True:
        case = tree_case(critical_mass, rng, game(rng)[2:-1], (0, 1, 2, 2, 3))
        if not has_win(critical_mass.build_tree(*case.args)):
            return case


def ending_tree(rng: Random) -> Case:
    return tree_case(critical_mass, rng, game(rng, SMALL)[-3:], (1, 2, 3, 4))


def opening_tree(rng: Random) -> Case:
    return tree_case(critical_mass, rng, game(rng)[:2], (1, 2, 3, 4))


def value_for_mover(rng: Random) -> Case:
    return value_case(tree_case(critical_mass, rng, game(rng, SIZES[:-1])[2:-1], (0, 1, 2, 2, 3, 3), 600), 1)


def value_for_other(rng: Random) -> Case:
    return value_case(tree_case(critical_mass, rng, game(rng, SIZES[:-1])[2:-1], (0, 1, 2, 2, 3, 3), 600), -1)


def value_at_the_end(rng: Random) -> Case:
    return value_case(
        tree_case(critical_mass, rng, game(rng, SMALL)[-4:], (2, 3, 4, 4), 600), rng.choice((1, -1))
    )


@cache
def positions(sizes: tuple[Move, ...]) -> list[Position]:
    return [position for history in games(sizes) for position in history]


def shallow_choice(rng: Random) -> Case:
    if rng.randrange(4) == 3:
        return Case(*game(rng)[-1], rng.randint(1, 2))
    return choice_case(critical_mass, rng, positions(SIZES[:-1]), rng.randint(1, 2))


def deep_choice(rng: Random) -> Case:
    return choice_case(critical_mass, rng, positions(SMALL), rng.choice((3, 4, 4)))


def best_moves(case: Case) -> list[Move | None]:
    return game_cases.best_moves(critical_mass, case)
