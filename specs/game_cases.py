"""What the two games' generators share. Every position comes from a game that was really played."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

from game_search import Board, Move

from grader import Call, Case

T = TypeVar("T")
MAX_NODES = 1500  # A plain solution with deepcopy must finish in a tenth of the time limit.


class Position(NamedTuple):
    board: Board
    player: int


class TooLarge(Exception):
    pass


def play_out(game: Any, board: Board, rng: Random) -> list[Position]:
    """Every position of one random game, the finished one last."""
    history = [Position(board, 1)]
    while True:
        board, player = history[-1]
        if moves := game.legal_moves(board, player):
            board = game.apply_move(board, player, rng.choice(moves))
        elif game.winner(board) is not None:
            return history
        history.append(Position(board, -player))


def pick(rng: Random, options: Sequence[T], is_wanted: Callable[[T], object]) -> T:
    """The first wanted option from a random place on. Earlier options are the simpler ones."""
    start = rng.randrange(len(options))
    return next(each for at in range(len(options)) if is_wanted(each := options[(start + at) % len(options)]))


def move_values(game: Any, position: Position, height: int, most: int = MAX_NODES) -> dict[Move | None, int]:
    """Each move's minimax value under the plain evaluation. Raises TooLarge past `most` nodes."""
    room = [most]

    def value(board: Board, mover: int, height: int) -> int:
        turns = game.turns(board, mover) if height else []
        room[0] -= len(turns)
        if room[0] < 0:
            raise TooLarge
        return max(
            (-value(after, -mover, height - 1) for _, after in turns), default=mover * sum(map(sum, board))
        )

    turns = game.turns(*position)
    room[0] -= len(turns)
    return {move: -value(after, -position.player, height - 1) for move, after in turns}


def best_of(values: dict[Move | None, int]) -> list[Move | None]:
    return [move for move, value in values.items() if value == max(values.values())] or [None]


def fits(game: Any, position: Position, height: int, most: int) -> bool:
    width = max(len(game.legal_moves(position.board, player)) for player in (1, -1))
    if width**height > most:
        return False
    try:
        return height == 0 or move_values(game, position, height, most) is not None
    except TooLarge:
        return False


def tree_case(
    game: Any, rng: Random, positions: Sequence[Position], heights: Sequence[int], most: int = 250
) -> Case:
    board, player = position = rng.choice(positions)
    height = rng.choice(heights)
    while not fits(game, position, height, most):
        height -= 1
    return Case(board, player, height)


def value_case(tree: Case, sign: int) -> Case:
    """The tree is built by the student's own build_tree, so it is made of their own Nodes."""
    return Case(Call("build_tree", *tree.args), sign * tree.args[1])


def choice_case(game: Any, rng: Random, positions: Sequence[Position], height: int) -> Case:
    """A position in which a search one level shallower would often go wrong."""

    def is_telling(position: Position) -> bool:
        if len(game.legal_moves(*position)) < 2 or not fits(game, position, height, MAX_NODES):
            return False
        values = move_values(game, position, height)
        if height == 1:
            return len(best_of(values)) * 2 <= len(values)
        shallower = best_of(move_values(game, position, height - 1))
        return len(set(shallower) - set(best_of(values))) * 2 >= len(shallower)

    board, player = pick(rng, positions, is_telling)
    return Case(board, player) if height == 4 and rng.randrange(2) else Case(board, player, height)


def best_moves(game: Any, case: Case) -> list[Move | None]:
    board, player, *rest = case.args
    height = rest[0] if rest else 4
    return best_of(move_values(game, Position(board, player), height))
