"""Digits (10 marks). digits.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def digit_sum(n: int) -> int:
    """[10 marks] Return the sum of the digits of `n`. The recursion may be a helper's.

    You may assume `n >= 0`. Do not use a loop or a comprehension. Use recursion.

    >>> digit_sum(0)
    0

    >>> digit_sum(1907)
    17

    >>> digit_sum(98765432109876543219)
    99
    """
    raise NotImplementedError
