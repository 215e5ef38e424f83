format: 1
title: Summary
given: from fields import parse_line
problems:
  best:
    marks: 10
    signature: "best(lines: list[str]) -> str"
    text: Return the name with the highest number, or the first of equals. There is at least one line.
    uses: [fields.parse_line]
    generator: cases.lines
    examples: [{args: [["ada: 3", " bo :12", "cy: 12"]], returns: bo}, {args: [["di: -2"]], returns: di}]
