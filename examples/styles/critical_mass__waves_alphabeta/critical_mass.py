"""Explosions in simultaneous waves, tuple boards, and alpha-beta that builds no tree."""

import math
import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple


class Move(NamedTuple):
    row: int
    column: int


class Node(NamedTuple):
    board: tuple
    player: int
    move: Move | None
    children: tuple


@cache
def neighbours(rows, columns):
    cells = [Move(r, c) for c in range(columns) for r in range(rows)]
    return {a: [b for b in cells if math.dist(a, b) == 1] for a in cells}


def layout(board):
    return neighbours(len(board), len(board[0]))


def initial_board():
    return ((0,) * 6,) * 5


def render(board):
    rule = "+" + "-----+" * len(board[0])
    rows = ("|" + "|".join(("x" * cell + "o" * -cell).center(5) for cell in row) + "|" for row in board)
    return rule + "".join(f"\n{row}\n{rule}" for row in rows)


def winner(board):
    low, high = min(map(min, board)), max(map(max, board))
    if low < 0 < high or abs(sum(map(sum, board))) < 2:
        return None
    return 1 if high > 0 else -1


def legal_moves(board, player):
    if winner(board):
        return ()
    return tuple(move for move in layout(board) if board[move.row][move.column] * player >= 0)


def apply_move(board, player, move):
    near, grid = layout(board), [list(row) for row in board]
    arriving = {Move(*move): 1}
    while True:
        for (r, c), pieces in arriving.items():
            grid[r][c] = player * (abs(grid[r][c]) + pieces)
        full = [(r, c) for r, c in arriving if abs(grid[r][c]) >= len(near[r, c])]
        if not full or winner(grid):
            return tuple(map(tuple, grid))
        arriving = defaultdict(int)
        for r, c in full:
            grid[r][c] -= player * len(near[r, c])
            arriving[r, c] += 0  # Its surplus may fill it again.
            for cell in near[r, c]:
                arriving[cell] += 1


def evaluate(board, player):
    if result := winner(board):
        return math.inf * result * player
    return player * sum(board[r][c] / len(near) for (r, c), near in layout(board).items())


def build_tree(board, player, height, move=None):
    moves = legal_moves(board, player) if height else ()
    children = (build_tree(apply_move(board, player, each), -player, height - 1, each) for each in moves)
    return Node(board, player, move, tuple(children))


def minimax(node, player):
    best = max if node.player == player else min
    return best(minimax(child, player) for child in node.children) if node.children else evaluate(node.board, player)


def search(board, player, height, alpha, beta):
    if height == 0 or winner(board):
        return evaluate(board, player)
    best = -math.inf
    for move in legal_moves(board, player):
        best = max(best, -search(apply_move(board, player, move), -player, height - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best


def choose_move(board, player, height=4):
    moves = legal_moves(board, player)
    chosen, best = None, -math.inf
    # The first best move of a shuffled list is a fair pick among equals.
    for move in random.sample(moves, len(moves)):
        value = -search(apply_move(board, player, move), -player, height - 1, -math.inf, -best)
        if chosen is None or value > best:
            chosen, best = move, value
    return chosen


def play(height=2):
    print("CRITICAL MASS\nYou win by taking every piece. You are x, and the computer plays o.")
    board, player = initial_board(), 1
    while not winner(board):
        if player == 1:
            options = {f"{r} {c}": (r, c) for r, c in legal_moves(board, 1)}
            while (typed := " ".join(input("Where to? Type row and column, like 0 0:\n> ").split())) not in options:
                print(f"I cannot play {typed!r} for you. Try again.")
            move = options[typed]
        else:
            move = choose_move(board, -1, height)
            print(f"Computer plays {move.row} {move.column}. Take that!")
        board, player = apply_move(board, player, move), -player
        print(render(board))
    print("Well played. You win!" if winner(board) == 1 else "Bad luck. Computer wins!")


if __name__ == "__main__":
    play()
