"""For a function that is rarely true, find more inputs that are true, and those that only just are not.

Random text is no valid date, so there a validator that forgets a rule agrees with the reference. Its mistake
shows only beside a valid date, such as `2024-02-29`, `2023-02-29` or `2024-2-29`.

The search edits inputs that have a rare answer. An edit that keeps such an answer is edited again, and so is
one that the reference rejects late or in a new way. Then each kind of edit gets its turn in the key.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from random import Random
from typing import NamedTuple

from grader.oracle.generate.domain import Domain, Trial
from grader.oracle.generate.edits import Editor, Kind
from grader.protocol.replies import Scouted, Sighting

_USUAL_SHARE = 0.5
_MOST_ANSWERS = 6  # A function with more than these is not one that sorts inputs into classes.
_ROUNDS = 5
_EDITS_PER_CASE = 5  # In each round.
_BATCHES_OF_NUMBERS = 14
_MOST_STEPS_PER_NUMBER = 400
_KILLERS_PER_MUTANT = 3
_LONGEST_GROWTH = 40


class _Neighbour(NamedTuple):
    trial: Trial
    sighting: Sighting
    edit: Kind = ()
    is_near: bool = False  # It is one edit from an input with a rare answer.


class NearMisses:
    def __init__(
        self,
        domain: Domain,
        rng: Random,
        unseen: Callable[[Iterable[Trial]], list[Trial]],
        scout: Callable[[Iterable[Trial], list[str]], Scouted],
    ) -> None:
        self._domain, self._rng, self._unseen, self._scout = domain, rng, unseen, scout
        self._editor = Editor(domain, rng)
        self._is_classifier = False
        self._usual: Hashable = None
        self._takes_strays = False
        self.ordinary_features: set[int] = set()  # Those that were reached without a stray.

    def chosen(self, known: list[tuple[Trial, Sighting]], wanted: int, mutants: list[str]) -> list[Trial]:
        """Return new inputs, or none if the function has no rare answer. `mutants` each lack a condition."""
        ordinary = [_Neighbour(trial, sighting) for trial, sighting in known if not trial.is_stray]
        if not ordinary or not self._has_a_rare_answer([each.sighting for each in ordinary]):
            return []
        examples = list(filter(None, (self._domain.trial(args, []) for args in self._domain.examples)))
        pool = [*self._scouted(examples), *ordinary]
        first_new = len(pool)
        pool += self._rare_numbers(wanted)
        pool += self._scouted(self._unseen(self._domain.with_literal_lists()))
        for _ in range(_ROUNDS):
            pool += self._edited(self._parents(pool), wanted * _EDITS_PER_CASE)
            self._note_features(pool, [sighting for trial, sighting in known if trial.is_stray])
        found = [each for each in pool[first_new:] if self._takes_strays or not each.trial.is_stray]
        self._rng.shuffle(found)
        rare = _by_turns(list(filter(self._is_rare, found)), _path, _edit, _shape)
        misses = _by_turns([each for each in found if not self._is_rare(each)], _path, _edit, _progress)
        chosen = [*self._killers([*misses, *rare], mutants), *rare[: wanted * 2 // 3], *misses[: 2 * wanted]]
        return list({id(each): each.trial for each in chosen}.values())

    def _note_features(self, pool: list[_Neighbour], strays: list[Sighting]) -> None:
        """A numeral may be edited into other text only if the reference has a branch for that."""
        self.ordinary_features.update(*(each.sighting.features for each in pool if not each.trial.is_stray))
        closed = [kind for kind in self._domain.text_kinds.values() if kind.is_closed]
        has_a_branch = any(not self.ordinary_features.issuperset(stray.features) for stray in strays)
        self._takes_strays = has_a_branch and all(kind.is_numeral for kind in closed)

    def _has_a_rare_answer(self, sightings: list[Sighting]) -> bool:
        self._is_classifier = len({sighting.digest for sighting in sightings}) <= _MOST_ANSWERS
        self._usual, count = Counter(map(self._answer, sightings)).most_common(1)[0]
        return self._usual != "" and count > _USUAL_SHARE * len(sightings)

    def _answer(self, sighting: Sighting) -> Hashable:
        """A parser has many answers, but they are one class beside None, False or an exception."""
        if sighting.ending == "raised":
            return "raised"
        return sighting.digest if self._is_classifier else sighting.label

    def _is_rare(self, neighbour: _Neighbour) -> bool:
        return self._answer(neighbour.sighting) != self._usual

    def _rare_numbers(self, wanted: int) -> list[_Neighbour]:
        """No edit leads from one perfect number to the next, so a single number is tried in order."""
        if [place.type.kind for place in self._domain.places.arguments] != ["int"]:
            return []
        first, batch = int(max(self._domain.places.arguments[0].lowest, 0)), wanted * _EDITS_PER_CASE
        found: list[_Neighbour] = []
        for start in range(first, first + _BATCHES_OF_NUMBERS * batch, batch):
            trials = filter(
                None, (self._domain.trial([number], []) for number in range(start, start + batch))
            )
            answered = self._scouted(self._unseen(trials))
            found += filter(self._is_rare, answered)
            steps = sum(neighbour.sighting.steps for neighbour in answered)
            if len(found) > wanted // 3 or not answered or steps > _MOST_STEPS_PER_NUMBER * len(answered):
                break
        return found

    def _parents(self, pool: list[_Neighbour]) -> list[_Neighbour]:
        usable = [each for each in pool if each.trial.args and not _has_overgrown(each, pool[0])]
        rare = _by_turns(list(filter(self._is_rare, usable)), _path, _shape)[:60]
        near = [each for each in usable if each.is_near and not self._is_rare(each)]
        near.sort(key=lambda each: -each.sighting.steps / (len(str(each.trial.case)) + 1))
        return [*rare, *rare, *_by_turns(near, _path)[: len(rare) // 2 + 1]] if rare else []

    def _edited(self, parents: list[_Neighbour], count: int) -> list[_Neighbour]:
        trials, origins = [], {}
        for parent in self._rng.choices(parents, k=count) if parents else ():
            kind, args = self._editor.edited(parent.trial.args)
            trial = self._domain.trial(args, [])
            if trial and (self._takes_strays or not trial.is_stray) and self._unseen([trial]):
                trials.append(trial)
                origins[id(trial)] = kind, self._is_rare(parent)
        return [
            _Neighbour(each.trial, each.sighting, *origins[id(each.trial)]) for each in self._scouted(trials)
        ]

    def _scouted(self, trials: list[Trial]) -> list[_Neighbour]:
        neighbours = map(_Neighbour, trials, self._scout(trials, []).sightings)
        return [each for each in neighbours if each.sighting.ending in ("answered", "raised")]

    def _killers(self, candidates: list[_Neighbour], mutants: list[str]) -> list[_Neighbour]:
        """An input that breaks just one rule is one on which a mutant without that rule differs."""
        killers = []
        for start in range(_KILLERS_PER_MUTANT if mutants else 0):
            share = candidates[start::_KILLERS_PER_MUTANT]
            killers += [share[at] for at in self._scout((each.trial for each in share), mutants).killers]
        return killers


def _has_overgrown(neighbour: _Neighbour, first: _Neighbour) -> bool:
    return len(str(neighbour.trial.case)) > len(str(first.trial.case)) + _LONGEST_GROWTH


def _path(neighbour: _Neighbour) -> Hashable:
    return neighbour.sighting.digest if neighbour.sighting.label else 0, tuple(neighbour.sighting.features)


def _edit(neighbour: _Neighbour) -> Hashable:
    return neighbour.is_near, neighbour.edit


def _shape(neighbour: _Neighbour) -> Hashable:
    text = str(neighbour.trial.args)
    return len(text), frozenset("a" if c.islower() else "A" if c.isupper() else c for c in text)


def _progress(neighbour: _Neighbour) -> Hashable:
    return neighbour.sighting.steps


def _by_turns(found: list[_Neighbour], *groupings: Callable[[_Neighbour], Hashable]) -> list[_Neighbour]:
    """Put first one of each group, under any of the groupings; then a second of each; and so on."""
    turns: Counter[Hashable] = Counter()

    def turn(neighbour: _Neighbour) -> tuple[int, bool]:
        groups = [(number, grouping(neighbour)) for number, grouping in enumerate(groupings)]
        turns.update(groups)
        return min(turns[group] for group in groups), not neighbour.is_near

    return sorted(found, key=turn)
