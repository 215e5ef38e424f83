"""The constructs that `forbid` and `needs` can name, beside functions and modules."""

RECURSION = "recursion"
# Each as the handout words it. A worker's outline lists them among a definition's uses.
CONSTRUCTS = {
    "loop": "a loop or a comprehension",
    "for": "`for`",
    "while": "`while`",
    "comprehension": "a comprehension",
    "lambda": "`lambda`",
    "if": "`if`",
    "try": "`try`",
    "yield": "`yield`",
    "global": "`global`",
    RECURSION: "recursion",
}


def worded(name: str) -> str:
    return CONSTRUCTS.get(name, f"`{name}`")
