"""Fields (10 marks). fields.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


def parse_line(line: str) -> tuple[str, int]:
    """[10 marks] Split a line into its name and its whole number. There may be spaces around either part.

    >>> parse_line('ada: 3')
    ['ada', 3]

    >>> parse_line(' bo :-12 ')
    ['bo', -12]
    """
    raise NotImplementedError
