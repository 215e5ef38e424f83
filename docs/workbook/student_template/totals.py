"""Totals (10 marks). totals.md is the handout.

Each call may use 2 s of processor time and 512 MB of memory, and may sleep for 6 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""

# totals [10 marks] Write a program that is run as `totals.py IN OUT`. `IN` is a CSV file with the
# header `item,price` and whole prices. Write `OUT`, with the header `item,total` and a row for each
# item, in order of first appearance. With another number of arguments, or if `IN` does not exist,
# fail with any message.
#
# (in.csv holds)
#     item,price
#     tea,3
#     bun,2
#     tea,4
# $ python totals.py in.csv out.csv
# (out.csv now holds)
#     item,total
#     tea,7
#     bun,2
#
# $ python totals.py absent.csv out.csv
# (exits with a status other than 0)
