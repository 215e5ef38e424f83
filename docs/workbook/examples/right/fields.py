import re


def parse_line(line):
    found = re.fullmatch(r" *(\w+) *: *(-?\d+) *", line)
    return found[1], int(found[2])
