"""Summary (10 marks). summary.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""

from fields import parse_line


def best(lines: list[str]) -> str:
    """[10 marks] Return the name with the highest number, or the first of equals. There is at least one
    line.

    >>> best(['ada: 3', ' bo :12', 'cy: 12'])
    'bo'

    >>> best(['di: -2'])
    'di'
    """
    raise NotImplementedError
