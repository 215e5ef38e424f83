"""Known wrong versions of the tree's functions. Each gets the reference module first."""

from typing import Any


def first_in_order(tree: Any, root: Any) -> Any:
    return tree.print_first(root.left) + root.val.value + tree.print_first(root.right) if root else ""


def first_right_before_left(tree: Any, root: Any) -> Any:
    return root.val.value + tree.print_first(root.right) + tree.print_first(root.left) if root else ""


def first_skips_right(tree: Any, root: Any) -> Any:
    return root.val.value + tree.print_first(root.left or root.right) if root else ""


def second_pre_order(tree: Any, root: Any) -> Any:
    return root.val.next.value + tree.print_second(root.left) + tree.print_second(root.right) if root else ""


def second_is_last(tree: Any, root: Any) -> Any:
    if not root:
        return ""
    return tree.print_second(root.left) + list(tree.values(root.val))[-1] + tree.print_second(root.right)


def second_calls_first(tree: Any, root: Any) -> Any:
    return tree.print_first(root.left) + root.val.next.value + tree.print_first(root.right)


def _lists(tree: Any, root: Any) -> list[list[str]]:
    return [list(tree.values(root.val)), *_lists(tree, root.left), *_lists(tree, root.right)] if root else []


def case_sensitive(tree: Any, root: Any, aim: str) -> int:
    return sum(value.count(aim) for values in _lists(tree, root) for value in values)


def once_per_value(tree: Any, root: Any, aim: str) -> int:
    return sum(aim in value.lower() for values in _lists(tree, root) for value in values)


def first_two_values(tree: Any, root: Any, aim: str) -> int:
    return sum(value.lower().count(aim) for values in _lists(tree, root) for value in values[:2])


def top_node_only(tree: Any, root: Any, aim: str) -> int:
    return "".join(tree.values(root.val)).lower().count(aim)
