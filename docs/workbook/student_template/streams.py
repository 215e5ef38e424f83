"""Streams (10 marks). streams.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def multiples(k: int):
    """[4 marks] Yield `k`, `2k`, `3k` and so on, for ever.

    You may assume `0 < k < 1000 and 0 <= skipped <= 1_000_000`.

    >>> k = 3
    >>> skipped = 0
    >>> from itertools import islice
    >>> stream = multiples(k)
    >>> [next(stream), next(multiples(k + 1)), *islice(stream, skipped, skipped + 2)]
    [3, 4, 6, 9]

    >>> k = 1
    >>> skipped = 1000000
    >>> from itertools import islice
    >>> stream = multiples(k)
    >>> [next(stream), next(multiples(k + 1)), *islice(stream, skipped, skipped + 2)]
    [1, 2, 1000002, 1000003]
    """
    raise NotImplementedError


def running_totals(numbers):
    """[6 marks] Yield the sums so far. `numbers` may be an iterator without end.

    >>> numbers = [1, 0, -3]
    >>> from itertools import cycle, islice
    >>> [list(running_totals(numbers)), list(islice(running_totals(cycle(numbers)), 20))[-1:]]
    [[1, 1, -2], [-11]]

    >>> numbers = []
    >>> from itertools import cycle, islice
    >>> [list(running_totals(numbers)), list(islice(running_totals(cycle(numbers)), 20))[-1:]]
    [[], []]
    """
    raise NotImplementedError
