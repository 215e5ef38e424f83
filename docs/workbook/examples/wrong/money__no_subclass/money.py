class Money:
    def __init__(self, pence: int) -> None:
        self._pence = pence

    def __str__(self) -> str:
        return f"£{self._pence // 100}.{self._pence % 100:02}"

    def __add__(self, other: "Money") -> "Money":
        return Money(self._pence + other._pence)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Money) and self._pence == other._pence

    def __lt__(self, other: "Money") -> bool:
        return self._pence < other._pence


class Refund:
    def __init__(self, pence):
        self.money = Money(pence)

    def __str__(self):
        return f"({self.money})"
