"""Make the students' kit, a course with recorded answers in place of anything close to a solution."""

from functools import partial
from itertools import compress
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from grader.authoring.rule_checks import public_files_stand_alone
from grader.course.check_files import file_of, is_junit
from grader.course.course import Course
from grader.course.document import YAML_LOADER
from grader.course.kinds import (
    CaseCriterion,
    CheckCriterion,
    ManualCriterion,
    ResolvedCriterion,
    StudentTestCriterion,
)
from grader.course.model import Assignment, Problem, Spec
from grader.course.shown import HIDDEN_CHECKS, shown_spec
from grader.errors import InputError, persistently
from grader.grading.marker import Marker
from grader.handout import student_files
from grader.languages.language import Language
from grader.languages.registry import languages_of
from grader.marking.evidence.checks.junit import visible_sources
from grader.marking.evidence.checks.runs import control_for
from grader.oracle.key import Control, KitKey, ProblemKey
from grader.oracle.question import Question
from grader.oracle.recorded import public_checks
from grader.results import is_shown
from grader.text import decode_text

_SECRET_KEYS = ("mistakes", "equivalent", "test_files")
_TEST_KEYS = ("generator", "cases", "answers", "accept", "checks", "fails_on")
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
            files[f"keys/{spec_id}.json"] = msgspec.json.encode(_kit_key(marker, spec_id))
            spec, text = course.spec(spec_id), decode_text(course.spec_path(spec_id).read_bytes())
            if fault := next(public_files_stand_alone(marker, spec_id), None):
                raise InputError(f"{course.spec_path(spec_id)}: {fault}")
            files[f"specs/{spec_id}.yaml"] = _public_spec(text, spec)
            listed = course.listed_files(spec_id, [*spec.files, *spec.public])
            files |= {f"specs/{name}": data for name, data in listed.items()}
            public_tests = [name for name in spec.public if is_junit(name)]
            for name, source in visible_sources(marker.oracle, spec_id, public_tests).items():
                files[f"specs/{name}"] = source.encode()
            files |= {f"specs/{name}": jar for name, jar in course.libraries(spec_id).items()}
    return files


def _kit_key(marker: Marker, spec_id: str) -> KitKey:
    oracle, keys = marker.oracle, {}
    questions = oracle.questions(spec_id).values()
    for question in questions:
        key = persistently(partial(oracle.key, question))
        for language in languages_of(marker.course, spec_id):
            _rule_out(key, persistently(partial(oracle.key_for, question, language)), language)
        keys[question.id] = _shown_key(question, key)
    _require_hiding(marker.course, spec_id)
    controls = {question.id: _control(marker, question) for question in questions if public_checks(question)}
    return KitKey(1, oracle.seed, keys, oracle.reference_language(spec_id), controls)


def _control(marker: Marker, question: Question) -> Control:
    return persistently(lambda: control_for(marker.oracle, question, public_checks))


def _hidden(problem: Problem) -> list[bool]:
    """Say of each criterion whether it is hidden. A kit is given out before the due date."""
    return [
        not is_shown(criterion.visibility or problem.visibility) for criterion in problem.resolved_criteria
    ]


def _shown_key(question: Question, key: ProblemKey) -> ProblemKey:
    return [
        [] if is_hidden else entries
        for entries, is_hidden in zip(key, _hidden(question.problem), strict=True)
    ]


def _require_hiding(course: Course, spec_id: str) -> None:
    """Refuse a spec whose kit would hold a hidden test, or would need one."""
    spec, path = course.spec(spec_id), course.spec_path(spec_id)
    for problem_id, problem in spec.problems.items():
        hidden = compress(problem.resolved_criteria, _hidden(problem))
        files = {
            file_of(check)
            for criterion in hidden
            if isinstance(criterion, CheckCriterion)
            for check in criterion.checks
        }
        whole = {*spec.files, *(name for name in spec.public if not is_junit(name))}  # JUnit's are cut.
        if given_out := sorted(files & whole):
            raise InputError(
                f"{path}: {given_out[0]} is given to students, and holds a hidden test of {problem_id}; "
                "move that test to a file which is not"
            )
    shown = shown_spec(spec)
    for language in languages_of(course, spec_id):
        in_the_kit = language.for_spec(spec_id, shown)
        if language.templates.template(spec_id, shown) != in_the_kit.templates.template(spec_id, shown):
            raise InputError(
                f"{path}: only a hidden example settles one of the {language.name} types, and a kit leaves "
                "that example out; state the type in the signature"
            )


def _rule_out(key: ProblemKey, kept: ProblemKey, language: Language) -> None:
    identities = {id(entry) for entries in kept for entry in entries}
    for entry in (entry for entries in key for entry in entries if id(entry) not in identities):
        entry.not_for = [*entry.not_for, language.name]


def _settings(course: Course, spec_ids: list[str]) -> bytes:
    assignments = {}
    for name, assignment in course.settings.assignments.items():
        sections, one_of = (
            [key for key in keys if key in spec_ids] for keys in (assignment.sections, assignment.one_of)
        )
        if sections or one_of:
            assignments[name] = Assignment(title=assignment.title, sections=sections, one_of=one_of)
    settings = replace(
        course.settings, title=course.settings.title or course.root.name, assignments=assignments
    )
    return msgspec.json.format(msgspec.json.encode(settings), indent=2) + b"\n"  # JSON is YAML.


def _public_spec(text: str, spec: Spec) -> bytes:
    """Return the spec without its comments, hidden tests, known mistakes and record of mutants."""
    root = _composed(text)
    problems = next(value for key, value in root.value if key.value == "problems")
    _write_out_merges(problems)
    shown = shown_spec(spec).problems
    problems.value = [
        (key, _public_problem(node, spec.problems[key.value], shown[key.value]))
        for key, node in problems.value
    ]
    if spec.java.template:  # It may have come from the reference, which a kit lacks.
        _write_template(root, spec.java.template)
    waiting = [
        root,
        *(value for key, value in root.value if key.value == "java"),
        *(problem for _, problem in problems.value),
    ]
    for node in waiting:
        node.value = [(key, value) for key, value in node.value if key.value not in _SECRET_KEYS]
        waiting += [value for key, value in node.value if key.value == "<<"]
    if held := [name for name in spec.test_files if name in spec.public]:
        root.value.append((_node("test_files"), _node(held)))
    return str(yaml.serialize(root, allow_unicode=True, width=110)).encode()


def _composed(text: str) -> Any:
    """Return the nodes of any text that a `Document` reads, in a form that it will read again."""
    events, anchors = list(yaml.parse(text, YAML_LOADER)), {}
    for number, event in enumerate(events):
        if isinstance(event, yaml.NodeEvent) and event.anchor:  # PyYAML composes no name that is used twice.
            if not isinstance(event, yaml.AliasEvent):
                anchors[event.anchor] = f"anchor{number}"
            event.anchor = anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent) and not (event.value or event.style or event.tag):
            event.value = "null"  # In brackets, PyYAML would write an empty value with a tag.
    return yaml.compose(yaml.emit(events), YAML_LOADER)


def _write_template(root: Any, template: dict[str, str]) -> None:
    java = next((value for key, value in _write_out_merges(root).value if key.value == "java"), None)
    if java is None:
        root.value.append((_node("java"), _node({"template": template})))
    elif all(key.value != "template" for key, _ in _write_out_merges(java).value):
        java.value.append((_node("template"), _node(template)))


def _public_problem(node: Any, problem: Problem, shown: Problem) -> Any:
    """Return a copy of the node in which a kit's check stands for each hidden test."""
    _write_out_merges(node)
    pairs = {key.value: value for key, value in node.value if key.value != "visibility"}
    hidden, is_weighted = _hidden(problem), "checks" in pairs and problem.criteria and not problem.checks
    if is_weighted:  # Its criteria come from the weights in a test file, which the kit may lack.
        del pairs["checks"]
    if all(hidden):
        pairs = {key: value for key, value in pairs.items() if key not in _TEST_KEYS}
    absent = _keys_of_a_hidden_test(problem.resolved_criteria[0])
    criteria = []
    for index, criterion in enumerate(shown.criteria):
        if hidden[index]:
            criteria.append(_node({"name": criterion.name, "marks": criterion.marks, **absent}))
        elif is_weighted:
            criteria.append(_node(msgspec.to_builtins(criterion)))
        else:
            criteria.append(_write_out_merges(pairs["criteria"].value[index]))
    if criteria:
        pairs["criteria"] = yaml.SequenceNode("tag:yaml.org,2002:seq", criteria)
    elif all(hidden):
        pairs |= {key: _node(value) for key, value in absent.items()}
    for key in ("observe", "raises"):
        if getattr(shown, key) != getattr(problem, key):
            pairs[key] = _node(getattr(shown, key))
    return yaml.MappingNode(node.tag, [(_node(key), value) for key, value in pairs.items()])


def _keys_of_a_hidden_test(criterion: ResolvedCriterion) -> dict[str, Any]:
    """Return keys that name evidence which no kit holds, so that a kit leaves the criterion unchecked."""
    match criterion:
        case CaseCriterion() | CheckCriterion():
            return {"checks": HIDDEN_CHECKS}
        case StudentTestCriterion():
            return {"fails_on": list(map(file_of, HIDDEN_CHECKS))}
        case ManualCriterion():
            return {}


def _write_out_merges(node: Any) -> Any:
    """Replace `<<` by the keys that it gives, since it would bring along all of the mapping that it names."""
    yaml.constructor.SafeConstructor().flatten_mapping(node)
    node.value = list({key.value: (key, value) for key, value in node.value}.values())
    return node


def _node(value: object) -> Any:
    return yaml.compose(yaml.safe_dump(value, sort_keys=False))
