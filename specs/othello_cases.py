"""Othello positions, drawn from a fixed stock of random games so that the rare ones are sure to be there."""

from functools import cache
from random import Random

import game_cases
import othello
from game_cases import Position, choice_case, pick, play_out, tree_case, value_case
from game_search import Move, Node

from grader import Case

# The seeds of games that end as few do: in a draw, in a win by one, or with empty cells.
RARE_GAMES = (14, 25, 33, 116, 190, 234, 304, 1265, 2416, 5672)
ORDINARY_GAMES = range(14)


@cache
def games() -> list[list[Position]]:
    return [
        play_out(othello, othello.initial_board(), Random(number))
        for number in (*ORDINARY_GAMES, *RARE_GAMES)
    ]


@cache
def positions(first: int, last: int) -> list[Position]:
    """Those after `first` to `last` turns, the earliest first. Negative numbers count from the end."""
    return [
        game[turn] for turn in range(first, last + 1) for game in games() if -len(game) <= turn < len(game)
    ]


@cache
def passes(lead: int = 0) -> list[Position]:
    """Positions `lead` turns before a player must pass."""
    return [
        game[turn - lead]
        for game in games()
        for turn in range(lead, len(game) - 1)
        if game[turn].board == game[turn + 1].board
    ]


def varied(rng: Random, position: Position) -> Position:
    """One of the four mirror images that leave the starting board as it is, so it is reachable too."""
    board = position.board
    if rng.randrange(2):
        board = [list(column) for column in zip(*board, strict=True)]
    if rng.randrange(2):
        board = [row[::-1] for row in board[::-1]]
    return Position(board, position.player)


def mirrored(rng: Random, case: Case) -> Case:
    return Case(varied(rng, Position(case.args[0], 1)).board, *case.args[1:])


def early_position(rng: Random) -> Case:
    return Case(*varied(rng, rng.choice(positions(1, 7))))


def late_position(rng: Random) -> Case:
    stock = rng.choice([positions(8, 50)] * 6 + [positions(-10, -2), passes(), positions(-1, -1)])
    return Case(*varied(rng, rng.choice(stock)))


def lines_turned(position: Position, move: Move) -> int:
    turned = othello.flips(position.board, position.player, move)
    return sum(bool(line) and line[0] in turned for line in othello.lines_from(move))


def move_case(rng: Random, stock: list[Position], fewest: int, most: int) -> Case:
    def wanted(position: Position) -> list[Move]:
        return [
            move for move in othello.legal_moves(*position) if fewest <= lines_turned(position, move) <= most
        ]

    position = varied(rng, pick(rng, stock, wanted))
    return Case(*position, rng.choice(wanted(position)))


def one_line_move(rng: Random) -> Case:
    return move_case(rng, positions(0, 12), 1, 1)


def several_lines_move(rng: Random) -> Case:
    return move_case(rng, positions(3, 55), rng.choice((2, 2, 3, 4)), 8)


def runs_off(position: Position, move: Move, must_close: bool) -> bool:
    """Whether a line of the opponent's discs runs off the board, to meet one of the mover's beyond it."""
    board, player = position
    for down, across in othello.DIRECTIONS:
        row, column = move[0] + down, move[1] + across
        while -8 <= row < 8 and -8 <= column < 8 and board[row][column] == -player:
            row, column = row + down, column + across
        is_past_edge = min(row, column) < 0 or max(row, column) > 7
        is_closed = board[row % 8][column % 8] == player
        if is_past_edge and (row, column) != (move[0] + down, move[1] + across) and is_closed >= must_close:
            return True
    return False


def edge_move(rng: Random) -> Case:
    must_close = rng.randrange(3) > 0
    while True:
        position = varied(rng, pick(rng, positions(10, 59), lambda each: othello.legal_moves(*each)))
        if moves := [move for move in othello.legal_moves(*position) if runs_off(position, move, must_close)]:
            return Case(*position, rng.choice(moves))


def judged_board(rng: Random) -> Case:
    if rng.randrange(2):  # Unmirrored, these are few enough that a key holds them all.
        return Case(rng.choice(games()[len(ORDINARY_GAMES) :])[-1].board)
    stock = rng.choice((positions(0, 58), positions(-1, -1), passes(), passes()))
    return Case(varied(rng, rng.choice(stock)).board)


def open_tree(rng: Random) -> Case:
    return mirrored(rng, tree_case(othello, rng, positions(0, 20), (0, 1, 2, 2, 3, 3)))


def ending_tree(rng: Random) -> Case:
    """With no pass on the way, so that a missing pass is charged to one criterion."""
    while True:
        case = tree_case(othello, rng, positions(-3, -1), (1, 2, 3, 4))
        if not has_pass(othello.build_tree(*case.args)):
            return mirrored(rng, case)


def has_pass(node: Node) -> bool:
    return any(child.move is None or has_pass(child) for child in node.children)


def passing_tree(rng: Random) -> Case:
    lead = rng.randrange(3)
    return mirrored(rng, tree_case(othello, rng, passes(lead), range(lead + 1, 5)))


def value_for_mover(rng: Random) -> Case:
    return value_case(mirrored(rng, tree_case(othello, rng, positions(0, 45), (0, 1, 2, 2, 3, 3), 500)), 1)


def value_for_other(rng: Random) -> Case:
    return value_case(mirrored(rng, tree_case(othello, rng, positions(0, 45), (0, 1, 2, 2, 3, 3), 500)), -1)


def value_at_the_end(rng: Random) -> Case:
    stock = rng.choice((positions(-6, -1), passes(0), passes(1), passes(2)))
    return value_case(mirrored(rng, tree_case(othello, rng, stock, (2, 3, 4, 4))), rng.choice((1, -1)))


def shallow_choice(rng: Random) -> Case:
    if rng.randrange(3) == 2:
        return Case(*varied(rng, rng.choice(rng.choice((passes(), positions(-1, -1))))), rng.randint(1, 2))
    return mirrored(rng, choice_case(othello, rng, positions(2, 55), rng.randint(1, 2)))


def deep_choice(rng: Random) -> Case:
    stock = rng.choice((positions(-9, -4), positions(-9, -4), passes(1) + passes(2) + passes(3)))
    return mirrored(rng, choice_case(othello, rng, stock, rng.choice((3, 4, 4))))


def best_moves(case: Case) -> list[Move | None]:
    return game_cases.best_moves(othello, case)
