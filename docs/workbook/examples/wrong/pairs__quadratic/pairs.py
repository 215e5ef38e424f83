def has_pair(numbers: list[int], target: int) -> bool:
    seen = []
    for number in numbers:
        if target - number in seen:
            return True
        seen.append(number)
    return False
