"""The model solutions against outside facts, and as games to play."""

import importlib
import os
import re
import subprocess
import sys

import pytest

from support import ROOT

GAMES = ROOT.parent / "shared/othello/games.txt"


@pytest.fixture
def othello(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "reference")
    return importlib.import_module("othello")


@pytest.mark.slow
def test_othello_move_counts_are_the_published_ones(othello):
    level, counts = [othello.initial_board()], []
    for depth in range(7):
        level = [after for board in level for _, after in othello.turns(board, (1, -1)[depth % 2])]
        counts.append(len(level))
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092]


@pytest.mark.skipif(not GAMES.exists(), reason="the tournament games are not part of the project")
def test_othello_replays_tournament_games(othello):
    games = GAMES.read_text().splitlines()
    assert len(games) == 300
    for game in games:
        score, *moves = game.split()
        board, player = othello.initial_board(), 1
        for column, row in moves:
            player = player if othello.legal_moves(board, player) else -player
            move = (int(row) - 1, ord(column) - ord("a"))
            assert move in othello.legal_moves(board, player)
            board, player = othello.apply_move(board, player, move), -player
        black, white = map(int, score.split("-"))
        assert othello.winner(board) == (black > white) - (black < white)


def play(*command, typed):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, *command], cwd=ROOT, input=typed, capture_output=True, text=True, env=environment
    )
    assert done.stderr == "" and done.returncode == 0
    return done.stdout


@pytest.mark.parametrize("game", ["othello", "critical_mass"])
def test_board_games_can_be_played_and_left(game):
    every_square = "".join(f"{row} {column}\n" for row in range(8) for column in range(8))
    assert re.search(
        r"(You win|Computer wins|Draw)\n$", play(f"reference/{game}.py", "1", typed=every_square * 200)
    )
    left = play(f"reference/{game}.py", "4", typed="what\n2 3\n")
    assert "You can play: " in left and "Computer plays" in left and left.endswith("Goodbye.\n")


def test_tank_game_runs_on_the_reference():
    shots = "".join(f"{angle} {power}\n" * 2 for angle in (60, 70, 45) for power in range(66, 96))
    out = play("student_template/tanks_game.py", "reference/tanks.py", typed="x\n" + shots)
    assert "Type two numbers" in out and "#" * 50 in out and re.search(r"Player \d wins", out)
