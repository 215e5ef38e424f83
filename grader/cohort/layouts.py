"""Recognise a download's layout, and sort its files into one hand-in for each student."""

import contextlib
import re
from collections import Counter
from collections.abc import Container
from datetime import datetime
from itertools import takewhile

from grader.cohort.gradescope import read_gradescope
from grader.cohort.handins import Download, HandIn
from grader.cohort.listing import Item, list_zip
from grader.display import listed, plural
from grader.errors import InputError
from grader.submission.bundle import is_code
from grader.text import decode_text

_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)(?:_(.*))?")
_BLACKBOARD = re.compile(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([^_]+)_(?:\d+_(.+)|(text\.html|link\.html))", re.IGNORECASE)
_CANVAS_IDS = re.compile(r"(?=_((?:LATE_)?)(\d+)_(?:(\d+)_(.+)|(text\.html|link\.html))$)", re.IGNORECASE)
_PAPERWORK = re.compile(r"\.(csv|tsv|xlsx?|txt|md|html?|ya?ml|json|log|sqlite)$", re.IGNORECASE)
_ENDING = re.compile(r"(\.py\.txt|\.tar\.gz|\.[A-Za-z][A-Za-z\d]{0,4}|\.7z)$", re.IGNORECASE)
_MAX_WRAPPERS = 4
_RECEIPT_BYTES = 1 << 20


def recognise(
    items: list[Item],
    stack: contextlib.ExitStack,
    is_zip: bool,
    modules: list[str],
    known_ids: Container[str],
) -> Download:
    """`known_ids` are a roster's, and settle which number in an ambiguous name is the student's."""
    inner = items
    for _ in range(_MAX_WRAPPERS):
        found = read_gradescope(inner) or _moodle(inner) or _blackboard(inner) or _canvas(inner, known_ids)
        if found:
            return found
        if len(wrappers := [item for item in inner if not _is_paperwork(item)]) != 1:
            break
        inner = _inside(wrappers[0], stack)
    wrappers = [item for item in items if not _is_paperwork(item)]
    inner = _inside(wrappers[0], stack) if len(wrappers) == 1 else []
    if _is_class(inner, modules, is_zip):
        return _folders([*inner, *filter(_is_paperwork, items)])
    return _folders(items)


def _is_class(items: list[Item], modules: list[str], is_zip: bool) -> bool:
    """Whether the only folder of a download is a wrapper, as zipping and unzipping add, or one student's."""

    def module_in(path: str) -> str:
        stem = path.lower().rpartition("/")[2].partition(".")[0]
        return stem if stem in map(str.lower, modules) else ""

    people = [item for item in items if not _is_paperwork(item)]
    if len(people) < 2 or any(module_in(item.name) for item in people):
        return False
    if is_zip or sum(item.name.lower().endswith(".zip") for item in people) > 1:
        return True
    owners: Counter[str] = Counter()
    for item in people:
        with contextlib.suppress(InputError):
            owners.update({module_in(entry.path) for entry in item.entries() if is_code(entry.path)} - {""})
    return max(owners.values(), default=0) > 1


def _inside(item: Item, stack: contextlib.ExitStack) -> list[Item]:
    if item.file and item.file.open and item.name.lower().endswith(".zip"):
        with contextlib.suppress(InputError):
            return list_zip(item.file, stack)
    return item.children()


def _is_paperwork(item: Item) -> bool:
    return item.file is not None and not is_code(item.name) and _PAPERWORK.search(item.name) is not None


def _rest(items: list[Item], taken: Container[str]) -> list[str] | None:
    """The names that do not fit a layout, or None if they are too many for it to be the one."""
    rest = [item for item in items if item.name not in taken]
    strangers = sum(not _is_paperwork(item) for item in rest)
    return [item.name for item in rest] if strangers < len(items) - len(rest) else None


def _folders(items: list[Item]) -> Download:
    by_id: dict[str, list[Item]] = {}
    for item in items:
        if not _is_paperwork(item):
            name = _ENDING.sub("", item.name) if item.file else item.name
            by_id.setdefault(name.strip() or name, []).append(item)
    hand_ins = []
    for student, found in by_id.items():
        # A folder, a zip and a loose source file under one name may be different attempts.
        rivals = [
            item
            for item in found
            if not item.file or is_code(item.name) or item.name.lower().endswith(".zip")
        ]
        passed_over = sorted(rivals, key=lambda item: (item.file is not None, is_code(item.name)))[1:]
        hand_in = HandIn(student, parts=[(item, item.name) for item in found if item not in passed_over])
        if passed_over:
            hand_in.remarks.append(
                f"{listed([item.name for item in passed_over])} has the same name, and was not marked"
            )
        hand_ins.append(hand_in)
    return Download("folders", hand_ins, [item.name for item in items if _is_paperwork(item)])


def _moodle(items: list[Item]) -> Download | None:
    matches = {item.name: found for item in items if (found := _MOODLE.fullmatch(item.name))}
    if (ignored := _rest(items, matches)) is None:
        return None
    by_id: dict[str, HandIn] = {}
    for item in items:
        if found := matches.get(item.name):
            name, participant, _, file = found.groups()
            hand_in = by_id.setdefault(participant or name, HandIn(participant or name, name))
            hand_in.parts.append((item, file or item.name))
    return Download("moodle", list(by_id.values()), ignored)


def _canvas(items: list[Item], known_ids: Container[str]) -> Download | None:
    files = [item for item in items if item.file]
    readings = {item.name: list(_CANVAS_IDS.finditer(item.name)) for item in files}
    anonymous = {item.name: found for item in files if (found := _CANVAS_ANONYMOUS.fullmatch(item.name))}
    if (
        ignored := _rest(items, {name for name, found in readings.items() if found} | anonymous.keys())
    ) is None:
        return None
    # Names and files may hold numbers too, but the ids of one download are much alike in length.
    plain = [found[0] for found in readings.values() if len({each[2] for each in found}) == 1]
    user_lengths, file_lengths = (Counter(len(found[group] or "") for found in plain) for group in (2, 3))

    def likelihood(found: re.Match[str]) -> tuple[bool, ...]:
        user, attachment = len(found[2]), len(found[3] or "")
        return (
            bool(found[1]),
            found[2] in known_ids,
            attachment in file_lengths,
            user in user_lengths,
            user >= 3,
        )

    by_id: dict[str, HandIn] = {}
    for item in files:
        if hidden := anonymous.get(item.name):
            name, late, student, file = "", hidden[1], hidden[2], hidden[3] or hidden[4]
        elif readings[item.name]:
            best = max(readings[item.name], key=likelihood)
            name, late, student, file = item.name[: best.start()], best[1], best[2], best[4] or best[5]
        else:
            continue
        hand_in = by_id.setdefault(student, HandIn(student, name))
        if hand_in.name != name or (student.isdigit() and not hidden and student.startswith("0")):
            return None  # Names that merely hold numbers, such as dates.
        hand_in.parts.append((item, file))
        hand_in.is_late |= bool(late)
    # Canvas numbers a repeated name. Where most are repeats, these are several people's files.
    names = [(student, file) for student, each in by_id.items() for _, file in each.parts]
    if 2 * len(set(names)) <= len(names):
        return None
    return Download("canvas", list(by_id.values()), ignored)


def _blackboard(items: list[Item]) -> Download | None:
    matches = {item.name: found for item in items if (found := _BLACKBOARD.fullmatch(item.name))}
    if (ignored := _rest(items, matches)) is None:
        return None
    attempts: dict[str, dict[str, list[Item]]] = {}
    for item in items:
        if found := matches.get(item.name):
            attempts.setdefault(found[1], {}).setdefault(found[2], []).append(item)
    # The title and the user name may both hold underscores. A receipt says where one ends.
    columns = zip(*(prefix.split("_")[:-1] for prefix in attempts), strict=False)
    title = "".join(f"{words[0]}_" for words in takewhile(lambda words: len(set(words)) == 1, columns))
    hand_ins, unnamed = [], []
    for prefix, by_time in attempts.items():
        latest = max(by_time)
        receipt = "".join(
            decode_text(item.read(_RECEIPT_BYTES)) for item in by_time[latest] if not matches[item.name][3]
        )
        hand_in = HandIn(prefix, time=_blackboard_time(latest))
        if (who := re.match(r"[^:\n]*: *(.*) \(([^()\n]+)\) *\n", receipt)) and prefix.endswith(f"_{who[2]}"):
            hand_in.name, hand_in.id, title = who[1], who[2], prefix.removesuffix(who[2])
        else:
            unnamed.append(hand_in)
        originals = {
            entry: name for name, entry in re.findall(r"\n\t[^:\n]*: (.+)\n\t[^:\n]*: (.+)", receipt)
        }
        hand_in.parts = [
            (item, str(originals.get(item.name, file)))
            for item in by_time[latest]
            if (file := matches[item.name][3])
        ]
        if len(by_time) > 1 and not hand_in.parts:
            hand_in.remarks.append(f"the latest of {plural(len(by_time), 'attempt')} holds no file")
        hand_ins.append(hand_in)
    for hand_in in unnamed:
        hand_in.id = hand_in.id.removeprefix(title)
    return Download("blackboard", hand_ins, ignored)


def _blackboard_time(stamp: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        return datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
    return None
