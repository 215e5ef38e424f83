from leap import is_leap


def test_every_fourth_year() -> None:
    assert is_leap(2024)
    assert not is_leap(2023)


def test_centuries() -> None:
    assert is_leap(2000)
    assert not is_leap(1900)
