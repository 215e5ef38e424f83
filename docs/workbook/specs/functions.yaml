format: 1
title: Functions as values
problems:
  compose:
    marks: 5
    signature: "compose(f, g)"
    text: Return a function, or any other callable, that maps `x` to `f(g(x))`.
    inputs: "a: int, x: int"
    run: |
      first = compose(lambda n: n + a, lambda n: 2 * n)
      second = compose(str, first)
      [first(x), second(x), first(a)]
    examples: [{args: [1, 5], returns: [11, "11", 3]}, {args: [-1, 0], returns: [-1, "-1", -3]}]
    requires: "abs(a) < 100 and abs(x) < 100"
  count_if:
    marks: 5
    signature: "count_if(test, items: list) -> int"
    text: Return how many of the items pass the test.
    inputs: "items: list[int], limit: int"
    requires: "abs(limit) < 100"
    run: "[count_if(lambda n: n < limit, items), count_if(lambda n: n % 2 == 0, items)]"
    examples: [{args: [[4, 0, -7, 4], 3], returns: [2, 3]}, {args: [[], -1], returns: [0, 0]}]
