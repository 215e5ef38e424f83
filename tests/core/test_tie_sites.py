"""Which comparisons of a reference are ties, and which answers turning them gives. No sandbox runs."""

import ast
import textwrap

import pytest

from grader.languages.python.tie_sites import TieSites
from grader.languages.python.worker.ties import TURNER, TieTurner

WORDS = ["a", "ab", "cd", "ab", "e"]


def answers(body, *args):
    """Return every answer of `def f(xs, n=2)` with this body, over all ways to turn its ties."""
    source = "import collections, functools, heapq, statistics\ndef f(xs, n=2):\n"
    source += textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    turner = TieTurner()
    namespace = {TURNER: turner}
    exec(ast.unparse(TieSites().visit(ast.parse(source))), namespace)
    found = set()
    for turned in (pair for count in range(12) for pair in ((0, count), (count, 1000))):
        turner.begin(turned)
        found.add(repr(namespace["f"](*ast.literal_eval(repr(args)))))
    return found


@pytest.mark.parametrize(
    "body",
    [
        "best = xs[0]\nfor x in xs:\n if len(x) > len(best): best = x\nreturn best",
        "best = None\nfor x in xs:\n if best is None or len(best) <= len(x): best = x\nreturn best",
        "best, most = '', 0\nfor x in xs:\n k = len(x)\n if k > most: best, most = x, k\nreturn best",
        "at = 0\nfor i in range(len(xs)):\n if len(xs[i]) > len(xs[at]): at = i\nreturn xs[at]",
        "best = ''\nfor x in xs:\n if len(x) <= len(best): continue\n best = x\nreturn best",
        "best = ''\nfor x in xs:\n best = x if len(x) > len(best) else best\nreturn best",
        "best = ('', 0)\nfor x in xs:\n if len(x) > best[1]: best = (x, len(x))\nreturn best[0]",
        "if len(xs) == 1: return xs[0]\nb = f(xs[1:])\nif len(xs[0]) >= len(b): return xs[0]\nreturn b",
        "return functools.reduce(lambda a, b: a if len(a) >= len(b) else b, xs)",
        "at, ns = 0, list(map(len, xs))\nfor i, k in enumerate(ns):\n if k > ns[at]: at = i\nreturn xs[at]",
        "best = ''\nfor x in xs:\n k = len(x)\n if k > len(best): best = x\nreturn best",
        "b = ''\nfor x in xs:\n if len(x) > len(b): b = x\n x = x[1:]\n if len(x) > len(b): b = x\nreturn b",
        "b = ''\nfor x in xs[:2]:\n if len(x) > len(b): b=x\nx = xs[2]\nif len(x) > len(b): b = x\nreturn b",
        "return max(xs, key=len)",
        "return max(*xs, key=len)",
        "return max((len(x), x) for x in xs)[1]",
        "return max(zip(map(len, xs), xs))[1]",
        "return xs[max((len(x), i) for i, x in enumerate(xs))[1]]",
        "ranked = sorted((len(x), x) for x in xs)\nreturn ranked[-1][1]",
        "pairs = []\nfor x in xs: pairs.append((len(x), x))\npairs.sort(reverse=True)\nreturn pairs[0][1]",
        "return sorted(xs, key=len)[-1]",
        "xs.sort(key=len, reverse=True)\nreturn xs[0]",
        "return heapq.nlargest(1, xs, key=len)[0]",
        "return collections.Counter({x: len(x) for x in xs}).most_common(1)[0][0]",
        "return statistics.mode(xs + ['cd'])",
        "sizes = [len(x) for x in xs]\nreturn xs[sizes.index(max(sizes))]",
        "most = max(map(len, xs))\nfor x in xs:\n if len(x) == most: return x",
        "most = max(map(len, xs))\nreturn next(x for x in xs if len(x) == most)",
        "most = max(map(len, xs))\nreturn [x for x in xs if len(x) == most][0]",
        """
        for _ in xs:
            for j in range(len(xs) - 1):
                if len(xs[j]) < len(xs[j + 1]):
                    xs[j], xs[j + 1] = xs[j + 1], xs[j]
        return xs[0]""",
    ],
)
def test_every_equal_candidate_is_found_even_between_two_copies_of_another(body):
    assert answers(body, WORDS) == {"'ab'", "'cd'"}


@pytest.mark.parametrize(
    "body",
    [
        "last = None\nfor i, x in enumerate(xs):\n if x >= 2: last = i\nreturn last",
        "last = None\nfor i, x in enumerate(xs):\n if x > n: last = i\nreturn last",
        "for i in range(1, len(xs)):\n if xs[i] <= xs[i - 1]: return i",
        "return 'pass' if xs[0] >= n else 'fail'",
        "mean = sum(xs) / len(xs)\nreturn [x for x in xs if x > mean]",
        "a = b = -1\nfor x in xs:\n if x > a: b, a = a, x\n elif a > x > b: b = x\nreturn b",
        "best = count = 0\nfor x in xs:\n if x > best:\n  best = x\n  count += 1\nreturn count",
        "best, at = 2, -1\nfor i, x in enumerate(xs[:2]):\n if x > best: best, at = x, i\nreturn at",
        "best, at = n, -1\nfor i, x in enumerate(xs[:2]):\n if x > best: best, at = x, i\nreturn at",
        "most = max(xs)\nreturn [i for i, x in enumerate(xs) if x == most]",
        "return max(range(len(xs)), key=lambda i: (xs[i], i))",
        "return xs.index(n)",
        "return max((a, b) for a, b in zip(xs, xs[1:]))",
        "return sorted((x, str(i)) for i, x in enumerate(xs))",
        """
        most, places = -1, []
        for i, x in enumerate(xs):
            if x > most:
                most, places = x, [i]
            elif x == most:
                places.append(i)
        return places""",
        """
        low, high = 0, len(xs)
        while low < high:
            middle = (low + high) // 2
            if xs[middle] < n:
                low = middle + 1
            else:
                high = middle
        return low""",
        """
        prev = start = end = 0
        for i, x in enumerate(xs):
            if x > prev:
                prev, end = x, i
            else:
                prev, start = x, i
        return start, end""",
    ],
)
def test_a_boundary_or_a_rule_of_its_own_is_no_tie(body):
    assert len(answers(body, [2, 2, 3, 3, 0])) == 1
