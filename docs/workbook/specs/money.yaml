format: 1
title: Money
text: An amount is a whole number of pence, which is never negative. Keep it in any attributes that you like.
problems:
  money:
    marks: 3
    signature: "Money(pence: int)"
    methods: ["__str__() -> str", "__add__(other)", "__eq__(other) -> bool", "__lt__(other) -> bool"]
    inputs: "pence: int"
    requires: "0 <= pence < 100000"
    run: str(Money(pence))
    examples: [{args: [105], returns: £1.05}, {args: [99990], returns: £999.90}]
  operators:
    marks: 4
    text: "`+` gives a new `Money`. `==` and `<` compare amounts."
    inputs: "a: int, b: int"
    requires: "0 <= a < 50000 and 0 <= b < 50000"
    run: |
      x, y = Money(a), Money(b)
      {"==": x == y, "<": x < y, "+": isinstance(z := x + y, Money) and z == Money(a + b),
       "+ leaves both as they were": (x, y) == (Money(a), Money(b))}
    examples: [{args: [950, 1000]}, {args: [160, 160]}, {args: [0, 40099]}]
  refund:
    marks: 3
    signature: "Refund(pence: int)"
    extends: Money
    methods: ["__str__() -> str"]
    text: Its text is that of the same `Money`, in brackets, as `(£1.05)`.
    inputs: "pence: int"
    requires: "0 <= pence < 100000"
    run: str(Refund(pence))
    examples: [{args: [105], returns: (£1.05)}, {args: [99990], returns: (£999.90)}]
