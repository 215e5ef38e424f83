"""A tree of lists (30 marks). tree.md is the handout.

Each node of a binary tree holds a linked list of strings. The list's class, `NodeList`, is given. A
tree passed to your functions is never `None`, and each of its lists has two nodes or more. Values
are ASCII, and are joined with no separator. You may print an answer as well as return it.

Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


class NodeList:
    def __init__(self, value, next=None):
        self.value = value
        self.next = next


class NodeListTree:
    """[5 marks] Keep a `NodeList` and two subtrees in attributes with the names of the parameters. It is
    called with one argument or with three.
    """

    def __init__(self, val, left=None, right=None):
        raise NotImplementedError


# root [5 marks] Build this tree in the module variable `root`, outside any function or `if`. Each
# node's list has two values: `A -> Hello` is "A" followed by "Hello".
#
#                         A -> Hello
#                        /          \
#           B -> Everyone            C -> Welcome
#            /        \                     \
#       D -> To    E -> This             F -> Course
root = None


def print_first(root) -> str:
    """[4 marks] Return the first value of each list, joined in pre-order (node, left, right)."""
    raise NotImplementedError


def print_second(root) -> str:
    """[4 marks] Return the second value of each list, joined in in-order (left, node, right)."""
    raise NotImplementedError


def return_ans(root, aim: str) -> int:
    """[12 marks] Return how often the lower-case letter `aim` occurs, in either case, in all values of all
    lists.
    """
    raise NotImplementedError
