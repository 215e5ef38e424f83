# yaml-language-server: $schema=spec.schema.json
format: 1
title: Critical Mass
text: |
  Write Critical Mass for a person to play against the computer, which searches a game tree.

  A board is a list of rows of ints. The players are `1`, who moves first, and `-1`. A move is
  `(row, column)`, counted from 0. No function changes a board that it is given.

  The board starts as 5 rows of 6 zeros, but your functions must work on any board from 2 x 2 up. A cell
  is its number of pieces times its owner, so `-2` is two pieces of player `-1`. A move adds a piece to
  an empty cell or one's own.

  A cell that holds at least as many pieces as it has neighbours (up, down, left and right, with no
  wrapping) explodes: it gives one piece to each neighbour and keeps any surplus, and those neighbours
  become the mover's. This goes on until no cell is that full, or until the opponent has no piece left,
  which ends the game. A board with two pieces or more, all of one owner, is won. There are no draws
  or passes.

  After a winning move the board depends on the order of the explosions, so any board with the right
  number of pieces (one more than before the move), all the mover's, is right, inside a tree too. An
  unfinished board that you are given holds no full cell.
languages: [python, java]
public: [game_play_checks.py]
time_limit: 5
packages: [numpy]
records:
  - Node(board, player, move=None, children=[])
given: |
  class Node:
      def __init__(self, board, player, move=None):
          self.board = board
          self.player = player
          self.move = move
          self.children = []

problems:
  board:
    marks: 10
    signature: ["initial_board() -> list[list[int]]", "render(board) -> str"]
    text: >-
      `initial_board` returns the starting board. `render` returns the board as text, in any layout with a
      line or more per row, in which different boards of one size look different.
    uses: [legal_moves, winner]
    criteria:
      - {name: the starting board, marks: 4}
      - {name: render, marks: 6, checks: game_checks.py::test_render}

  legal_moves:
    marks: 10
    signature: "legal_moves(board, player) -> list"
    text: Return the player's moves, in any order and each once. There are none when the game is over.
    uses: [winner]
    keeps_arguments: true
    any_order: [returns]
    criteria:
      - name: games under way
        marks: 6
        generator: critical_mass_cases.open_position
        examples:
          - {args: [[[1, 0], [0, -1]], 1], returns: !python "[(0, 0), (0, 1), (1, 0)]"}
      - {name: first moves and finished games, marks: 4, generator: critical_mass_cases.first_or_last_position}

  apply_move:
    marks: 20
    signature: "apply_move(board, player, move) -> list[list[int]]"
    text: Return a new board with the move made and its explosions done. Only legal moves are passed.
    uses: [legal_moves, winner]
    keeps_arguments: true
    criteria:
      - name: one explosion or none
        marks: 6
        generator: critical_mass_cases.simple_move
        cases: 50
        examples:
          - args: [[[1, -1, 0], [0, 0, -1]], 1, !python "(0, 0)"]
            returns: [[0, 2, 0], [1, 0, -1]]
      - {name: chain reactions, marks: 8, generator: critical_mass_cases.chain_move, cases: 50}
      - name: moves that win the game
        marks: 6
        generator: critical_mass_cases.winning_move
        accept: critical_mass_cases.same_or_won_board
    mistakes:
      critical_mass_mistakes.never_stops: >-
        On a crowded board the explosions go on for ever. Stop as soon as the opponent has no piece left.
      critical_mass_mistakes.no_chain: A cell that is filled by an explosion explodes too.
      critical_mass_mistakes.loses_surplus: An exploding cell gives one piece to each neighbour and keeps the rest.
      critical_mass_mistakes.does_not_capture: The neighbours of an explosion become the mover's, with all their pieces.

  winner:
    marks: 5
    signature: "winner(board) -> int | None"
    text: Return `1` or `-1` for the winner, or `None` while the game goes on.
    uses: [legal_moves]
    keeps_arguments: true
    generator: critical_mass_cases.judged_board
    cases: 60
    examples:
      - {args: [[[1, 0], [0, -1]]], returns: null}
      - {args: [[[0, -2, 0], [0, 0, 0]]], returns: -1}
    mistakes:
      critical_mass_mistakes.won_after_first_move: >-
        After the first move the other player has no piece yet, but has not lost. A win takes two pieces or more.

  evaluate:
    marks: 5
    signature: "evaluate(board, player) -> float"
    text: >-
      Return how good the board is for `player`. The design is yours, but the two players get opposite
      values, the winner of a finished game gets a positive one (infinity is allowed), and not all
      unfinished boards get the same.
    uses: [board, legal_moves, apply_move, winner]
    checks: game_checks.py::test_evaluate

  build_tree:
    marks: 15
    signature: "build_tree(board, player, height) -> Node"
    text: |
      Return the game tree of the given height. A `Node` has `board`, `player` (who is to move), `move`
      (the one that led here; `None` at the root) and `children` (in any order). You may rewrite the
      given class. Height 0, or a finished game, has no children.
    uses: [legal_moves, apply_move, winner, evaluate, Node]
    keeps_arguments: true
    any_order: [children]
    cases: 16
    criteria:
      - {name: trees in the middle of a game, marks: 5, generator: critical_mass_cases.open_tree}
      - {name: trees that reach the end of a game, marks: 5, generator: critical_mass_cases.ending_tree, accept: critical_mass_cases.same_tree}
      - {name: trees from the first moves, marks: 5, generator: critical_mass_cases.opening_tree, accept: critical_mass_cases.same_tree}
    mistakes:
      game_mistakes.player_never_changes: The player to move changes at every level of the tree.
      game_mistakes.one_level_too_many: A tree of height 0 is a single node, and height 1 adds one level of children.
      game_mistakes.children_have_no_move: Each child keeps the move that led to it in `move`.

  minimax:
    marks: 15
    signature: "minimax(node, player) -> float"
    text: |
      Return the value of a tree from your `build_tree` for `player`, who need not be the one to move.
      A leaf is worth `evaluate(leaf.board, player)`. Alpha-beta pruning is allowed.

      `minimax` and `choose_move` must take their values from your module's `evaluate`: they are marked
      with `player * (sum of all cells)` put in its place.
    uses: [legal_moves, apply_move, winner, build_tree, Node]
    replace: &plain
      evaluate: "lambda board, player: player * sum(map(sum, board))"
    cases: 16
    criteria:
      - {name: for the player to move, marks: 5, generator: critical_mass_cases.value_for_mover}
      - {name: for the other player, marks: 5, generator: critical_mass_cases.value_for_other}
      - {name: near the end of a game, marks: 5, generator: critical_mass_cases.value_at_the_end}
    mistakes:
      game_mistakes.always_maximises: On the opponent's turn, take the lowest value of the children.
      game_mistakes.leaves_for_the_mover: A leaf is worth evaluate(leaf.board, player), whoever is to move there.
      game_mistakes.root_always_maximises: >-
        `player` need not be the one to move at the top. Take the highest value where node.player is
        `player`, and the lowest elsewhere.

  choose_move:
    marks: 10
    signature: "choose_move(board, player, height=4)"
    text: >-
      Return a move with the best minimax value in the tree of that height (1 to 4), **picked at random
      among equals** with the `random` module. Return `None` if the player has no legal move.
    uses: [legal_moves, apply_move, winner, build_tree, minimax, Node]
    replace: *plain
    keeps_arguments: true
    answers: critical_mass_cases.best_moves
    criteria:
      - {name: a best move at heights 1 and 2, marks: 3, generator: critical_mass_cases.shallow_choice, cases: 24}
      - {name: a best move at heights 3 and 4, marks: 4, generator: critical_mass_cases.deep_choice, cases: 14}
      - {name: a random pick among equals, marks: 3, checks: game_checks.py::test_ties_are_random}
    mistakes:
      game_mistakes.first_best_move: Collect all the moves that share the best value, and return random.choice of them.
      game_mistakes.ignores_height: Search to the height that is given, not one move ahead.
      game_mistakes.worst_move: Pick the child with the highest value for `player`, not the lowest.

  play:
    marks: 10
    signature: "play(height=2) -> None"
    text: |
      Play one game from the starting board. The person is player 1, and types `ROW COLUMN` at
      `input()`. Anything else, or an illegal move, is asked for again. Ask for nothing but moves.
      Print `render(board)` after every move. The computer moves by `choose_move(board, -1, height)`, and
      prints `Computer plays ROW COLUMN`.
      The last line holds `You win` or `Computer wins`. Other text is free.
    uses: [board, legal_moves, apply_move, winner, build_tree, minimax, choose_move, Node]
    replace: *plain
    criteria:
      - name: whole games
        marks: 6
        checks: [game_checks.py::test_whole_games, game_play_checks.py::test_a_game_by_your_rules]
      - name: asking again after bad input
        marks: 4
        checks: [game_checks.py::test_bad_input, game_play_checks.py::test_what_is_no_move]

equivalent:
  labelled: Any layout is right.
  "apply_move: around = neighbours(row, column, len(after), len(after[1]))": All rows have one length.
  "best_move: if floor > ceiling:": &slower It prunes less, and finds the same move.
  "best_move: pass": *slower

java:
  text: |
    Write Critical Mass for a person to play against the computer, which searches a game tree.

    A board is an `int[][]` of rows. The players are `1`, who moves first, and `-1`. A `Move` has
    a row and a column, counted from 0. No method changes a board that it is given.

    The board starts as 5 rows of 6 zeros, but your functions must work on any board from 2 x 2 up. A cell
    is its number of pieces times its owner, so `-2` is two pieces of player `-1`. A move adds a piece to
    an empty cell or one's own.

    A cell that holds at least as many pieces as it has neighbours (up, down, left and right, with no
    wrapping) explodes: it gives one piece to each neighbour and keeps any surplus, and those neighbours
    become the mover's. This goes on until no cell is that full, or until the opponent has no piece left,
    which ends the game. A board with two pieces or more, all of one owner, is won. There are no draws
    or passes.

    After a winning move the board depends on the order of the explosions, so any board with the right
    number of pieces (one more than before the move), all the mover's, is right, inside a tree too. An
    unfinished board that you are given holds no full cell.
  declare:
    Node: Node(int[][] board, int player, Move move, List<Node> children)
    render: String render(int[][] board)
    legal_moves: List<Move> legalMoves(int[][] board, int player)
    apply_move: int[][] applyMove(int[][] board, int player, Move move)
    evaluate: double evaluate(int[][] board, int player)
    build_tree: Node buildTree(int[][] board, int player, int height)
    minimax: double minimax(Node node, int player)
    choose_move: Move chooseMove(int[][] board, int player, int height)
  given: |
    public record Move(int row, int column) {}

    public static class Node {
        public int[][] board;
        public int player;
        public Move move;
        public List<Node> children = new ArrayList<>();

        public Node(int[][] board, int player, Move move) {
            this.board = board;
            this.player = player;
            this.move = move;
        }
    }
  replace:
    evaluate: player * Arrays.stream(board).flatMapToInt(Arrays::stream).sum()
  texts:
    minimax: |
      Return the value of a tree from your `buildTree` for `player`, who need not be the one to move.
      A leaf is worth `evaluate(leaf.board, player)`. Alpha-beta pruning is allowed.

      `minimax` and `chooseMove` must take their values from your `evaluate(board, player)`. While they are
      marked, it returns `player * (sum of all cells)` in place of your own value.
    choose_move: >-
      Return a move with the best minimax value in the tree of that height (1 to 4), **picked at random
      among equals** with any of the JDK's random numbers. Return `null` if the player has no legal move.
    play: |
      Play one game from the starting board. The person is player 1, and types `ROW COLUMN` on a line of
      `System.in`. Anything else, or an illegal move, is asked for again. Ask for nothing but moves.
      Print `render(board)` after every move. The computer moves by `chooseMove(board, -1, height)`, and
      prints `Computer plays ROW COLUMN`.
      The last line holds `You win` or `Computer wins`. Other text is free.
  mistakes:
    game_mistakes.first_best_move: Collect all the moves that share the best value, and return a random one of them.
