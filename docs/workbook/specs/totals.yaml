format: 1
title: Totals
problems:
  totals:
    marks: 10
    program: true
    text: |
      Write a program that is run as `totals.py IN OUT`. `IN` is a CSV file with the header `item,price` and
      whole prices. Write `OUT`, with the header `item,total` and a row for each item, in order of first
      appearance. With another number of arguments, or if `IN` does not exist, fail with any message.
    observe: [writes, status]
    any_value: [status]
    cases: 30
    criteria:
      - name: the totals
        marks: 6
        generator: cases.price_list
        examples:
          - argv: [in.csv, out.csv]
            files: {in.csv: "item,price\ntea,3\nbun,2\ntea,4\n"}
            writes: {out.csv: "item,total\ntea,7\nbun,2\n"}
      - name: bad arguments
        marks: 4
        generator: cases.bad_arguments
        examples: [{argv: [absent.csv, out.csv], status: 1}]
