from collections.abc import Iterable, Iterator


def multiples(k: int) -> Iterator[int]:
    multiple = k
    while True:
        yield multiple
        multiple += k


def running_totals(numbers: Iterable[int]) -> Iterator[int]:
    total = 0
    for number in list(numbers):
        total += number
        yield total
