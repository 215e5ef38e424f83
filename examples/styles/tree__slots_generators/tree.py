"""Slotted dataclasses, walked by generators. Answers are printed as well as returned."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass


@dataclass(slots=True)
class NodeList:
    value: str
    next: NodeList | None = None


@dataclass(frozen=True, slots=True)
class NodeListTree:
    val: NodeList
    left: NodeListTree | None = None
    right: NodeListTree | None = None

    @classmethod
    def of(cls, first, second, left=None, right=None):
        return cls(NodeList(first, NodeList(second)), left, right)

    @property
    def words(self):
        link = self.val
        while link is not None:
            yield link.value
            link = link.next

    def walk(self, *order):
        for part in order:
            if part == "node":
                yield self
            elif (child := getattr(self, part)) is not None:
                yield from child.walk(*order)


node = NodeListTree.of
root = node(
    "A",
    "Hello",
    node("B", "Everyone", node("D", "To"), node("E", "This")),
    node("C", "Welcome", right=node("F", "Course")),
)


def shown(answer):
    print(answer)
    return answer


def printFirst(tree):
    return shown("".join(next(each.words) for each in tree.walk("node", "left", "right")))


def printSecond(tree):
    return shown("".join(list(each.words)[1] for each in tree.walk("left", "node", "right")))


def returnAns(tree, letter):
    text = "".join(word for each in tree.walk("left", "right", "node") for word in each.words)
    return shown(Counter(text.casefold())[letter])
