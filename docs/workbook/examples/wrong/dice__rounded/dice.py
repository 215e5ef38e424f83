import random


def roll(n: int) -> int:
    return sum(round(random.uniform(1, 6)) for _ in range(n))
