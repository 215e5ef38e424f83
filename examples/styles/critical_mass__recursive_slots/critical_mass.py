"""Depth-first explosions in a helper class, slotted nodes and camelCase names."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, field


@dataclass(slots=True)
class Node:
    board: list
    player: int
    move: tuple | None = None
    children: list = field(default_factory=list)

    @property
    def isLeaf(self):
        return not self.children


class Reactor:
    __slots__ = ("grid", "player")

    def __init__(self, board, player):
        self.grid, self.player = [list(row) for row in board], player

    def around(self, r, c):
        steps = ((r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c))
        return [(y, x) for y, x in steps if 0 <= y < len(self.grid) and 0 <= x < len(self.grid[0])]

    def add(self, r, c):
        self.grid[r][c] = self.player * (abs(self.grid[r][c]) + 1)

    def settle(self, r, c):
        cells = self.around(r, c)
        while abs(self.grid[r][c]) >= len(cells) and winner(self.grid) is None:
            self.grid[r][c] -= self.player * len(cells)
            for cell in cells:
                self.add(*cell)
            for cell in cells:
                self.settle(*cell)


def initialBoard():
    return [[0] * 6 for _ in range(5)]


def render(board):
    head = "r\\c" + "".join(f"{c:>4}" for c in range(len(board[0])))
    rows = (f"{r:>3}" + "".join(f"{cell:>+4}" if cell else "   ·" for cell in row) for r, row in enumerate(board))
    return "\n".join([head, *rows])


def legalMoves(board, player):
    if winner(board) is not None:
        return []
    return [(r, c) for r, row in enumerate(board) for c, cell in enumerate(row) if cell * player >= 0][::-1]


def applyMove(board, player, move):
    reactor = Reactor(board, player)
    reactor.add(*move)
    reactor.settle(*move)
    return reactor.grid


def winner(board):
    total = sum(map(sum, board))
    if total >= 2 and min(map(min, board)) >= 0:
        return 1
    if total <= -2 and max(map(max, board)) <= 0:
        return -1
    return None


def evaluate(board, player):
    if winner(board) is not None:
        return 2.0 if winner(board) == player else -2.0
    return math.tanh(player * sum((cell > 0) - (cell < 0) for row in board for cell in row) / 10)


def buildTree(board, player, height):
    root = Node(board, player)
    level = [root]
    for _ in range(height):
        for node in level:
            node.children.extend(
                Node(applyMove(node.board, node.player, move), -node.player, move)
                for move in legalMoves(node.board, node.player)
            )
        level = [child for node in level for child in node.children]
    return root


def minimax(node, player):
    if node.isLeaf:
        return evaluate(node.board, player)
    values = sorted(minimax(child, player) for child in node.children)
    return values[-1 if node.player == player else 0]


def chooseMove(board, player, height=4):
    byValue = defaultdict(list)
    for child in buildTree(board, player, height).children:
        byValue[minimax(child, player)].append(child.move)
    return random.Random().choice(byValue[max(byValue)]) if byValue else None


def askMove(board):
    try:
        move = tuple(map(int, input("ROW COLUMN: ").split()))
    except ValueError:
        move = None
    if move in legalMoves(board, 1):
        return move
    print("That is no move. Here is the board again:", render(board), sep="\n")
    return askMove(board)


def play(height=2):
    board, player = initialBoard(), 1
    while winner(board) is None:
        move = askMove(board) if player == 1 else chooseMove(board, -1, height)
        board = applyMove(board, player, move)
        print(render(board))
        print("You play" if player == 1 else "Computer plays", *move)
        player = -player
    print("You win" if winner(board) == 1 else "Computer wins", end="")


if __name__ == "__main__":
    play()
