"""Choose a criterion's inputs from many, by what each makes the reference do.

First come those that go a new way at a branch or sit on a comparison's boundary, then those that expose a
mutant, then the examples' neighbours. The rest are taken as they come, with few large ones.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple

from grader.oracle.generate.domain import Domain, Trial
from grader.oracle.generate.magnify import with_large_counts, with_large_numbers
from grader.oracle.generate.near_misses import NearMisses
from grader.oracle.generate.reference_facts import ReferenceFacts
from grader.oracle.key import identity, size_of
from grader.protocol.replies import Scouted, Sighting
from grader.protocol.requests import Plan, Scout
from grader.sandbox.runner import Runner

_POOL_FACTOR = 2
_TRIES_FACTOR = 12
_FEWEST_TRIED = 150
_SMALL_STEPS, _LARGE_STEPS = 20_000, 5000
_HEAVY_STEPS, _HEAVY_BATCH = 400_000, 6
_MAGNITUDES = (100, 1000, 10**4, 10**6, math.inf)
_HUGE = 10**4
_MOST_HUGE = 8
_RARE_ANSWERS = 4
_FEW_SPARE, _MOST_SPARE = 2, 30
_FLOAT_SAFE = 1000  # Right answers round differently, and on larger numbers that can pass the tolerance.


class Found(NamedTuple):
    trial: Trial
    sighting: Sighting
    is_heavy: bool = False


class Choice(NamedTuple):
    chosen: list[Trial]  # There are as many of these as were wanted, if so many exist.
    extras: list[Trial]  # These aim at particular mistakes, and come on top.
    spares: list[Trial]  # These can take the place of any that are left out later.


class Explorer:
    def __init__(
        self, domain: Domain, facts: ReferenceFacts, reference: Runner, plan: Plan, rng: Random
    ) -> None:
        self._domain, self._facts, self._reference, self._plan, self._rng = (
            domain,
            facts,
            reference,
            plan,
            rng,
        )
        self._seen: set[bytes] = set()
        self._found: list[Found] = []
        self.tries = self.valid = 0  # Against `requires`.

    def explore(self, wanted: int) -> Choice:
        pool = max(wanted, _FEWEST_TRIED)
        neighbours = self._new(self._domain.near_examples())
        neighbours = self._rng.sample(neighbours, min(len(neighbours), wanted // 5))
        drawn = self._drawn(pool * _POOL_FACTOR, [])
        self._scout(neighbours + drawn + self._new(self._domain.near_constants(self._rng)))
        usable = self._usable()
        parents = [each.trial.args for each in _novel(usable) if not each.trial.is_stray]
        parents += [each.trial.args for each in usable[: len(parents)] if not each.trial.is_stray]
        self._scout(self._drawn(max(pool, 2 * (wanted - len(usable))), parents))
        self._scout_heavy(wanted)
        usable = self._usable()
        near_misses, reached = self._near_misses(wanted, usable)
        usable = [
            each
            for each in usable
            if not (each.trial.is_stray and reached and reached.issuperset(each.sighting.features))
        ]
        novel, ordinary = _novel(usable), [each for each in usable if not each.trial.is_stray]
        near = (each for each in ordinary if each.trial in neighbours)
        ranked = _unique([*novel, *near, *_mixed(ordinary, wanted)])
        ranked = _unique([*novel, *self._killers(ranked[: 2 * wanted]), *ranked])
        # If the reference is too heavy or too strict for all of them, the real run is to say so.
        spare = [
            each
            for each in self._found
            if not (each.trial.excess or each.is_heavy) and each.sighting.ending in ("spent", "refused")
        ]
        spare.sort(key=lambda each: (each.sighting.ending == "refused", size_of(each.trial.case)))
        known = _features(usable)
        untried = [
            each
            for each in spare
            if each.sighting.ending == "spent" and not known.issuperset(each.sighting.features)
        ]
        chosen = [*untried[:_FEW_SPARE], *ranked] if ranked else spare[:_MOST_SPARE]
        trials = [each.trial for each in chosen]
        extras = [*near_misses, *self._magnified(wanted, ranked[:wanted])]
        return Choice(trials[:wanted], extras, trials[wanted:])

    def _near_misses(self, wanted: int, usable: list[Found]) -> tuple[list[Trial], set[int]]:
        """Return them with the features that the search reached by inputs of the examples' own kind."""

        def scout(trials: Iterable[Trial], mutants: list[str]) -> Scouted:
            return self._ask(list(trials), _SMALL_STEPS, mutants)

        if self._plan.methods or any(each.is_heavy or each.sighting.has_floats for each in usable):
            return [], set()
        search = NearMisses(self._domain, self._rng, self._new, scout)
        known = [(each.trial, each.sighting) for each in usable]
        return search.chosen(known, wanted, self._facts.lax_mutants()), search.ordinary_features

    def _magnified(self, wanted: int, chosen: list[Found]) -> list[Trial]:
        """Return some small inputs again, with their equal numbers, or their counts, made large."""
        small = [each for each in chosen if not (each.trial.excess or each.trial.is_stray or each.is_heavy)]
        if self._plan.methods or any(each.sighting.has_floats for each in small):
            return []
        found = []
        for magnify, count in ((with_large_numbers, wanted // 12), (with_large_counts, wanted // 25)):
            made = (magnify(self._domain, each.trial.args, self._rng) for each in _by_turns(small))
            trials = self._new(islice(filter(None, made), 2 * count))
            sightings = self._ask(trials, _SMALL_STEPS, []).sightings
            answered = [each for each in map(Found, trials, sightings) if each.sighting.ending == "answered"]
            found += [each.trial for each in _by_turns(answered)[:count]]
        return found

    def take_small(self, wanted: int) -> Choice:
        """For a program or a random function, on which the reference is not watched."""
        found = self._new(islice(self._domain.near_constants(self._rng), wanted // 4))
        found += self._drawn(max(2 * wanted, _FEWEST_TRIED), [])
        small = [each for each in found if not each.excess and not each.is_stray] or found
        least = min(small, key=lambda each: size_of(each.case), default=None)
        trials = [least, *(each for each in small if each is not least)] if least else []
        return Choice(trials[:wanted], [], trials[wanted:])

    def _new(self, trials: Iterable[Trial]) -> list[Trial]:
        new = []
        for trial in trials:
            if (name := identity(trial.case)) not in self._seen:
                self._seen.add(name)
                new.append(trial)
        return new

    def _drawn(self, count: int, parents: list[list[Any]]) -> list[Trial]:
        drawn: list[Trial] = []
        stale = 0  # Valid ones in a row that were not new.
        for _ in range(count * _TRIES_FACTOR):
            trial = self._domain.drawn(self._rng, parents)
            new = self._new([trial]) if trial else []
            self.tries, self.valid = self.tries + 1, self.valid + bool(trial)
            drawn += new
            stale = 0 if new else stale + bool(trial)
            if len(drawn) >= count or stale > 200:
                break
        return drawn

    def _usable(self) -> list[Found]:
        answered = [each for each in self._found if each.sighting.ending in ("answered", "raised")]
        if not any(each.sighting.has_floats for each in answered):
            return answered
        stated = (
            value for place in self._domain.places.all for value in place.seen if type(value) in (int, float)
        )
        safe = max([_FLOAT_SAFE, *(3 * abs(each) for each in (*self._facts.numbers, *stated))])
        return [each for each in answered if each.trial.excess <= safe]

    def _scout(self, trials: list[Trial]) -> None:
        """Each magnitude is tried only if the reference took the one before in its stride."""
        small = [each for each in trials if not each.excess]
        scouted = self._ask(small, _SMALL_STEPS, [])
        self._found += map(Found, small, scouted.sightings or [Sighting("answered")] * len(small))
        for low, high in pairwise((0, *_MAGNITUDES)) if not scouted.fault else ():
            large = [each for each in trials if low < each.excess <= high]
            sightings = self._ask(large, _LARGE_STEPS, []).sightings
            self._found += map(Found, large, sightings)
            if 2 * sum(each.ending != "spent" for each in sightings) < len(large):
                break

    def _scout_heavy(self, wanted: int) -> None:
        """Allow more steps if most small inputs need them, or all that go one way, as past a guard clause."""
        small = [each for each in self._found if not each.trial.excess]
        known = _features(self._usable())
        spent = [each for each in small if each.sighting.ending == "spent"]
        if 2 * len(spent) < len(small) and all(known.issuperset(each.sighting.features) for each in spent):
            return
        trials = sorted((each.trial for each in spent), key=lambda each: size_of(each.case))[
            : wanted // 2 + 1
        ]
        for start in range(0, len(trials), _HEAVY_BATCH):
            batch = trials[start : start + _HEAVY_BATCH]
            sightings = self._ask(batch, _HEAVY_STEPS, []).sightings
            self._found += (Found(*pair, is_heavy=True) for pair in zip(batch, sightings, strict=False))
            if 2 * sum(each.ending != "spent" for each in sightings) < len(batch):
                return

    def _killers(self, ranked: list[Found]) -> list[Found]:
        ordinary = [each for each in ranked if not each.trial.is_stray and not each.is_heavy]
        scouted = self._ask([each.trial for each in ordinary], _SMALL_STEPS, self._facts.mutants())
        return [ordinary[at] for at in sorted(set(scouted.killers))]

    def _ask(self, trials: list[Trial], steps: int, mutants: list[str]) -> Scouted:
        if not trials or (fault := self._reference.survey()):
            return Scouted(fault=fault if trials else None)
        request = Scout(self._plan, self._facts.definitions(), [each.case for each in trials], steps, mutants)
        scouted = self._reference.ask(request, Scouted, self._plan.seconds, calls=len(trials) + len(mutants))
        return Scouted(fault=scouted.fault) if scouted.fault else scouted


def _features(found: list[Found]) -> set[int]:
    return {feature for each in found for feature in each.sighting.features}


def _novel(found: list[Found]) -> list[Found]:
    """The simplest that shows each feature, and a few for each answer such as True. Strays come last."""
    features: set[int] = set()
    answers: Counter[str] = Counter()
    novel = []
    for each in sorted(
        found, key=lambda each: (each.trial.is_stray, each.trial.excess, len(str(each.trial.case)))
    ):
        answer = each.sighting.label or each.sighting.ending
        if not features.issuperset(each.sighting.features) or answers[answer] < _RARE_ANSWERS:
            features.update(each.sighting.features)
            answers[answer] += 1
            novel.append(each)
    return novel


def _mixed(found: list[Found], wanted: int) -> list[Found]:
    """Answers such as True and False take turns. Large inputs and errors get a share, then any room."""
    small = _by_turns(
        [each for each in found if not each.trial.excess and each.sighting.ending == "answered"]
    )
    errors = [each for each in found if not each.trial.excess and each.sighting.ending == "raised"]
    large = _by_turns([each for each in found if 0 < each.trial.excess <= _HUGE])
    huge = [each for each in found if each.trial.excess > _HUGE]
    huge = sorted(huge, key=lambda each: each.trial.excess)[-1:] + huge  # It may need more than 32 bits.
    shares = [*errors[: wanted // 10], *large[: wanted // 7], *huge[: min(_MOST_HUGE, wanted // 15)]]
    return [*shares, *small, *large, *errors, *sorted(huge, key=lambda each: each.trial.excess)]


def _by_turns(found: list[Found]) -> list[Found]:
    turns: Counter[str] = Counter()

    def turn(each: Found) -> int:
        turns[each.sighting.label] += 1
        return turns[each.sighting.label]

    return sorted(found, key=turn)


def _unique(found: list[Found]) -> list[Found]:
    return list({id(each.trial): each for each in found}.values())
