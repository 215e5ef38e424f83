import random


def roll(n: int) -> int:
    return sum(random.choices(range(1, 7), k=n))
