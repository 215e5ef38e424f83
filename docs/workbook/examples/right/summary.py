import fields


def best(lines):
    pairs = sorted((fields.parse_line(line) for line in lines), key=lambda pair: -pair[1])
    return pairs[0][0]
