"""Plays the person's side of `play`, following the game from what has been printed so far."""

import re
from collections.abc import Callable
from typing import Any

from game_cases import Position, best_of, move_values
from game_search import Board, Move

Strategy = Callable[[Board, list[Move]], Move]
ENDINGS = {1: "You win", -1: "Computer wins", 0: "Draw"}


class Referee:
    def __init__(
        self, game: Any, height: int, strategy: Strategy, bad_lines: Callable[[Board], list[str]]
    ) -> None:
        self.game, self.height = game, height
        self.position = Position(game.initial_board(), 1)
        self.moves: list[tuple[Position, Move]] = []
        self.events: set[str] = set()
        self._strategy, self._bad_lines = strategy, bad_lines
        self._waiting: list[str] | None = None
        self._typed = ""
        self._read = 0

    def story(self) -> str:
        moves = [
            f"{'you' if before.player == 1 else 'computer'} {row} {column}"
            for before, (row, column) in self.moves
        ]
        so_far = ", ".join(["..."] * (len(moves) > 6) + moves[-6:]) or "none"
        return f"play({self.height}), moves so far: {so_far}\n{self.game.render(self.position.board)}\n"

    def next_line(self, screen: str) -> str:
        self.follow(screen)
        board, player = self.position
        assert self.game.winner(board) is None, f"{self.story()}The game is over, but play asks for input."
        assert player == 1, (
            f"{self.story()}After {self._typed!r} play asks for input again. Either it refused that "
            "legal move, or it did not print `Computer plays ROW COLUMN`."
        )
        if self._waiting is None:
            self._waiting = self._bad_lines(board)
        if self._waiting:
            self._typed = self._waiting.pop()
            return self._typed
        move, self._waiting = self._strategy(board, self.game.legal_moves(board, 1)), None
        self._make(move)
        self._typed = f"{move[0]} {move[1]}"
        return self._typed

    def follow(self, screen: str) -> None:
        announced = re.findall(r"Computer plays +(\d{1,3}) +(\d{1,3})", screen[self._read :])
        self._read = len(screen)
        for row, column in announced:
            move, (board, player) = (int(row), int(column)), self.position
            assert player == -1 and self.game.winner(board) is None, (
                f"{self.story()}The computer plays {row} {column} out of turn, "
                f"after the line {self._typed!r}."
            )
            assert move in self.game.legal_moves(board, -1), (
                f"{self.story()}The computer's {row} {column} is illegal."
            )
            best = best_of(move_values(self.game, self.position, self.height))
            assert move in best, (
                f"{self.story()}The computer plays {row} {column}, "
                f"but choose_move(board, -1, {self.height}) would give one of {best}."
            )
            self._make(move)

    def finish(self, screen: str) -> None:
        self.follow(screen)
        result = self.game.winner(self.position.board)
        assert result is not None, (
            f"{self.story()}play returned after {self._typed!r}, but the game is not over."
        )
        last = screen.rstrip().rpartition("\n")[2]
        claims = [ending for ending in ENDINGS.values() if ending in last]
        assert claims == [ENDINGS[result]], (
            f"{self.story()}The last line should hold {ENDINGS[result]!r}, and is {last[:80]!r}."
        )
        self.events.add(ENDINGS[result])

    def _make(self, move: Move) -> None:
        board, player = self.position
        self.moves.append((self.position, move))
        board = self.game.apply_move(board, player, move)
        must_pass = not self.game.legal_moves(board, -player) and self.game.winner(board) is None
        self.events |= {f"{-player} passes"} if must_pass else set()
        self.position = Position(board, player if must_pass else -player)
