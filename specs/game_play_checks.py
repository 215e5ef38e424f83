"""As much of `play` as needs no reference: a game is followed by the student's own rules."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any

from grader.checks import run

ENDINGS = {1: "You win", -1: "Computer wins", 0: "Draw"}
NO_MOVES = ("", "hello", "x y", "1", "1 y", "99 0", "0 99")


class Person:
    def __init__(self, game: Any, rng: Random, slips: Sequence[str]) -> None:
        self._game, self._rng, self._slips = game, rng, list(slips)
        self.board = game.initial_board()
        self._read, self._typed = 0, ""

    def moves(self, player: int) -> list[tuple[int, ...]]:
        return sorted(map(tuple, self._game.legal_moves(self.board, player)))

    def next_line(self, screen: str) -> str:
        self.follow(screen)
        assert self._game.winner(self.board) is None, (
            "By your winner the game is over, but play asks for input."
        )
        assert self.moves(1), f"After {self._typed!r} you have no legal move, but play asks for one."
        if self._slips:
            self._typed = self._slips.pop()
        else:
            move = self._rng.choice(self.moves(1))
            self.board, self._typed = self._game.apply_move(self.board, 1, move), f"{move[0]} {move[1]}"
        return self._typed

    def follow(self, screen: str) -> None:
        for row, column in re.findall(r"Computer plays +(\d{1,3}) +(\d{1,3})", screen[self._read :]):
            move = int(row), int(column)
            assert move in self.moves(-1), (
                f"After {self._typed!r} the computer plays {row} {column}, against your legal_moves."
            )
            self.board = self._game.apply_move(self.board, -1, move)
        self._read = len(screen)


def play(game: Any, rng: Random, slips: Sequence[str]) -> None:
    person = Person(game, rng, slips)
    screen = run(game.play, 1, input=person.next_line).screen
    person.follow(screen)
    result, last = game.winner(person.board), screen.rstrip().rpartition("\n")[2]
    assert result in ENDINGS, "play returned, but by your winner the game is not over."
    assert ENDINGS[result] in last, f"The last line should hold {ENDINGS[result]!r}, and is {last[:80]!r}."


def test_a_game_by_your_rules(submission: Any, rng: Random) -> None:
    """play runs a game to its end by your own legal_moves, apply_move and winner."""
    play(submission, rng, ())


def test_what_is_no_move(submission: Any, rng: Random) -> None:
    """play asks again after a line that is no move."""
    play(submission, rng, NO_MOVES)
