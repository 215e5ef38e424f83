"""Functions as values (10 marks). functions.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def compose(f, g):
    """[5 marks] Return a function, or any other callable, that maps `x` to `f(g(x))`.

    You may assume `abs(a) < 100 and abs(x) < 100`.

    >>> a = 1
    >>> x = 5
    >>> first = compose(lambda n: n + a, lambda n: 2 * n)
    >>> second = compose(str, first)
    >>> [first(x), second(x), first(a)]
    [11, '11', 3]

    >>> a = -1
    >>> x = 0
    >>> first = compose(lambda n: n + a, lambda n: 2 * n)
    >>> second = compose(str, first)
    >>> [first(x), second(x), first(a)]
    [-1, '-1', -3]
    """
    raise NotImplementedError


def count_if(test, items: list) -> int:
    """[5 marks] Return how many of the items pass the test.

    You may assume `abs(limit) < 100`.

    >>> items = [4, 0, -7, 4]
    >>> limit = 3
    >>> [count_if(lambda n: n < limit, items), count_if(lambda n: n % 2 == 0, items)]
    [2, 3]

    >>> items = []
    >>> limit = -1
    >>> [count_if(lambda n: n < limit, items), count_if(lambda n: n % 2 == 0, items)]
    [0, 0]
    """
    raise NotImplementedError
