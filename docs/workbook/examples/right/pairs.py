def has_pair(numbers, target):
    ordered = sorted(numbers)
    low, high = 0, len(ordered) - 1
    while low < high and (total := ordered[low] + ordered[high]) != target:
        low, high = (low + 1, high) if total < target else (low, high - 1)
    return low < high
