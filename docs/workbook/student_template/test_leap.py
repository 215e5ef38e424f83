"""Testing leap years (10 marks). test_leap.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""

from leap import is_leap


# tests [10 marks] Write pytest tests of `is_leap(year)`. A year is a leap year if 4 divides it,
# unless 100 does, unless 400 does. Each faulty version forgets one of these rules.
#
# Your tests must pass on every right leap.py, and fail on faulty ones.
