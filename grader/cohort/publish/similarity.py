"""Similar submissions, by copydetect's fingerprints, which ignore names, comments and layout."""

import io
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

from grader.errors import InputError
from grader.languages.language import Language

_NOISE_CHARACTERS = 25
_LEAST_SHARE = 0.7
_FEWEST_PRINTS = 40
_MOST_PAIRS = 50
_MOST_OWNERS = 12  # A fragment that more students have is an idiom, and no evidence.
_MAX_SOURCE = 100_000


class Side(NamedTuple):
    student: str
    pieces: list[tuple[str, bool]]  # The source, and whether each stretch is shared.


class Pair(NamedTuple):
    section: str
    share: float
    sides: tuple[Side, Side]


def require_library() -> None:
    try:
        import copydetect  # noqa: F401
    except ImportError:
        raise InputError(
            '--similarity needs the extra "similarity": pip install "PATH/TO/marksheet[similarity]"'
        ) from None


def similar_pairs(
    section: str, language: Language, template: str, students: list[str], source_of: Callable[[str], str]
) -> list[Pair]:
    from copydetect import CodeFingerprint, compare_files

    def fingerprint(source: str, discounted: Any = None) -> Any:
        text = io.StringIO(source[:_MAX_SOURCE])
        return CodeFingerprint(
            language.file_name("work"), _NOISE_CHARACTERS, 1, discounted, language=language.name, fp=text
        )

    given = list(fingerprint(template).hashes)
    owners: dict[int, list[int]] = {}
    sizes: list[int] = []
    twins: dict[int, int] = {}
    candidates: Counter[tuple[int, int]] = Counter()
    for number, student in enumerate(students):
        prints = frozenset(map(int, fingerprint(source_of(student), given).hashes))
        sizes.append(len(prints))
        if len(prints) < _FEWEST_PRINTS:
            continue
        if (first := twins.setdefault(hash(prints), number)) != number:  # However many there are of these.
            candidates[first, number] = len(prints)
            continue
        for each in prints:
            if len(holders := owners.setdefault(each, [])) <= _MOST_OWNERS:
                holders.append(number)
    for group, count in Counter(tuple(each) for each in owners.values() if len(each) <= _MOST_OWNERS).items():
        candidates.update(dict.fromkeys(combinations(group, 2), count))
    likeliest = sorted(candidates, key=lambda pair: -candidates[pair] / min(sizes[pair[0]], sizes[pair[1]]))
    pairs = []
    for numbers in likeliest[: 4 * _MOST_PAIRS]:
        names = [students[number] for number in numbers]
        files = [fingerprint(source_of(name), given) for name in names]
        _, shares, slices = compare_files(*files)
        if max(shares) >= _LEAST_SHARE:
            first_side, second_side = (
                Side(n, _pieces(f.raw_code, s)) for n, f, s in zip(names, files, slices, strict=True)
            )
            pairs.append(Pair(section, min(1.0, float(max(shares))), (first_side, second_side)))
    return sorted(pairs, key=lambda pair: -pair.share)[:_MOST_PAIRS]


def _pieces(source: str, slices: Any) -> list[tuple[str, bool]]:
    pieces, done = [], 0
    for start, end in zip(*slices, strict=True):
        pieces += [(source[done:start], False), (source[max(start, done) : end], True)]
        done = max(done, end)
    return [*pieces, (source[done:], False)]
