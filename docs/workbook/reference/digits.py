def digit_sum(n: int) -> int:
    return n % 10 + digit_sum(n // 10) if n else 0
