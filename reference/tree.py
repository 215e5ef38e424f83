"""A binary tree whose nodes each hold a linked list of strings."""

from __future__ import annotations

from collections.abc import Iterator


class NodeList:
    def __init__(self, value: str, next: NodeList | None = None) -> None:
        self.value = value
        self.next = next


class NodeListTree:
    def __init__(
        self, val: NodeList, left: NodeListTree | None = None, right: NodeListTree | None = None
    ) -> None:
        self.val = val
        self.left = left
        self.right = right


def pair(first: str, second: str) -> NodeList:
    return NodeList(first, NodeList(second))


root = NodeListTree(
    pair("A", "Hello"),
    NodeListTree(pair("B", "Everyone"), NodeListTree(pair("D", "To")), NodeListTree(pair("E", "This"))),
    NodeListTree(pair("C", "Welcome"), None, NodeListTree(pair("F", "Course"))),
)


def values(node: NodeList | None) -> Iterator[str]:
    while node is not None:
        yield node.value
        node = node.next


def print_first(root: NodeListTree | None) -> str:
    """Pre-order: this node, then the left subtree, then the right."""
    if root is None:
        return ""
    return root.val.value + print_first(root.left) + print_first(root.right)


def print_second(root: NodeListTree | None) -> str:
    """In-order: the left subtree, then this node, then the right."""
    if root is None:
        return ""
    return print_second(root.left) + list(values(root.val))[1] + print_second(root.right)


def return_ans(root: NodeListTree | None, aim: str) -> int:
    if root is None:
        return 0
    here = sum(value.lower().count(aim) for value in values(root.val))
    return here + return_ans(root.left, aim) + return_ans(root.right, aim)
