"""Bitboards, a tree that grows on demand, negamax and camelCase names."""

import random
import sys
from dataclasses import dataclass
from functools import cached_property, lru_cache

FULL = 2**64 - 1
NOT_LEFT, NOT_RIGHT = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
STEPS = {1: NOT_LEFT, 9: NOT_LEFT, -7: NOT_LEFT, -1: NOT_RIGHT, -9: NOT_RIGHT, 7: NOT_RIGHT, 8: FULL, -8: FULL}
COLOURS = {1: "\x1b[31mO\x1b[0m", -1: "\x1b[34mO\x1b[0m", 0: "."}


def shift(bits, step):
    return (bits << step if step > 0 else bits >> -step) & STEPS[step]


def pack(board, player):
    return sum(1 << 8 * r + c for r, row in enumerate(board) for c, cell in enumerate(row) if cell == player)


@lru_cache(maxsize=4096)
def openings(mine, theirs):
    found = 0
    for step in STEPS:
        front = shift(mine, step) & theirs
        while front:
            front = shift(front, step)
            found |= front & ~(mine | theirs)
            front &= theirs
    return found


@dataclass
class Node:
    board: list
    player: int
    height: int
    move: list | None = None

    @cached_property
    def children(self):
        if self.height == 0 or winner(self.board) is not None:
            return []
        return [
            Node(applyMove(self.board, self.player, move) if move else self.board, -self.player, self.height - 1, move)
            for move in legalMoves(self.board, self.player) or [None]
        ]


def initialBoard():
    board = [[0] * 8 for _ in range(8)]
    board[3][3:5], board[4][3:5] = (-1, 1), (1, -1)
    return board


def render(board):
    return "\n".join("".join(COLOURS[cell] for cell in row) for row in reversed(board))


def legalMoves(board, player):
    found = openings(pack(board, player), pack(board, -player))
    return [list(divmod(index, 8)) for index in range(64) if found >> index & 1]


def applyMove(board, player, move):
    mine, theirs = pack(board, player), pack(board, -player)
    gained = disc = 1 << 8 * move[0] + move[1]
    for step in STEPS:
        line, front = 0, shift(disc, step)
        while front & theirs:
            line, front = line | front, shift(front, step)
        if front & mine:
            gained |= line
    return [[player if gained >> 8 * r + c & 1 else board[r][c] for c in range(8)] for r in range(8)]


def winner(board):
    first, second = pack(board, 1), pack(board, -1)
    if openings(first, second) or openings(second, first):
        return None
    return max(-1, min(1, first.bit_count() - second.bit_count()))


def evaluate(board, player):
    if (result := winner(board)) is not None:
        return 1000 * result * player
    mine, theirs = pack(board, player), pack(board, -player)
    ours, others = openings(mine, theirs).bit_count(), openings(theirs, mine).bit_count()
    return (ours - others) / (ours + others)


def buildTree(board, player, height):
    return Node(board, player, height)


def negamax(node):
    return max(-negamax(child) for child in node.children) if node.children else evaluate(node.board, node.player)


def minimax(node, player):
    return negamax(node) * node.player * player


def chooseMove(board, player, height=4):
    options = list(buildTree(board, player, height).children)
    random.shuffle(options)
    return min(options, key=negamax).move if options else None


class Person:
    def pick(self, board):
        while True:
            sys.stdout.write("row column> ")
            try:
                move = [int(word) for word in input().split()]
            except ValueError:
                continue
            if move in legalMoves(board, 1):
                return move


@dataclass
class Computer:
    height: int

    def pick(self, board):
        row, column = move = chooseMove(board, -1, self.height)
        print(f"Computer plays {row} {column}")
        return move


def play(height=2):
    board, sides = initialBoard(), {1: Person(), -1: Computer(height)}
    while winner(board) is None:
        for player, side in sides.items():
            if legalMoves(board, player):
                board = applyMove(board, player, side.pick(board))
                print(render(board), end="\n\n")
    print({1: "You win", -1: "Computer wins", 0: "Draw"}[winner(board)])


if __name__ == "__main__":
    play()
