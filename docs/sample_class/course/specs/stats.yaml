format: 1
title: Statistics
languages: [python, java]
hand_in:
  video: ["*.mp4", "*.webm"]
  slides: ["*.pptx", "*.odp", "*.pdf"]
problems:
  median:
    marks: 4
    signature: "median(numbers: list[int]) -> float"
    text: Return the middle number, or the mean of the middle two.
    requires: "len(numbers) > 0"
    examples:
      - {args: [[3, 1, 2]], returns: 2}
      - {args: [[1, 2]], returns: 1.5}
  spread:
    marks: 2
    signature: "spread(numbers: list[int]) -> int"
    text: Return the largest number less the smallest.
    requires: "len(numbers) > 0"
    examples:
      - {args: [[4, -1, 2]], returns: 5}
  video:
    marks: 6
    manual: true
    text: Show your program at work, in a video of a minute at most.
    criteria:
      - {name: shows both functions, marks: 4}
      - {name: is easy to follow, marks: 2}
  slides:
    marks: 3
    manual: true
    text: Explain on a few slides when a median says more than a mean.
