import itertools


def multiples(k):
    return itertools.count(k, k)


running_totals = itertools.accumulate
