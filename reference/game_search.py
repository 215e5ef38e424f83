"""Game trees and minimax for any game of two players, 1 and -1, who take turns."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

Board = list[list[int]]
Move = tuple[int, int]
# What a player can do: each move (None for a pass) with the board it leaves. Empty once the game is over.
Turns = Callable[[Board, int], list[tuple[Move | None, Board]]]
Evaluate = Callable[[Board, int], float]


@dataclass
class Node:
    board: Board
    player: int
    move: Move | None = None
    children: list[Node] = field(default_factory=list)


def grow(node: Node, height: int, turns: Turns) -> Node:
    """Give a node its descendants, `height` levels deep."""
    if height > 0:
        for move, board in turns(node.board, node.player):
            node.children.append(grow(Node(board, -node.player, move), height - 1, turns))
    return node


def tree_value(node: Node, player: int, evaluate: Evaluate) -> float:
    """`player` picks the highest value, and the opponent the lowest."""
    if not node.children:
        return evaluate(node.board, player)
    pick = max if node.player == player else min
    return pick(tree_value(child, player, evaluate) for child in node.children)


def best_move(board: Board, player: int, height: int, turns: Turns, evaluate: Evaluate) -> Move | None:
    """The move that minimax prefers, found without building the tree or visiting most of it."""

    def value(board: Board, mover: int, height: int, floor: float, ceiling: float) -> float:
        """The board's worth to `mover`. Only values between floor and ceiling can change the choice."""
        boards = [after for _, after in turns(board, mover)] if height else []
        if not boards:
            return evaluate(board, mover)
        for after in boards:
            floor = max(floor, -value(after, -mover, height - 1, -ceiling, -floor))
            if floor >= ceiling:
                break
        return floor

    options = turns(board, player)
    random.shuffle(options)  # The first of the best is then a fair pick among equals.
    chosen, best = None, -math.inf
    for move, after in options:
        worth = -value(after, -player, height - 1, -math.inf, -best)
        if worth > best:
            chosen, best = move, worth
    return chosen
