"""Slots, properties and camelCase names, with skills made by a decorator."""

import functools
import re


class UnknownSkill(ValueError):
    pass


def skill(method):
    @functools.wraps(method)
    def announced(self):
        method(self)
        print(re.sub("(?=[A-Z])", " ", method.__name__).title())

    return announced


class Hero:
    __slots__ = ("_chosen", "_life", "attackPower", "movementSpeed")

    def __init__(self, life, movementSpeed, attackPower):
        self._life = life
        self.movementSpeed = movementSpeed
        self.attackPower = attackPower

    @property
    def life(self):
        return self._life

    @life.setter
    def life(self, value):
        self._life = value

    @skill
    def addHealth(self):
        self.life += 50

    @skill
    def speedUp(self):
        self.movementSpeed *= 2

    def choose(self, name):
        match name:
            case "addHealth" | "speedUp":
                self._chosen = name
                return self
        raise UnknownSkill(name)

    def useChosen(self):
        return getattr(self, self._chosen)()


class Mage(Hero):
    __slots__ = ("mana",)

    def __init__(self, *stats):
        super().__init__(*stats)
        self.mana = 100

    @skill
    def fireBall(self):
        self.mana -= 10

    @skill
    def iceWall(self):
        self.mana -= 20

    @skill
    def meditate(self):
        self.mana = 100


class Assassin(Hero):
    __slots__ = ()

    @skill
    def backStab(self):
        self.attackPower += 1

    @skill
    def smokeBomb(self):
        self.movementSpeed += 1

    @skill
    def poisonBlade(self):
        self.attackPower += 2
