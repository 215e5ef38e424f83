"""The students' kit: a course with recorded answers in place of anything close to a solution."""

from functools import partial
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from grader.authoring.rule_checks import public_files_stand_alone
from grader.course.course import Course
from grader.course.model import Assignment, Problem, Spec
from grader.errors import InputError, persistently
from grader.grading.marker import Marker
from grader.handout import shown_criteria, student_files
from grader.languages.language import Language
from grader.languages.registry import languages_of
from grader.marking.evidence.checks.runs import control_for, job_for
from grader.oracle.key import Control, KitKey, ProblemKey
from grader.oracle.question import Question
from grader.oracle.recorded import public_checks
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
            kit_key.controls = {each.id: _control(marker, each) for each in questions if public_checks(each)}
            files[f"keys/{spec_id}.json"] = msgspec.json.encode(kit_key)
            spec, text = course.spec(spec_id), decode_text(course.spec_path(spec_id).read_bytes())
            if fault := next(public_files_stand_alone(marker, spec_id), None):
                raise InputError(f"{course.spec_path(spec_id)}: {fault}")
            files[f"specs/{spec_id}.yaml"] = _public_spec(text, spec)
            files |= {f"specs/{name}": course.files[f"specs/{name}"] for name in (*spec.files, *spec.public)}
    return files


def _control(marker: Marker, question: Question) -> Control:
    job = job_for(marker.oracle, question, marker.oracle.references.runner(question.spec_id), question.plan)
    return persistently(lambda: control_for(marker.oracle, replace(job, checks=public_checks(question))))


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
    settings = replace(
        course.settings, title=course.settings.title or course.root.name, assignments=assignments
    )
    return msgspec.json.format(msgspec.json.encode(settings), indent=2) + b"\n"  # JSON is YAML.


def _public_spec(text: str, spec: Spec) -> bytes:
    """The spec without its comments, its known mistakes and its record of mutants."""
    root: Any = yaml.compose(text, yaml.SafeLoader)
    problems = next(value for key, value in root.value if key.value == "problems")
    for key, node in problems.value:
        _write_out_criteria(node, spec.problems.get(key.value))
    waiting = [
        root,
        *(value for key, value in root.value if key.value == "java"),
        *(problem for _, problem in problems.value),
    ]
    for node in waiting:
        node.value = [(key, value) for key, value in node.value if key.value not in _SECRET_KEYS]
        waiting += [value for key, value in node.value if key.value == "<<"]
    return str(yaml.serialize(root, allow_unicode=True, width=110)).encode()


def _write_out_criteria(node: Any, problem: Problem | None) -> None:
    """Those that come from the weights in a test file, which the kit may lack."""
    own = {key.value for key, _ in node.value}
    if problem and problem.criteria and "checks" in own and not problem.checks:
        criteria: Any = yaml.compose(
            yaml.safe_dump({"criteria": msgspec.to_builtins(shown_criteria(problem))})
        )
        node.value = [
            pair for pair in node.value if pair[0].value not in ("checks", "criteria")
        ] + criteria.value
