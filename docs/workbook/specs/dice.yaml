format: 1
title: Dice
problems:
  roll:
    marks: 10
    signature: "roll(n: int) -> int"
    text: Return the sum of `n` fair six-sided dice. Draw them from `random` in any way.
    requires: "1 <= n <= 12"
    random: true
    examples: [{args: [1]}, {args: [2]}]
