"""Known mistakes in a hero system. Each one alters the reference module."""

from typing import Any


def values_on_class(moba: Any) -> None:
    def store(self: Any, life: float, movement_speed: float, attack_power: float) -> None:
        moba.Hero.life, moba.Hero.movement_speed, moba.Hero.attack_power = life, movement_speed, attack_power

    moba.Hero.__init__ = store


def choice_on_class(moba: Any) -> None:
    choose = moba.Hero.choose

    def choose_for_all(self: Any, name: str) -> None:
        choose(self, name)
        moba.chosen = name

    moba.Hero.choose = choose_for_all
    moba.Hero.use_chosen = lambda self: getattr(self, moba.chosen)()


def accepts_own_skills(moba: Any) -> None:
    def choose(self: Any, name: str) -> None:
        if not hasattr(self, name):
            raise ValueError(name)
        self._chosen = name

    moba.Hero.choose = choose


def stores_before_checking(moba: Any) -> None:
    choose = moba.Hero.choose

    def store_first(self: Any, name: str) -> None:
        self._chosen = name
        choose(self, name)

    moba.Hero.choose = store_first
    moba.Hero.use_chosen = lambda self: getattr(self, self._chosen, lambda: None)()


def keeps_first_choice(moba: Any) -> None:
    choose = moba.Hero.choose

    def choose_once(self: Any, name: str) -> None:
        earlier = self._chosen
        choose(self, name)
        self._chosen = earlier or name

    moba.Hero.choose = choose_once
