"""Small Java submissions."""

import textwrap

from support import ROOT, edited, mark, write

SAMPLES = ROOT / "tests/java/samples"
LIFE = (SAMPLES / "right/life__plain/GameOfLife.java").read_text()
TREE = (SAMPLES / "right/tree__plain/NodeListTree.java").read_text()
NODE_LIST = (SAMPLES / "right/tree__plain/NodeList.java").read_text()
BOTH = "languages: [python, java]"
MAIN = "    public static void main(String[] args) {\n"


def stats(members):
    return f"import java.util.*;\npublic class Stats {{\n{textwrap.dedent(members).strip()}\n}}\n"


def mark_java(course, members, *arguments, **options):
    work = write(course.work, {"Stats.java": stats(members)})
    return mark(work, "--course", course.root, *arguments, **options)


def mark_life(folder, source, *arguments, **options):
    return mark(write(folder / "work", {"GameOfLife.java": source}), "--spec", "life", *arguments, **options)


def life_beginning_with(statements):
    return edited(LIFE, MAIN, f"{MAIN}{statements}\n")
