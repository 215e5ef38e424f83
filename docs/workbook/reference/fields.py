def parse_line(line: str) -> tuple[str, int]:
    name, number = line.split(":")
    return name.strip(), int(number)
