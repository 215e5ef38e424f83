from random import Random

source = Random()


def roll(n):
    return n + sum(int(6 * source.random()) for _ in range(n))
