# yaml-language-server: $schema=spec.schema.json
format: 1
title: The Game of Life
text: |
  Play Conway's Life on a 5 x 5 board that wraps at every edge: row 4 is next to row 0, and column 4
  is next to column 0. A cell is 1 (alive) or 0 (dead). A live cell with two or three live neighbours
  lives on, a dead cell with exactly three comes alive, and all other cells are dead.

  The board is the module variable `state`. The marker sets `state` and `n` before it calls you.
  `count` is yours to use or not; you need not clear it, as every test starts afresh.
languages: [python, java]
time_limit: 1
packages: [numpy]
hand_in:
  video: ["*.mp4"]
  slides: ["*.pptx", "*.ppt", "*.odp", "*.key", "*.pdf"]
symbols: {0: ".", 1: "#"}
variables:
  state: &glider [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
  n: 103
  count: {}

problems:
  return_alive:
    marks: 4
    signature: "return_alive(x: int, y: int) -> int"
    text: Return how many of the eight neighbours of `state[x][y]` are alive. `x` is the row.
    uses: [get_state_str]
    criteria:
      - {name: inner cells, marks: 2, generator: life_cases.inner_cell}
      - name: cells on an edge
        marks: 2
        generator: life_cases.edge_cell
        cases: 60
        examples:
          - {set: {state: *glider}, args: [2, 4], returns: 1}
    mistakes:
      life_mistakes.does_not_wrap: "The board wraps: row 4 is next to row 0, and column 4 is next to column 0."
      life_mistakes.wraps_top_left_only: >-
        Index -1 wraps by itself, but index 5 does not: the neighbours past the last row and
        column are in row 0 and column 0.
      life_mistakes.counts_itself: A cell is not its own neighbour.
      life_mistakes.swaps_row_and_column: "`x` is the row and `y` is the column: the cell is state[x][y]."

  go_next_state:
    marks: 4
    signature: "go_next_state() -> None"
    text: Leave the next generation in `state`. You may change the lists or assign new ones.
    observe: [state]
    uses: [return_alive, get_state_str, check_state_str, print_state]
    generator: life_cases.one_step_or_two
    examples:
      - set: {state: [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]}
        leaves: {state: [[0, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 1, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0]]}
      - set: {state: *glider}
        leaves: {state: [[0, 0, 0, 0, 0], [1, 0, 1, 0, 0], [0, 1, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0]]}
    mistakes:
      life_mistakes.updates_while_counting: >-
        Cells change while their neighbours are still being counted. Write the new generation into
        a separate board; copy.copy and [:] are not enough, as they share the rows.
      life_mistakes.reuses_one_board: >-
        After the first step, `state` and your second board are the same lists, so cells change
        while they are being counted. Make a new board in every call.
      life_mistakes.born_with_two: A dead cell needs exactly three live neighbours to come alive.
      life_mistakes.dies_with_two: A live cell with two live neighbours lives on.

  get_state_str:
    marks: 4
    signature: "get_state_str() -> str"
    text: Return `state` as 25 characters, row by row.
    generator: life_cases.any_board
    cases: 20
    examples:
      - set:
          state: &blinker [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
        returns: "0000000000011100000000000"

  check_state_str:
    marks: 2
    signature: "check_state_str(state_str: str) -> bool"
    text: Return whether the state is *valid*, which means that some cell is alive.
    generator: life_cases.sparse_text
    cases: 40
    examples:
      - {args: ["0000000000000000000000000"], returns: false}
      - {args: ["1000000000000000000000000"], returns: true}
      - {args: ["0000000000000000000000001"], returns: true}

  print_state:
    marks: 4
    signature: "print_state(state_str: str) -> None"
    text: Print the state as five lines of five digits.
    uses: [check_state_str]
    generator: life_cases.any_text
    cases: 20
    examples:
      - args: ["0000000000011100000000000"]
        prints: "00000\n00000\n01110\n00000\n00000"

  main:
    marks: 12
    signature: "main() -> None"
    text: |
      Take `n` steps (`n > 1`) from `state`, and count each valid state that is reached. The starting
      state is counted only when a step reaches it again. Print the highest count on a line, then that
      state as five lines. Where states tie, any of them is right. If the highest count is 0 or 1,
      print that count and a board of zeros. What `state` holds afterwards does not matter.
    uses: [return_alive, go_next_state, get_state_str, check_state_str, print_state]
    answers: life_cases.most_common_states
    cases: 12
    criteria:
      - name: boards that settle into a pattern
        marks: 4
        generator: life_cases.settling_run
      - name: boards that come back to their start
        marks: 4
        generator: life_cases.returning_run
        examples:
          - set: {state: *blinker, n: 3}
            prints: "2\n00000\n00100\n00100\n00100\n00000"
          - set: {state: *glider, n: 103}
            prints: "6\n00000\n10100\n01100\n01000\n00000"
      - name: boards that die out or do not repeat
        marks: 4
        generator: life_cases.fading_run
    mistakes:
      life_mistakes.counts_starting_state: The starting state is counted only when a step reaches it again.
      life_mistakes.counts_dead_board: A board with no live cell is not valid, so it is never counted.
      life_mistakes.one_step_short: main takes one step too few. It should take exactly n.
      life_mistakes.shows_state_seen_once: If the highest count is 0 or 1, print a board of zeros.
      life_mistakes.prints_none: >-
        print_state prints for itself and returns None, so print(print_state(...)) adds a line.
        Call print_state(...) alone.

java:
  class: GameOfLife
  declare:
    count: HashMap<String, Integer> count
  text: |
    Play Conway's Life on a 5 x 5 board that wraps at every edge: row 4 is next to row 0, and column 4
    is next to column 0. A cell is 1 (alive) or 0 (dead). A live cell with two or three live neighbours
    lives on, a dead cell with exactly three comes alive, and all other cells are dead.

    The board is the static field `state`. The marker sets `state` and `n` before it calls you, and
    before any later field is worked out from them. `count` is yours to use or not; you need not clear it,
    as every test starts afresh.
  texts:
    go_next_state: Leave the next generation in `state`. You may change the arrays or assign new ones.
  mistakes:
    life_mistakes.wraps_top_left_only: >-
      The board wraps on all four sides: the neighbours past the last row and column are in row 0 and column 0.
    life_mistakes.updates_while_counting: >-
      Cells change while their neighbours are still being counted. Write the new generation into
      a separate board.
    life_mistakes.reuses_one_board: >-
      After the first step, `state` and your second board are the same array, so cells change
      while they are being counted. Make a new board in every call.
    life_mistakes.prints_none: There is a line too many after the board. printState prints for itself.
