"""What the desk's entries mean. Each key's first part is one of these kinds:

- `mark`, problem: a mark and its reason, in place of all else. With no problem, the total
- `criterion`, problem, name: the mark for one criterion of a manual problem
- `has`, problem, item: the student has this item
- `comment`, id: its text, and any problem, file and line
- `extension`: its text, as in a sheet, and its reason
- `remarked`: the automatic marks before and after, for the record

and, for the class, `item`, problem, id: a mark and a comment; `share`, marker: what they have taken on.
"""

from grader.cohort.journal import Entries
from grader.cohort.terms.adjustments import Adjustments, Override
from grader.cohort.terms.late import parse_extension
from grader.results import Comment

ABOUT_THE_WORK = ("mark", "criterion", "has", "comment")


def by_hand(own: Entries, shared: Entries) -> Adjustments:
    found = Adjustments()
    for (kind, *parts), change in own.items():
        match kind, parts, change.new:
            case "mark", [""], {"mark": mark, "reason": reason}:
                found.total = Override(mark, reason)
            case "mark", [problem], {"mark": mark, "reason": reason}:
                found.problems[problem] = Override(mark, reason)
            case "criterion", [problem, name], int() | float():
                found.criteria.setdefault(problem, {})[name] = change.new
            case "has", [problem, name], True if (item := shared.get(("item", problem, name))) and item.new:
                found.items.setdefault(problem, []).append(Override(item.new["mark"], item.new["text"]))
            case "comment", _, dict():
                found.comments.append(Comment(**change.new))
            case "extension", _, {"text": text, "reason": reason}:
                found.extension, found.extension_reason = parse_extension(text), reason
    for problem in found.problems:
        found.items[problem] = [Override(0, each.reason) for each in found.items.get(problem, ())]
    return found


def is_about_earlier_work(own: Entries, work: str) -> bool:
    return any(
        key[0] in ABOUT_THE_WORK and each.new is not None and each.work != work for key, each in own.items()
    )
