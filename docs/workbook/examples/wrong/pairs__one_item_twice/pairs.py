def has_pair(numbers, target):
    seen = set(numbers)
    return any(target - number in seen for number in numbers)
