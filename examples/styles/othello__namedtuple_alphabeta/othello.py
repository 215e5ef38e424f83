"""Immutable boards and nodes, alpha-beta, square weights and a chatty game."""

import math
import re
from collections import Counter
from itertools import product
from random import choice
from typing import NamedTuple

CELLS = list(product(range(8), repeat=2))
RAYS = {
    (r, c): [
        [(r + k * dr, c + k * dc) for k in range(1, 8) if 0 <= r + k * dr < 8 and 0 <= c + k * dc < 8]
        for dr, dc in product((-1, 0, 1), repeat=2)
        if dr or dc
    ]
    for r, c in CELLS
}
QUARTER = ((100, -20, 10, 5), (-20, -50, -2, -2), (10, -2, 1, 1), (5, -2, 1, 1))
GLYPHS = {1: "●", -1: "○", 0: " "}


class Node(NamedTuple):
    board: tuple
    player: int
    move: tuple | None = None
    children: tuple = ()


def initial_board():
    discs = {(3, 4): 1, (4, 3): 1, (3, 3): -1, (4, 4): -1}
    return tuple(tuple(discs.get((r, c), 0) for c in range(8)) for r in range(8))


def tally(board):
    return Counter(cell for row in board for cell in row)


def render(board):
    rule = "  +" + "---+" * 8
    lines = ["    " + "   ".join("01234567"), rule]
    for r, row in enumerate(board):
        lines += [f"{r} | " + " | ".join(GLYPHS[cell] for cell in row) + " |", rule]
    discs = tally(board)
    return "\n".join([*lines, f"You {discs[1]} : {discs[-1]} Computer", ""])


def captures(board, player, move):
    for ray in RAYS[move]:
        for length, (r, c) in enumerate(ray):
            if board[r][c] != -player:
                if board[r][c]:
                    yield from ray[:length]
                break


def legal_moves(board, player):
    return tuple(
        (r, c) for r, c in reversed(CELLS) if not board[r][c] and any(captures(board, player, (r, c)))
    )


def apply_move(board, player, move):
    move = tuple(move)
    mine = {move, *captures(board, player, move)}
    return tuple(
        tuple(player if (r, c) in mine else cell for c, cell in enumerate(row)) for r, row in enumerate(board)
    )


def winner(board):
    if legal_moves(board, 1) or legal_moves(board, -1):
        return None
    discs = tally(board)
    return (discs[1] > discs[-1]) - (discs[1] < discs[-1])


def evaluate(board, player):
    result = winner(board)
    if result is not None:
        return result and result * player * math.inf
    placing = sum(QUARTER[min(r, 7 - r)][min(c, 7 - c)] * board[r][c] for r, c in CELLS)
    return player * placing / 7 + len(legal_moves(board, player)) - len(legal_moves(board, -player))


def build_tree(board, player, height, move=None):
    steps = []
    if height:
        steps = [(each, apply_move(board, player, each)) for each in legal_moves(board, player)]
        if not steps and legal_moves(board, -player):
            steps = [(None, board)]
    children = tuple(build_tree(after, -player, height - 1, each) for each, after in steps)
    return Node(board, player, move, children)


def minimax(node, player, alpha=-math.inf, beta=math.inf):
    if not node.children:
        return evaluate(node.board, player)
    for child in node.children:
        value = minimax(child, player, alpha, beta)
        if node.player == player:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if node.player == player else beta


def choose_move(board, player, height=4):
    values = {child.move: minimax(child, player) for child in build_tree(board, player, height).children}
    if not values:
        return None
    best = max(values.values())
    return choice([move for move, value in values.items() if value == best])


def ask(moves):
    print("You could play:", ", ".join(f"{r} {c}" for r, c in moves))
    while True:
        typed = re.fullmatch(r"\s*([0-7])\s+([0-7])\s*", input("Your move, friend (such as 2 3)? "))
        if typed and (move := (int(typed[1]), int(typed[2]))) in moves:
            return move
        print("Sorry, that will not do. Have another go!")


def play(height=2):
    print("Welcome to Othello! You win with more discs. Computer wins with more. Otherwise: Draw.")
    board, player = initial_board(), 1
    print(render(board))
    while (result := winner(board)) is None:
        if moves := legal_moves(board, player):
            if player == 1:
                move = ask(moves)
            else:
                print("Hmm, let me think... ", end="")
                move = choose_move(board, -1, height)
                print("Computer plays", *move)
            board = apply_move(board, player, move)
            print(render(board))
        else:
            print("You have to pass." if player == 1 else "Computer passes.")
        player = -player
    print(f"*** Game over: {('Draw', 'You win', 'Computer wins')[result]}! Thanks for playing. ***")


if __name__ == "__main__":
    play()
