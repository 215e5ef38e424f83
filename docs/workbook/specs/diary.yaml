format: 1
title: A diary
problems:
  diary:
    marks: 10
    program: true
    text: |
      Write a program that reads commands until `quit`. `add TEXT` appends a line to `diary.txt`, which may
      exist already. `show` prints the file's lines, if there are any.
    observe: [prints, writes]
    cases: 40
    criteria:
      - name: a new diary
        marks: 5
        generator: cases.first_day
        examples:
          - {input: [show, add Rain all day, show, quit], prints: Rain all day, writes: {diary.txt: Rain all day}}
      - name: a diary from an earlier run
        marks: 5
        generator: cases.later_day
        examples:
          - {files: {diary.txt: "Rain\n"}, input: [add Sun, show, quit], prints: "Rain\nSun"}
