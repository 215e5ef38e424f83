import random


def roll(n: int) -> int:
    return random.randint(n, 6 * n)
