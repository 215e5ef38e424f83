# What a typed language must know of the module. `absent` is asked for and never written.
format: 1
languages: [python, java]
variables: {pushed: 0}
records: ["Node(value, next=None)"]
problems:
  functions:
    marks: 1
    signature: ["same(value)", "doubled(number: int) -> int", "push(items: list[int], item: int) -> None",
                "count() -> int", "greet() -> None", "fail() -> None", "spin() -> None", "absent() -> None"]
  tally:
    marks: 1
    signature: "Tally(total: int)"
    methods: ["add(amount: int) -> None", "total: int"]
