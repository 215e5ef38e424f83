"""Play a board game against the computer in a terminal."""

import sys
from collections.abc import Callable
from typing import NamedTuple

from game_search import Board, Move

ENDINGS = {1: "You win", -1: "Computer wins", 0: "Draw"}


class Game(NamedTuple):
    render: Callable[[Board], str]
    legal_moves: Callable[[Board, int], list[Move]]
    apply_move: Callable[[Board, int, Move], Board]
    winner: Callable[[Board], int | None]
    choose_move: Callable[[Board, int, int], Move | None]


def labelled(rows: list[list[str]]) -> str:
    """A grid of cells under its column numbers and beside its row numbers."""
    lines = [["", *range(len(rows[0]))], *([number, *row] for number, row in enumerate(rows))]
    return "\n".join("".join(f"{cell:>4}" for cell in line) for line in lines)


def ask(moves: list[Move]) -> Move:
    by_text = {f"{row} {column}": (row, column) for row, column in moves}
    print("You can play:", ", ".join(by_text))
    while (typed := " ".join(input("Your move (ROW COLUMN): ").split())) not in by_text:
        print("That is not one of your moves. Type a row and a column with a space between.")
    return by_text[typed]


def play(game: Game, board: Board, height: int) -> None:
    print(game.render(board))
    player = 1
    while (result := game.winner(board)) is None:
        if player == 1:
            moves = game.legal_moves(board, player)
            move = ask(moves) if moves else None
        elif move := game.choose_move(board, player, height):
            print("Computer plays", *move)
        if move:
            board = game.apply_move(board, player, move)
            print(game.render(board), end="\n\n")
        else:
            print("No move is possible, so the turn passes.")
        player = -player
    print(ENDINGS[result])


def main(start: Callable[[int], None], rules: str) -> None:
    """Run a game from the command line, where an argument gives the height of the search."""
    if sys.argv[1:] not in ([], ["1"], ["2"], ["3"], ["4"]):
        sys.exit(f"usage: python {sys.argv[0]} [HEIGHT], where HEIGHT is 1 to 4")
    print(rules, "Ctrl-C ends the game.", sep="\n", end="\n\n")
    try:
        start(int(sys.argv[1]) if sys.argv[1:] else 2)
    except (KeyboardInterrupt, EOFError):
        print("\nGoodbye.")
