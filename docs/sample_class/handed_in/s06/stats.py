def median(numbers):
    return numbers[len(numbers) // 2]


def spread(numbers):
    largest = smallest = 0
    for number in numbers:
        largest, smallest = max(largest, number), min(smallest, number)
    return largest - smallest
