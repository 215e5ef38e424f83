"""Pairs (10 marks). pairs.md is the handout.

Each call may use 3 s of processor time and 512 MB of memory, and may sleep for 9 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def has_pair(numbers: list[int], target: int) -> bool:
    """[10 marks] Return whether two items at different places add up to `target`.

    Speed is marked: large inputs must be answered within the time limit.

    >>> has_pair([3, -1, 4, 0], -1)
    True

    >>> has_pair([2, 5], 4)
    False

    >>> has_pair([2, 2], 4)
    True

    >>> has_pair([], 1000000000000)
    False
    """
    raise NotImplementedError
