"""Money (10 marks). money.md is the handout.

An amount is a whole number of pence, which is never negative. Keep it in any attributes that you
like.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


class Money:
    """[3 marks]

    You may assume `0 <= pence < 100000`.

    >>> pence = 105
    >>> str(Money(pence))
    '£1.05'

    >>> pence = 99990
    >>> str(Money(pence))
    '£999.90'
    """

    def __init__(self, pence: int):
        raise NotImplementedError

    def __str__(self) -> str:
        raise NotImplementedError

    def __add__(self, other):
        raise NotImplementedError

    def __eq__(self, other) -> bool:
        raise NotImplementedError

    def __lt__(self, other) -> bool:
        raise NotImplementedError


# operators [4 marks] `+` gives a new `Money`. `==` and `<` compare amounts.
#
# You may assume `0 <= a < 50000 and 0 <= b < 50000`.
#
# >>> a = 950
# >>> b = 1000
# >>> x, y = Money(a), Money(b)
# >>> {"==": x == y, "<": x < y, "+": isinstance(z := x + y, Money) and z == Money(a + b),
# ...  "+ leaves both as they were": (x, y) == (Money(a), Money(b))}
#
# >>> a = 160
# >>> b = 160
# >>> x, y = Money(a), Money(b)
# >>> {"==": x == y, "<": x < y, "+": isinstance(z := x + y, Money) and z == Money(a + b),
# ...  "+ leaves both as they were": (x, y) == (Money(a), Money(b))}
#
# >>> a = 0
# >>> b = 40099
# >>> x, y = Money(a), Money(b)
# >>> {"==": x == y, "<": x < y, "+": isinstance(z := x + y, Money) and z == Money(a + b),
# ...  "+ leaves both as they were": (x, y) == (Money(a), Money(b))}


class Refund(Money):
    """[3 marks] Its text is that of the same `Money`, in brackets, as `(£1.05)`.

    You may assume `0 <= pence < 100000`. `Refund` is a subclass of `Money`.

    >>> pence = 105
    >>> str(Refund(pence))
    '(£1.05)'

    >>> pence = 99990
    >>> str(Refund(pence))
    '(£999.90)'
    """

    def __str__(self) -> str:
        raise NotImplementedError
