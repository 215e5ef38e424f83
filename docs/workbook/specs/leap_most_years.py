def is_leap(year: int) -> bool:
    return year % 100 != 0 or year % 400 == 0
