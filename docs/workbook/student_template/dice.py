"""Dice (10 marks). dice.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def roll(n: int) -> int:
    """[10 marks] Return the sum of `n` fair six-sided dice. Draw them from `random` in any way.

    You may assume `1 <= n <= 12`. It is called many times, and marked on how often each answer comes.

    >>> roll(1)

    >>> roll(2)
    """
    raise NotImplementedError
