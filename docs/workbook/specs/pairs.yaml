format: 1
title: Pairs
time_limit: 3
problems:
  has_pair:
    marks: 10
    signature: "has_pair(numbers: list[int], target: int) -> bool"
    text: Return whether two items at different places add up to `target`.
    examples:
      - {args: [[3, -1, 4, 0], -1], returns: true}
      - {args: [[2, 5], 4], returns: false}
      - {args: [[2, 2], 4], returns: true}
      - {args: [[], 1000000000000], returns: false}
    criteria:
      - {name: short lists, marks: 5}
      - {name: "200,000 numbers", marks: 5, generator: cases.many_numbers, cases: 4, timed: true}
