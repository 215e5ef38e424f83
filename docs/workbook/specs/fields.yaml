format: 1
title: Fields
problems:
  parse_line:
    marks: 10
    signature: "parse_line(line: str) -> tuple[str, int]"
    text: Split a line into its name and its whole number. There may be spaces around either part.
    generator: cases.one_line
    examples: [{args: ["ada: 3"], returns: [ada, 3]}, {args: [" bo :-12 "], returns: [bo, -12]}]
