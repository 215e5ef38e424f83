format: 1
title: Digits
problems:
  digit_sum:
    marks: 10
    signature: "digit_sum(n: int) -> int"
    text: Return the sum of the digits of `n`. The recursion may be a helper's.
    requires: "n >= 0"
    forbid: [loop]
    needs: [recursion]
    examples: [{args: [0], returns: 0}, {args: [1907], returns: 17}, {args: [98765432109876543219], returns: 99}]
