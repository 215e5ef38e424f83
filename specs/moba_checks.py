"""A hero system is judged by its shape and behaviour, never by its names."""

import contextlib
import re
from random import Random
from typing import Any

import pytest

from grader.checks import Stopped, describe, reload, run

ATTRIBUTES = ("life", "movement_speed", "attack_power")
VALUES = (100, 7, 25)
PROFESSIONS, OWN_SKILLS, SHARED_SKILLS = 2, 3, 2
NOT_SKILLS = ("choose", "use_chosen", "useChosen")


def letters(text: str) -> str:
    return re.sub(r"[ _]", "", text.rstrip().lower())


def named(names: Any) -> str:
    return ", ".join(sorted(names)) or "none"


def professions(module: Any) -> list[str]:
    members = {
        getattr(module, name): name for name in dir(module) if describe(getattr(module, name)).kind == "class"
    }
    heroes = {cls: name for cls, name in members.items() if module.Hero in describe(cls).bases}
    return [name for cls, name in heroes.items() if not any(cls in describe(other).bases for other in heroes)]


def classes_of(module: Any) -> list[str]:
    found = professions(module)
    assert found, "No profession was found. A profession is a subclass of Hero."
    return found


def some_hero(module: Any, name: str) -> Any:
    """A faulty constructor costs marks in one problem only, so its skills can still be tried."""
    cls = getattr(module, name)
    for count in (3, 0, 1, 2, 4, 5):
        with contextlib.suppress(Exception):
            hero = cls(*(VALUES * 2)[:count])
            break
    else:
        hero = cls.__new__(cls)
    if missing := [attribute for attribute in ATTRIBUTES if not hasattr(hero, attribute)]:
        with contextlib.suppress(Exception):
            module.Hero.__init__(hero, *VALUES)
        for attribute in missing:
            with contextlib.suppress(Exception):
                setattr(hero, attribute, 10)
    return hero


def survey(module: Any, name: str) -> tuple[set[str], dict[str, str]]:
    """A class's skills, and what each of its other methods did instead."""
    skills, others = set(), {}
    for member in dir(some_hero(module, name)):
        try:
            method = getattr(some_hero(module, name), member, None)
            if member in NOT_SKILLS or (shape := describe(method)).kind != "function":
                continue
            if shape.required:
                continue
            if letters(printed := (outcome := run(method)).printed) == letters(member):
                skills.add(member)
            elif printed or isinstance(outcome.value, str):
                others[member] = (
                    f"prints {printed.rstrip()[:60]!r}" if printed else "returns its text, and prints nothing"
                )
        except Exception as error:
            others[member] = f"fails: {type(error).__name__}: {error}"
        except Stopped as error:
            others[member] = f"does not finish: {error}"
            reload(module)
    return skills, others


def not_counted(module: Any, name: str) -> str:
    others = survey(module, name)[1]
    return "".join(f"\n{name}.{method}() is not a skill, as it {why}." for method, why in others.items())


def own_skills(module: Any) -> dict[str, set[str]]:
    """With too many professions, a skill still counts as long as not all of them have it."""
    shared = shared_skills(module)
    return {name: survey(module, name)[0] - shared for name in classes_of(module)}


def shared_skills(module: Any) -> set[str]:
    names = classes_of(module)
    if len(names) == 1:  # With nothing to compare with, what it inherits is what it would share.
        inherited = {member for base in describe(getattr(module, names[0])).bases for member in dir(base)}
        return survey(module, names[0])[0] & inherited
    return set.intersection(*(survey(module, name)[0] for name in names))


def choosable(module: Any) -> list[str]:
    """The shared skills that choose is asked for. If there are too many, that is charged once, elsewhere."""
    shared = sorted(shared_skills(module))
    assert shared, "The professions share no skill, so there is nothing to choose."
    if len(shared) <= 2:
        return shared
    accepted = []
    for skill in shared:
        with contextlib.suppress(ValueError):
            some_hero(module, classes_of(module)[0]).choose(skill)
            accepted.append(skill)
    return accepted if len(accepted) >= 2 else shared


def buildable(module: Any) -> list[str]:
    """Hero, unless it is abstract, and the professions that take its three arguments."""
    is_abstract = bool(getattr(module.Hero, "__abstractmethods__", None)) and professions(module)
    fitting = [name for name in professions(module) if takes_three(module, name)]
    return fitting if is_abstract and fitting else ["Hero", *fitting]


def takes_three(module: Any, name: str) -> bool:
    try:
        getattr(module, name)(*VALUES)
    except TypeError as error:
        return "argument" not in str(error)
    except Exception:
        pass
    return True


def assert_holds(hero: Any, made: str, values: Any, after: str = "") -> None:
    for attribute, value in zip(ATTRIBUTES, values, strict=True):
        assert hasattr(hero, attribute), f"{made} has no attribute {attribute}."
        got = getattr(hero, attribute)
        assert got == value, f"{attribute} of {made} is {got!r}{after}, and should be {value}."


def test_hero_keeps_values(submission: Any, rng: Random) -> None:
    """A new Hero has the life, movement_speed and attack_power that it was given."""
    name = buildable(submission)[0]
    for _ in range(5):
        values = tuple(rng.sample(range(1, 100), 3))
        assert_holds(getattr(submission, name)(*values), f"{name}{values}", values)


def test_heroes_share_nothing(submission: Any, rng: Random) -> None:
    """Every hero keeps its own values when others are made."""
    heroes = []
    for name in buildable(submission) * 2:
        values = tuple(rng.sample(range(1, 100), 3))
        heroes.append((getattr(submission, name)(*values), f"{name}{values}", values))
        assert_holds(*heroes[-1])
    for hero, made, values in heroes:
        assert_holds(hero, made, values, after=" once other heroes are made")


def test_number_of_professions(submission: Any) -> None:
    """There are exactly two professions, built with the three arguments of Hero."""
    found, wanted = classes_of(submission), PROFESSIONS
    assert len(found) == wanted, (
        f"There should be {wanted} professions, and these were found: {named(found)}."
    )
    for name in found:
        is_fit = takes_three(submission, name) or not takes_three(submission, "Hero")
        assert is_fit, f"{name}{VALUES} fails. A profession takes the same three arguments as Hero."


def test_own_skills(submission: Any) -> None:
    """Each profession has exactly three skills that the other lacks."""
    wanted = OWN_SKILLS
    for name, skills in own_skills(submission).items():
        message = f"{name} should have {wanted} skills of its own, and has {len(skills)}: {named(skills)}."
        assert len(skills) == wanted, message + not_counted(submission, name)


def test_number_of_shared_skills(submission: Any) -> None:
    """The professions have exactly two skills in common."""
    found, wanted = shared_skills(submission), SHARED_SKILLS
    message = f"There should be {wanted} shared skills, and these were found: {named(found)}."
    assert len(found) == wanted, message + "".join(
        not_counted(submission, name) for name in classes_of(submission)
    )


def assert_performs(hero: Any, skill: str, story: str, who: str = "") -> None:
    printed = run(hero.use_chosen).printed
    assert letters(printed) == letters(skill), (
        f"{story}\n{who}use_chosen() should perform {skill}, and printed {printed!r}."
    )


def test_choose_and_use(submission: Any) -> None:
    """use_chosen performs the skill that was chosen last."""
    skills = choosable(submission)
    for name in classes_of(submission):
        for skill in skills:
            hero = some_hero(submission, name)
            hero.choose(skill)
            assert_performs(hero, skill, f"One {name} chose {skill!r}.")
            assert_performs(hero, skill, f"One {name} chose {skill!r}, and used it once.")
            for later in skills:
                hero.choose(later)
                assert_performs(hero, later, f"One {name} chose another skill, and then {later!r}.")


def test_choice_is_per_hero(submission: Any) -> None:
    """One hero's choice does not change another's."""
    skills, names = choosable(submission), classes_of(submission)
    for first, second in [(one, other) for one in names for other in names]:
        hero, neighbour = some_hero(submission, first), some_hero(submission, second)
        hero.choose(skills[0])
        neighbour.choose(skills[-1])
        some_hero(submission, second)
        story = f"x = {first}(...); y = {second}(...); x.choose({skills[0]!r}); y.choose({skills[-1]!r})"
        assert_performs(hero, skills[0], story, who="x.")
        assert_performs(neighbour, skills[-1], story, who="y.")


def test_other_names_are_refused(submission: Any) -> None:
    """choose raises ValueError for any other name, and keeps the earlier choice."""
    skills, own = choosable(submission), own_skills(submission)
    # A skill that one profession gets wrong is no longer shared, but is still meant to be chosen.
    in_all = (
        set.intersection(*(set(dir(getattr(submission, name))) for name in own)) if len(own) > 1 else set()
    )
    own_names = sorted({skill for each in own.values() for skill in each} - in_all)
    for name in own:
        hero = some_hero(submission, name)
        for skill in (skills[0], skills[-1]):
            hero.choose(skill)
            assert_refuses(hero, name, "no_such_skill", skill)
            for other in own_names:
                with contextlib.suppress(ValueError):
                    hero.choose(other)
                    pytest.fail(
                        f"{name}.choose({other!r}) should raise ValueError: it is not a shared skill."
                    )
            for other in (*own_names, "choose", "use_chosen", "life", "", skill[:-1] + "?", skill[1:] + "x"):
                assert_refuses(hero, name, other, skill)


def assert_refuses(hero: Any, name: str, other: str, skill: str) -> None:
    with contextlib.suppress(ValueError):
        hero.choose(other)
        pytest.fail(f"{name}.choose({other!r}) should raise ValueError, and raised nothing.")
    printed = run(hero.use_chosen).printed
    story = f"One {name} chose {skill!r}, and choose({other!r}) was then refused."
    assert letters(printed) == letters(skill), (
        f"{story}\nuse_chosen() should still perform {skill}, and printed {printed!r}."
    )
