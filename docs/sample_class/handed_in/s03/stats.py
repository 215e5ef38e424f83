def median(numbers):
    s = sorted(numbers)
    low, high = s[(len(s) - 1) // 2], s[len(s) // 2]
    return (low + high) // 2


def spread(numbers):
    return max(numbers) - min(numbers)
