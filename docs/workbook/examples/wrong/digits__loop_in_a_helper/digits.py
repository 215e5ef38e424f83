def digits_of(n):
    return [int(c) for c in str(n)]


def add(items):
    return items[0] + add(items[1:]) if items else 0


def digit_sum(n):
    return add(digits_of(n))
