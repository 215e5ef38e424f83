"""Heroes of two professions. Each has its own skills, and picks one of two that all heroes share."""


class Hero:
    SHARED_SKILLS = ("add_health", "sprint")

    def __init__(self, life: float, movement_speed: float, attack_power: float) -> None:
        self.life = life
        self.movement_speed = movement_speed
        self.attack_power = attack_power
        self._chosen = ""

    def add_health(self) -> None:
        print("Add Health")

    def sprint(self) -> None:
        print("Sprint")

    def choose(self, name: str) -> None:
        if name not in self.SHARED_SKILLS:
            raise ValueError(f"{name!r} is not a shared skill")
        self._chosen = name

    def use_chosen(self) -> None:
        getattr(self, self._chosen)()


class Archer(Hero):
    def volley(self) -> None:
        print("Volley")

    def set_trap(self) -> None:
        print("Set Trap")

    def eagle_eye(self) -> None:
        print("Eagle Eye")


class Guardian(Hero):
    def taunt(self) -> None:
        print("Taunt")

    def raise_shield(self) -> None:
        print("Raise Shield")

    def ground_slam(self) -> None:
        print("Ground Slam")
