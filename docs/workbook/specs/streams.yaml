format: 1
title: Streams
problems:
  multiples:
    marks: 4
    signature: "multiples(k: int)"
    text: Yield `k`, `2k`, `3k` and so on, for ever.
    inputs: "k: int, skipped: int"
    requires: "0 < k < 1000 and 0 <= skipped <= 1_000_000"
    run: |
      from itertools import islice
      stream = multiples(k)
      [next(stream), next(multiples(k + 1)), *islice(stream, skipped, skipped + 2)]
    examples: [{args: [3, 0], returns: [3, 4, 6, 9]}, {args: [1, 1000000], returns: [1, 2, 1000002, 1000003]}]
    cases: 30
  running_totals:
    marks: 6
    signature: "running_totals(numbers)"
    text: Yield the sums so far. `numbers` may be an iterator without end.
    inputs: "numbers: list[int]"
    run: |
      from itertools import cycle, islice
      [list(running_totals(numbers)), list(islice(running_totals(cycle(numbers)), 20))[-1:]]
    examples: [{args: [[1, 0, -3]], returns: [[1, 1, -2], [-11]]}, {args: [[]], returns: [[], []]}]
