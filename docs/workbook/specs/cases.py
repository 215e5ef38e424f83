"""The workbook's generators."""

from random import Random

from grader import Case

ITEMS = ("tea", "bun", "jam", "green tea", "milk", "Eggs", "apple")
WORDS = ("rain", "Sun", "walked", "add", "show", "quit", "2 miles", "again.")
NAMES = ("ada", "bo", "Cy", "di", "eve", "fox")
REGIONS = ("West", "East", "North", "South", "Central")


def price_list(rng: Random) -> Case:
    rows = [
        f"{rng.choice(ITEMS)},{rng.randrange(rng.choice((10, 2000)))}\n" for _ in range(rng.randint(0, 9))
    ]
    source, target = rng.choice((("in.csv", "out.csv"), ("week 1.csv", "sums.csv"), ("b.csv", "a.csv")))
    earlier = {target: "item,total\nold,1\n"} if rng.random() > 0.7 else {}
    return Case(argv=[source, target], files={source: "".join(["item,price\n", *rows]), **earlier})


def bad_arguments(rng: Random) -> Case:
    good = price_list(rng)
    argv = rng.choice(([], good.argv[:1], [*good.argv, "more.csv"], ["absent.csv", good.argv[1]]))
    return Case(argv=argv, files=good.files)


def entry(rng: Random) -> str:
    return " ".join(rng.choice(WORDS) for _ in range(rng.randint(1, 3)))


def first_day(rng: Random) -> Case:
    commands = [
        rng.choice(("show", f"add {entry(rng)}", f"add {entry(rng)}")) for _ in range(rng.randint(0, 6))
    ]
    return Case(input=[*commands, "quit", *rng.choice(([], [], ["add too late", "quit"]))])


def later_day(rng: Random) -> Case:
    diary = "".join(f"{entry(rng)}\n" for _ in range(rng.randint(1, 3)))
    return Case(input=first_day(rng).input, files={"diary.txt": diary})


def sales(rng: Random) -> Case:
    import pandas as pd  # The other exercises do not need it.

    rows = [(rng.choice(REGIONS), rng.randrange(rng.choice((4, 500)))) for _ in range(rng.randint(1, 12))]
    return Case(pd.DataFrame(rows, columns=["region", "amount"]))


def many_numbers(rng: Random) -> Case:
    """No two multiples of 3 make the target. Only two numbers in the middle can, or one can seem to."""
    half, kind = 3 * rng.randrange(10**5) + 1, rng.randrange(3)
    numbers = [3 * each for each in Random(rng.getrandbits(32)).sample(range(-(10**6), 10**6), 199_998)]
    middle = ([half, 3], [half, half], [half - 3, half + 3])[kind]
    return Case(numbers[:100_000] + middle + numbers[100_000:], 2 * half)


def line(rng: Random, name: str) -> str:
    gaps = [" " * rng.choice((0, 0, 1, 2)) for _ in range(4)]
    number = rng.choice((rng.randrange(4), rng.randrange(-20, 120), -rng.randint(1, 3)))
    return f"{gaps[0]}{name}{gaps[1]}:{gaps[2]}{number}{gaps[3]}"


def one_line(rng: Random) -> Case:
    return Case(line(rng, rng.choice(NAMES)))


def lines(rng: Random) -> Case:
    return Case([line(rng, name) for name in rng.sample(NAMES, rng.randint(1, len(NAMES)))])
