"""Trees of lists, of every shape up to a dozen nodes."""

import string
from random import Random

from grader import Case, Record


def word_list(rng: Random, letters: str, longest: int) -> Record | None:
    node = None
    for _ in range(rng.randint(2, longest)):
        word = "".join(rng.choice(letters) for _ in range(rng.randint(1, 4)))
        node = Record("NodeList", value=word, next=node)
    return node


def tree(
    rng: Random, size: int, letters: str = string.ascii_letters + " 1", longest: int = 4
) -> Record | None:
    if size == 0:
        return None
    on_left = rng.randrange(size)
    return Record(
        "NodeListTree",
        val=word_list(rng, letters, longest),
        left=tree(rng, on_left, letters, longest),
        right=tree(rng, size - 1 - on_left, letters, longest),
    )


def leaf_parts(rng: Random) -> Case:
    return Case(word_list(rng, string.ascii_letters, 3))


def node_parts(rng: Random) -> Case:
    return Case(
        word_list(rng, string.ascii_letters, 3), tree(rng, rng.randrange(4)), tree(rng, rng.randrange(4))
    )


def any_tree(rng: Random) -> Case:
    return Case(tree(rng, rng.randint(1, 12)))


def count_case(rng: Random, has_capitals: bool, longest: int) -> Case:
    """A small alphabet, so that the letter occurs often. It is sometimes absent."""
    aim = rng.choice(string.ascii_lowercase + "az" * 3)
    letters = aim * (rng.randrange(8) < 7) + "ez1 "
    size = rng.randint(1, 12)
    return Case(tree(rng, size, letters + letters.upper() * has_capitals, longest), aim)


def plain_count(rng: Random) -> Case:
    return count_case(rng, has_capitals=False, longest=2)


def mixed_case_count(rng: Random) -> Case:
    return count_case(rng, has_capitals=True, longest=2)


def long_list_count(rng: Random) -> Case:
    return count_case(rng, has_capitals=False, longest=7)
