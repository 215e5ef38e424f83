"""Known wrong versions of the search, for either game. Each gets the reference module first."""

import random
from typing import Any


def _tree(game: Any, board: Any, player: int, height: int, move: Any = None) -> Any:
    return game.game_search.grow(game.Node(board, player, move), height, game.turns)


def player_never_changes(game: Any, board: Any, player: int, height: int) -> Any:
    node = game.Node(board, player)
    for move, after in game.turns(board, player) if height else ():
        node.children.append(player_never_changes(game, after, player, height - 1))
        node.children[-1].move = move
    return node


def one_level_too_many(game: Any, board: Any, player: int, height: int) -> Any:
    return _tree(game, board, player, height + 1)


def children_have_no_move(game: Any, board: Any, player: int, height: int) -> Any:
    turns = game.turns(board, player) if height else ()
    return game.Node(
        board, player, None, [children_have_no_move(game, after, -player, height - 1) for _, after in turns]
    )


def always_maximises(game: Any, node: Any, player: int) -> Any:
    return max(
        (game.minimax(child, player) for child in node.children), default=game.evaluate(node.board, player)
    )


def leaves_for_the_mover(game: Any, node: Any, player: int) -> Any:
    pick = max if node.player == player else min
    return pick(
        (game.minimax(child, player) for child in node.children),
        default=game.evaluate(node.board, node.player),
    )


def root_always_maximises(game: Any, node: Any, player: int, is_highest: bool = True) -> Any:
    values = (root_always_maximises(game, child, player, not is_highest) for child in node.children)
    return (max if is_highest else min)(values, default=game.evaluate(node.board, player))


def _moves_worth(game: Any, board: Any, player: int, height: int, pick: Any) -> list[Any]:
    values = {
        child.move: game.minimax(child, player) for child in _tree(game, board, player, height).children
    }
    return [move for move in values if values[move] == pick(values.values())] or [None]


def first_best_move(game: Any, board: Any, player: int, height: int = 4) -> Any:
    return _moves_worth(game, board, player, height, max)[0]


def ignores_height(game: Any, board: Any, player: int, height: int = 4) -> Any:
    return random.choice(_moves_worth(game, board, player, 1, max))


def worst_move(game: Any, board: Any, player: int, height: int = 4) -> Any:
    return random.choice(_moves_worth(game, board, player, height, min))
