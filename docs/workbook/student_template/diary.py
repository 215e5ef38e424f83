"""A diary (10 marks). diary.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""

# diary [10 marks] Write a program that reads commands until `quit`. `add TEXT` appends a line to
# `diary.txt`, which may exist already. `show` prints the file's lines, if there are any.
#
# $ python diary.py
# (typed) show
# (typed) add Rain all day
# (typed) show
# (typed) quit
# Rain all day
# (diary.txt now holds)
#     Rain all day
#
# (diary.txt holds)
#     Rain
# $ python diary.py
# (typed) add Sun
# (typed) show
# (typed) quit
# Rain
# Sun
