"""A dataclass hero, with mixins, a class in between and helpers that are not skills."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass
class Hero:
    life: int
    movement_speed: float
    attack_power: int

    @property
    def alive(self):
        return self.life > 0

    def describe(self):
        print(f"{type(self).__name__} with {self.life} life")

    def take_damage(self, amount):
        self.life = max(0, self.life - amount)


class HealMixin:
    def add_health(self):
        self.life += 10
        print("Add Health")


class FlashMixin:
    def flash(self):
        print("FLASH", end="")


class Champion(HealMixin, FlashMixin, Hero, ABC):
    SHARED = frozenset({"add_health", "flash"})
    _chosen = None

    @abstractmethod
    def role(self): ...

    def choose(self, name):
        if name not in self.SHARED:
            raise ValueError(f"{name!r} is not a shared skill")
        self._chosen = getattr(self, name)

    def use_chosen(self):
        self._chosen()


class RangedMixin:
    def long_shot(self):
        print("long_shot")


class Archer(RangedMixin, Champion):
    def role(self):
        return "carry"

    def volley(self):
        print("Volley")

    def set_trap(self):
        print("Set", "Trap")

    def count_arrows(self):
        return 20


class Knight(Champion):
    def role(self):
        return "tank"

    def charge(self):
        print("Charge")

    def shield_bash(self):
        print("Shield Bash")

    @staticmethod
    def war_cry():
        print("War Cry")
