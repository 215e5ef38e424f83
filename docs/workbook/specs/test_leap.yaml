format: 1
title: Testing leap years
files: [leap.py]
given: from leap import is_leap
problems:
  tests:
    marks: 10
    text: |
      Write pytest tests of `is_leap(year)`. A year is a leap year if 4 divides it, unless 100 does, unless 400
      does. Each faulty version forgets one of these rules.
    passes_on: [leap.py, leap_by_calendar.py]
    criteria:
      - {name: it forgets the rule of 4, marks: 4, fails_on: [leap_most_years.py, leap_few_years.py]}
      - {name: it forgets the rule of 100, marks: 3, fails_on: leap_without_100.py}
      - {name: it forgets the rule of 400, marks: 3, fails_on: leap_without_400.py}
