# Statistics, week 3


def median(numbers):
    ordered = sorted(numbers)
    half = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[half]
    # An even count has two in the middle.
    return (ordered[half - 1] + ordered[half]) // 2


def spread(numbers):
    return max(numbers) - min(numbers)
