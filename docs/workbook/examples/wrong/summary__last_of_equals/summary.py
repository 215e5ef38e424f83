from fields import parse_line


def best(lines: list[str]) -> str:
    return max(map(parse_line, reversed(lines)), key=lambda pair: pair[1])[0]
