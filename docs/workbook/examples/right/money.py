from dataclasses import dataclass


@dataclass(order=True, frozen=True)
class Money:
    amount: int

    def __add__(self, other):
        return type(self)(self.amount + other.amount)

    def __str__(self):
        return f"£{self.amount / 100:.2f}"


class Refund(Money):
    def __str__(self):
        return "(" + Money.__str__(self) + ")"
