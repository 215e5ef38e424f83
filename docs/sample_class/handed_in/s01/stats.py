def median(numbers):
    """The middle of the sorted numbers."""
    numbers = sorted(numbers)
    n = len(numbers)
    return (numbers[n // 2] + numbers[(n - 1) // 2]) / 2


def spread(numbers):
    return max(numbers) - min(numbers)
