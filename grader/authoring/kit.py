"""The students' kit: a course with recorded answers in place of anything close to a solution."""

from functools import partial
from typing import Any

import msgspec
import yaml

from grader.course.course import Course
from grader.course.model import Assignment
from grader.errors import persistently
from grader.grading.marker import Marker
from grader.handout import student_files
from grader.languages.language import Language
from grader.languages.registry import languages_of
from grader.oracle.key import KitKey, ProblemKey
from grader.text import decode_text

_SECRET_KEYS = ("mistakes", "equivalent")
_README = """# Checking your work

Write your answers in `submission/`, where the handouts are too. With Marksheet installed, run this here:

    grade submission/

Some problems can be judged only by the instructor. They are shown as unchecked, and the total is then
a range. Real marking uses other cases of the same kinds, so write for the handout and not for these.
"""


def kit_files(course: Course, spec_ids: list[str], seed: int) -> dict[str, bytes]:
    files = {"README.md": _README.encode(), "specs/course.yaml": _settings(course, spec_ids)}
    files |= {f"submission/{name}": data for name, data in student_files(course, spec_ids).items()}
    with Marker(course, seed) as marker:
        for spec_id in spec_ids:
            questions = [marker.oracle.questions(spec_id)[key] for key in course.spec(spec_id).problems]
            keys = {question.id: persistently(partial(marker.oracle.key, question)) for question in questions}
            for language in languages_of(course, spec_id):
                for question in questions:
                    _rule_out(
                        keys[question.id],
                        persistently(partial(marker.oracle.key_for, question, language)),
                        language,
                    )
            kit_key = KitKey(1, seed, keys, marker.oracle.reference_language(spec_id))
            files[f"keys/{spec_id}.json"] = msgspec.json.encode(kit_key)
            files[f"specs/{spec_id}.yaml"] = _public_spec(decode_text(course.spec_path(spec_id).read_bytes()))
            files |= {f"specs/{name}": data for name, data in course.given_files(spec_id).items()}
    return files


def _rule_out(key: ProblemKey, kept: ProblemKey, language: Language) -> None:
    identities = {id(entry) for entries in kept for entry in entries}
    for entry in (entry for entries in key for entry in entries if id(entry) not in identities):
        entry.not_for = [*entry.not_for, language.name]


def _settings(course: Course, spec_ids: list[str]) -> bytes:
    assignments = {}
    for name, each in course.settings.assignments.items():
        sections, one_of = ([key for key in keys if key in spec_ids] for keys in (each.sections, each.one_of))
        if sections or one_of:
            assignments[name] = Assignment(title=each.title, sections=sections, one_of=one_of)
    settings = msgspec.structs.replace(
        course.settings, title=course.settings.title or course.root.name, assignments=assignments
    )
    return msgspec.json.format(msgspec.json.encode(settings), indent=2) + b"\n"  # JSON is YAML.


def _public_spec(text: str) -> bytes:
    """The spec without its comments, its known mistakes and its record of mutants."""
    root: Any = yaml.compose(text, yaml.SafeLoader)
    problems = next(value for key, value in root.value if key.value == "problems")
    waiting = [
        root,
        *(value for key, value in root.value if key.value == "java"),
        *(problem for _, problem in problems.value),
    ]
    for node in waiting:
        node.value = [(key, value) for key, value in node.value if key.value not in _SECRET_KEYS]
        waiting += [value for key, value in node.value if key.value == "<<"]
    return str(yaml.serialize(root, allow_unicode=True, width=110)).encode()
