# yaml-language-server: $schema=spec.schema.json
format: 1
title: Othello
text: |
  Write Othello for a person to play against the computer, which searches a game tree.

  A board is a list of rows of ints. The players are `1`, who moves first, and `-1`. A move is
  `(row, column)`, counted from 0. No function changes a board that it is given.

  The board is 8 x 8, and a cell is `0` or its owner. At first `[3][4]` and `[4][3]` are `1`, and `[3][3]`
  and `[4][4]` are `-1`. A move puts a disc on an empty cell so that, in one or more of the eight
  directions, an unbroken line of the opponent's discs lies between it and another of the mover's. All
  such lines become the mover's. A player without a move passes. The game is over when neither can
  move, and the player with more discs wins.
symbols: {1: X, -1: O, 0: "."}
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
      - name: early positions
        marks: 4
        generator: othello_cases.early_position
        examples:
          - args:
              - &start
                - [0, 0, 0, 0, 0, 0, 0, 0]
                - [0, 0, 0, 0, 0, 0, 0, 0]
                - [0, 0, 0, 0, 0, 0, 0, 0]
                - [0, 0, 0, -1, 1, 0, 0, 0]
                - [0, 0, 0, 1, -1, 0, 0, 0]
                - [0, 0, 0, 0, 0, 0, 0, 0]
                - [0, 0, 0, 0, 0, 0, 0, 0]
                - [0, 0, 0, 0, 0, 0, 0, 0]
              - 1
            returns: !python "[(2, 3), (3, 2), (4, 5), (5, 4)]"
      - {name: "edges, passes and finished games", marks: 6, generator: othello_cases.late_position, cases: 100}
    mistakes:
      othello_mistakes.moves_wrap_around: &wraps >-
        Index -1 is the last row or column in Python, so a line that leaves the top or left of the
        board comes back on the other side. Stop when the row or the column is below 0.
      othello_mistakes.moves_without_diagonals: &diagonals Lines run in eight directions, the diagonals too.
      othello_mistakes.moves_once_per_line: List each move once, even if it turns discs in several directions.

  apply_move:
    marks: 20
    signature: "apply_move(board, player, move) -> list[list[int]]"
    text: Return a new board with the move made. Only legal moves are passed.
    uses: [legal_moves, winner]
    keeps_arguments: true
    criteria:
      - {name: moves that turn one line, marks: 8, generator: othello_cases.one_line_move}
      - {name: moves that turn several lines, marks: 6, generator: othello_cases.several_lines_move}
      - {name: lines that run to an edge, marks: 6, generator: othello_cases.edge_move, cases: 80}
    mistakes:
      othello_mistakes.shallow_copy: >-
        copy.copy(board), list(board) and board[:] share the rows with the caller's board. Copy each
        row, or use copy.deepcopy.
      othello_mistakes.turns_wrap_around: *wraps
      othello_mistakes.turns_without_diagonals: *diagonals
      othello_mistakes.turns_first_line_only: A move turns every line that it closes, not only the first one found.

  winner:
    marks: 5
    signature: "winner(board) -> int | None"
    text: Return `1` or `-1` for the winner, `0` for a draw, or `None` while the game goes on.
    uses: [legal_moves, apply_move]
    keeps_arguments: true
    generator: othello_cases.judged_board
    cases: 120
    examples:
      - {args: [*start], returns: null}
    mistakes:
      othello_mistakes.over_when_full: A game is also over when neither player can move, though cells are empty.
      othello_mistakes.over_when_one_is_stuck: A player without a move passes. The game is over only when neither can move.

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
      A pass is a single child with `move=None`, and takes a level.
    uses: [legal_moves, apply_move, winner, evaluate, Node]
    keeps_arguments: true
    any_order: [children]
    cases: 16
    criteria:
      - {name: trees in the middle of a game, marks: 5, generator: othello_cases.open_tree}
      - {name: trees that reach the end of a game, marks: 5, generator: othello_cases.ending_tree}
      - {name: trees with a pass, marks: 5, generator: othello_cases.passing_tree}
    mistakes:
      game_mistakes.player_never_changes: The player to move changes at every level of the tree.
      game_mistakes.one_level_too_many: A tree of height 0 is a single node, and height 1 adds one level of children.
      game_mistakes.children_have_no_move: Each child keeps the move that led to it in `move`.
      othello_mistakes.no_pass: >-
        A player without a move passes while the game goes on: that node has one child, with the same
        board, the other player and move=None.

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
      - {name: for the player to move, marks: 5, generator: othello_cases.value_for_mover}
      - {name: for the other player, marks: 5, generator: othello_cases.value_for_other}
      - {name: near the end of a game, marks: 5, generator: othello_cases.value_at_the_end}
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
    answers: othello_cases.best_moves
    criteria:
      - {name: a best move at heights 1 and 2, marks: 3, generator: othello_cases.shallow_choice, cases: 24}
      - {name: a best move at heights 3 and 4, marks: 4, generator: othello_cases.deep_choice, cases: 14}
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
      prints `Computer plays ROW COLUMN`. A pass needs no input, and the computer prints no such line for one.
      The last line holds `You win`, `Computer wins` or `Draw`. Other text is free.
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
  evaluate: The evaluation is the student's own design.
  labelled: Any layout is right.
  "line_from: row, column = square[0] - direction[0], square[1] + direction[1]": &mirror The eight directions are their own mirror image.
  "line_from: row, column = square[0] + direction[0], square[1] - direction[1]": *mirror
  "best_move: if floor > ceiling:": &slower It prunes less, and finds the same move.
  "best_move: pass": *slower

java:
  text: |
    Write Othello for a person to play against the computer, which searches a game tree.

    A board is an `int[][]` of rows. The players are `1`, who moves first, and `-1`. A `Move` has
    a row and a column, counted from 0. No method changes a board that it is given.

    The board is 8 x 8, and a cell is `0` or its owner. At first `[3][4]` and `[4][3]` are `1`, and `[3][3]`
    and `[4][4]` are `-1`. A move puts a disc on an empty cell so that, in one or more of the eight
    directions, an unbroken line of the opponent's discs lies between it and another of the mover's. All
    such lines become the mover's. A player without a move passes. The game is over when neither can
    move, and the player with more discs wins.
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
      prints `Computer plays ROW COLUMN`. A pass needs no input, and the computer prints no such line for one.
      The last line holds `You win`, `Computer wins` or `Draw`. Other text is free.
  mistakes:
    game_mistakes.first_best_move: Collect all the moves that share the best value, and return a random one of them.
    othello_mistakes.moves_wrap_around: &stops A line ends at the edge of the board, and does not come back on the other side.
    othello_mistakes.turns_wrap_around: *stops
    othello_mistakes.shallow_copy: board.clone() and Arrays.copyOf share the rows with the caller's board. Copy each row.
