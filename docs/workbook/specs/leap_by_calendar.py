import calendar


def is_leap(year: int) -> bool:
    return calendar.isleap(year)
