"""Check what must hold between the keys of a spec, once each has been read on its own."""

import ast
import builtins
import re
import zipfile

from grader.course.check_files import CHECK, is_junit
from grader.course.document import Document
from grader.course.folder import CODE_SUFFIX
from grader.course.keys import IGNORABLE, CriterionKeys, Example, Match, Where
from grader.course.kinds import (
    CaseCriterion,
    NoKind,
    Scenario,
    StudentTestCriterion,
    WholeProgram,
    decide_criteria,
)
from grader.course.model import Dialect, Problem, Spec
from grader.course.precondition import Precondition
from grader.course.signature import Signature, parse_signature
from grader.course.typed_input import as_list, typed_lines
from grader.course.typed_signature import parse_typed
from grader.display import plural
from grader.names import is_jar, suggest
from grader.protocol.values import check_file_names, decode
from grader.results import total
from grader.text import decode_text

_ONLY_JAVA = "JUnit can test only Java; write languages: [java] in this spec"
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def check_spec(document: Document, spec: Spec) -> None:
    """Raise an InputError that points at the first mistake."""
    _check_given_files(document, spec)
    _check_test_files(document, spec)
    _check_libraries(document, spec)
    _check_python(document, spec.given, "exec", ("given",))
    for problem_id, problem in spec.problems.items():
        where = ("problems", problem_id)
        if not re.fullmatch(r"[\w-]+", problem_id):
            document.fail(where, "a problem's id has only letters, digits, _ and -", at_key=True)
        _check_signatures(document, problem, where)
        _check_kind(document, spec, problem, where)
        _check_typed(document, spec, problem, where)
    # The remaining rules look at other problems too, whose signatures are now known to be sound.
    for problem_id, problem in spec.problems.items():
        where = ("problems", problem_id)
        _check_marks(document, problem, where)
        _check_uses(document, spec, problem, where)
        _check_channels(document, spec, problem, where)
        _check_base(document, spec, problem, where)
        _check_versions(document, spec, problem, where)
        for name, expression in problem.replace.items():
            _check_python(document, expression, "eval", (*where, "replace", name))
        for name in problem.mistakes:
            _check_function_name(document, name, (*where, "mistakes", name))
        for keys, place in problem.with_criteria(where):
            _check_criterion_keys(document, spec, problem, keys, place)
    _check_languages(document, spec)


def _check_given_files(document: Document, spec: Spec) -> None:
    for key, names in spec.file_lists().items():
        for index, name in enumerate(names):
            path = document.path.parent / name
            if ".." in path.parts[-len(name.split("/")) :] or name.startswith("/") or not path.is_file():
                document.fail((key, index), f"there is no file {name} in the specs folder")


def _check_test_files(document: Document, spec: Spec) -> None:
    for index, name in enumerate(spec.test_files):
        where = ("test_files", index)
        if name in spec.files:
            document.fail(where, f"students get {name}, since it is under `files` too; remove one of the two")
        for test in () if name in spec.public else spec.public:
            if re.search(rf"\b{re.escape(name)}\b", decode_text((document.path.parent / test).read_bytes())):
                document.fail(where, f"{test} is public, and names {name}; list that under `public` too")


def _check_libraries(document: Document, spec: Spec) -> None:
    for index, name in enumerate(spec.java.libraries):
        path, where = document.path.parent / name, ("java", "libraries", index)
        if re.search(r"^/|[:\\]|(^|/)\.[^/]", name):
            document.fail(where, "write a path inside the specs folder, such as lib; a link there will do")
        jars = [jar for jar in (path, *path.rglob("[!.]*")) if is_jar(jar.name)]
        if broken := [jar for jar in (path, *jars) if jar.is_symlink() and not jar.exists()]:
            document.fail(where, f"{broken[0].name} is a link to {broken[0].readlink()}, which is not there")
        if not any(jar.is_file() for jar in jars):
            document.fail(where, f"there is no jar, or folder of jars, named {name} in the specs folder")
        if damaged := [jar for jar in jars if jar.is_file() and not zipfile.is_zipfile(jar)]:
            document.fail(where, f"{damaged[0].name} is not a jar, or is damaged; get a new copy")


def _check_python(document: Document, code: str, mode: str, where: Where) -> None:
    try:
        ast.parse(code, mode=mode)
    except _UNPARSABLE as error:
        document.fail(where, f"this is not valid Python: {error}")


def _check_function_name(document: Document, name: str, where: Where) -> None:
    if not re.fullmatch(r"\w+\.\w+", name):
        document.fail(where, f'write "{name}" as file.function, for a function in specs/file.py')


def _cannot_name(key: str, name: str, known: list[str]) -> str:
    return f'{key} cannot name "{name}"; {suggest(name, known)}'


# A problem


def _check_signatures(document: Document, problem: Problem, where: Where) -> None:
    for key, texts in (("signature", problem.signature_texts()), ("methods", problem.methods)):
        for index, text in enumerate(texts):
            try:
                parse_signature(text)
            except ValueError as error:
                document.fail((*where, key, index), str(error))
    try:
        parse_signature(f"run({problem.inputs})")
    except ValueError:
        document.fail((*where, "inputs"), 'write these as parameters, like "n: int, words: list[str]"')
    _check_python(document, problem.run, "exec", (*where, "run"))


def _check_kind(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    try:
        decide_criteria(problem, problem.subject)
    except NoKind as error:
        document.fail((*where, *error.where), str(error), at_key=not error.where)
    if isinstance(problem.subject, Scenario) and not problem.subject.code and "python" in spec.languages:
        advice = (
            "`inputs` needs code to run them with, or a whole program to type them into; add `run`, "
            "or program: true"
        )
        document.fail((*where, "inputs"), advice)


def _check_typed(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    if not problem.typed:
        return
    place = (*where, "typed")
    if not problem.types_its_inputs():
        document.fail(place, "this says how a whole program's inputs are typed; add program: true and inputs")
    try:
        expression = Precondition(as_list(problem.typed), spec, problem)
    except _UNPARSABLE:
        document.fail(place, 'write a Python expression for each line, like "len(scores), *scores"')
    names = [parameter.name for parameter in problem.parameters()]
    # Python has built-ins of these names, but here they are meant as words.
    for name in [*expression.unknown_names(), *sorted(expression.used_names() & {"quit", "exit"} - {*names})]:
        document.fail(
            place, f'"{name}" is not one of the inputs (a word needs quotes); {suggest(name, names)}'
        )


def _check_marks(document: Document, problem: Problem, where: Where) -> None:
    for keys, place in problem.with_criteria(where):
        if total([keys.marks]) != keys.marks:
            document.fail((*place, "marks"), "marks have at most two decimals; round them")
    split = total(criterion.marks for criterion in problem.criteria)
    if problem.criteria and split != problem.marks:
        message = f"the criteria add up to {split}, not {problem.marks}; change one or the other"
        document.fail((*where, "marks"), message)
    names = [criterion.name for criterion in problem.criteria]
    for index, name in enumerate(names):
        if name in names[:index]:
            document.fail((*where, "criteria", index, "name"), f'two criteria are named "{name}"; rename one')


def _check_uses(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    if not problem.uses:
        return
    records = spec.record_signatures()
    helpers = [key for key, other in spec.problems.items() if other is not problem and _is_callable(other)]
    helpers += records
    own_names = {signature.name for signature in problem.signatures()}
    for index, used in enumerate(problem.uses):
        place, names = (*where, "uses", index), set(spec.names_behind(used))
        if used not in helpers and not _is_in_another_section(document, used):
            document.fail(place, _cannot_name("uses", used, helpers))
        if own_names & names:
            document.fail(
                place,
                f"{used} is what this problem asks for, so it cannot also be its helper; "
                "remove it from `uses`",
            )


def _is_callable(problem: Problem) -> bool:
    return any(not signature.is_variable for signature in problem.signatures())


def _is_in_another_section(document: Document, used: str) -> bool:
    """Say whether the name is like `fields.parse_line`. `verify` checks that the section has the function."""
    section, _, name = used.partition(".")
    paths = (document.path.with_name(section + ending) for ending in (".yaml", ".yml"))
    is_name = section.isidentifier() and name.isidentifier() and section != document.path.stem
    return is_name and (any(path.is_file() for path in paths) or not document.is_in_a_whole_course)


def _variables_and_parameters(spec: Spec, problem: Problem) -> list[str]:
    return [*spec.variables, *(parameter.name for parameter in problem.parameters())]


def _check_channels(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    """Check the keys that say what is observed and how it is compared."""
    is_program, observed = isinstance(problem.subject, WholeProgram), problem.observed()
    variables = _variables_and_parameters(spec, problem)
    channels = ["returns", "prints", "writes", "plot"]
    if is_program:
        channels.append("status")
    fields = [field for record in spec.record_fields().values() for field in record]
    for key, names, known in (
        ("observe", problem.observe, channels + variables),
        ("any_order", problem.any_order, observed + fields),
    ):
        for index, name in enumerate(names):
            if name not in known:
                document.fail((*where, key, index), _cannot_name(key, name, known))
    has_choices = any(keys.answers or keys.accept for keys, _ in problem.with_criteria())
    if problem.random and (observed != ["returns"] or _listed_methods(problem) or has_choices):
        document.fail(
            (*where, "random"),
            "`random` works only on the return value of a single call; "
            "use `run` to gather anything else into one value",
        )
    for index, name in enumerate(problem.any_value):
        channel = "status" if name == "status" else "plot"
        if channel not in observed:
            document.fail((*where, "any_value", index), f"{name} is not marked; add {channel} to observe")
    is_plotted = "plot" in problem.observe and "plot" not in variables
    if is_plotted and (is_program or "matplotlib" not in spec.packages):
        document.fail((*where, "observe"), "a plot needs a function to call, and packages: [matplotlib]")


def _check_base(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    signatures = problem.signatures()
    for key in ("implements", "private_fields"):
        if getattr(problem, key) and "java" not in spec.languages:
            document.fail((*where, key), "this is a rule for Java; add java to languages", at_key=True)
        if getattr(problem, key) and not (signatures and spec.is_class(problem, signatures[0])):
            document.fail((*where, key), "give the class a signature, such as Card(rank: int)", at_key=True)
    for index, text in enumerate(problem.implements):
        if not re.fullmatch(r"[\w.]+\s*(<[\w\s.,<>\[\]?]+>)?", text) or text.count("<") != text.count(">"):
            advice = "write one interface, like Comparable<Card>, and put one with a comma in quotes"
            document.fail((*where, "implements", index), advice)
    if not (base := problem.base()):
        return
    own_names = [signature.name for signature in signatures]
    if not own_names:
        document.fail((*where, "extends"), "give the subclass a signature, such as Refund(pence: int)")
    if "python" not in spec.languages:  # The base may be the JDK's. `verify` compiles the template.
        return
    if base != problem.extends:
        document.fail((*where, "extends"), "only a spec for Java alone can give its base type arguments")
    asked = (signature.name for other in spec.problems.values() for signature in other.signatures())
    given = (node.name for node in ast.parse(spec.given).body if isinstance(node, ast.ClassDef))
    known = [*(name for name in asked if name not in own_names), *spec.record_signatures(), *given]
    if base not in known and not isinstance(vars(builtins).get(base), type):
        document.fail((*where, "extends"), f'there is no class "{base}"; {suggest(base, known)}')


def _check_versions(document: Document, spec: Spec, problem: Problem, where: Where) -> None:
    """Check the right and faulty versions of a module, on which the student's own tests are run."""
    if not document.is_in_a_whole_course:
        return
    lists = [((*where, "passes_on"), problem.passes_on)]
    lists += [((*place, "fails_on"), keys.fails_on) for keys, place in problem.with_criteria(where)]
    for place, names in lists:
        for index, name in enumerate(names):
            is_java = is_junit(next(iter(problem.passes_on), name))
            is_well_named = (
                CHECK.fullmatch(name) if is_java else name.endswith(CODE_SUFFIX) and "/" not in name
            )
            if not (is_well_named and is_junit(name) == is_java and (document.path.parent / name).is_file()):
                language = "Java" if is_java else "Python"
                document.fail((*place, index), f"there is no {language} file {name} in the specs folder")
            if is_java and spec.languages != ["java"]:
                document.fail((*place, index), _ONLY_JAVA)
            if not problem.passes_on:
                document.fail(place, "name the right versions too, under passes_on")
            if place[-1] == "fails_on" and name in (*spec.files, *spec.public):
                document.fail((*place, index), "students would see this faulty version; do not give it out")
    if problem.passes_on and problem.passes_on[0] not in spec.files:
        advice = (
            "the first file under `passes_on` is the module that students test; list it under `files` too"
        )
        document.fail((*where, "passes_on"), advice)
    for criterion in problem.resolved_criteria:
        if isinstance(criterion, StudentTestCriterion) and not criterion.fails_on:
            document.fail(
                (*where, "passes_on"),
                "any test that a student writes would earn these marks; give each criterion a fails_on",
            )


# A criterion, or a problem's defaults for its criteria


def _check_criterion_keys(
    document: Document, spec: Spec, problem: Problem, keys: CriterionKeys, where: Where
) -> None:
    for key, name in (("generator", keys.generator), ("answers", keys.answers), ("accept", keys.accept)):
        if name:
            _check_function_name(document, name, (*where, key))
    for index, check in enumerate(keys.checks):
        if not CHECK.fullmatch(check):
            document.fail((*where, "checks", index), "write a check as file.py or file.py::test_name")
        if is_junit(check) and spec.languages != ["java"]:
            document.fail((*where, "checks", index), _ONLY_JAVA)
    for index, example in enumerate(keys.examples):
        check_example(document, spec, problem, example, (*where, "examples", index))
    _check_requires(document, spec, problem, keys, where)
    if keys.match:
        _check_match(document, keys.match, (*where, "match"))
    if keys.match and document.is_in_a_whole_course:  # A kit's hidden criteria have lost their cases.
        _check_match_applies(document, problem, keys.match, (*where, "match"))


def _check_match_applies(document: Document, problem: Problem, match: Match, where: Where) -> None:
    criteria = [
        criterion
        for criterion in problem.resolved_criteria
        if isinstance(criterion, CaseCriterion) and criterion.match is match
    ]
    observed = problem.observed()
    if not criteria:
        document.fail(where, "no criterion with test cases uses this match; remove it", at_key=True)
    if not {"prints", "writes"} & set(observed):
        advice = "match is for printed text and written files; add prints or writes to observe, or remove it"
        document.fail(where, advice, at_key=True)
    is_first_channel = observed[0] in ("prints", "writes") and match != Match()
    if is_first_channel and any(criterion.accept for criterion in criteria):
        document.fail(where, f"accept already judges {observed[0]}; remove one of the two keys", at_key=True)


def _check_match(document: Document, match: Match, where: Where) -> None:
    if match.decimals is not None and match.tolerance is not None:
        document.fail((*where, "tolerance"), "use decimals or tolerance, not both", at_key=True)
    picker = "only: numbers" if match.only else "a pattern"
    if match.extra_lines and (match.pattern or match.only):
        advice = f"{picker} already ignores any other text; remove extra_lines"
        document.fail((*where, "extra_lines"), advice, at_key=True)
    for index, name in enumerate(match.ignore):
        is_for_the_pattern = match.pattern and name == "case"
        if (match.only and not is_for_the_pattern) or (match.pattern and name == "blank_lines"):
            document.fail(
                (*where, "ignore", index), f"{picker} already ignores {IGNORABLE[name]}; remove this"
            )
    if match.pattern:
        _check_pattern(document, match.pattern, (*where, "pattern"))


def _check_pattern(document: Document, pattern: str, where: Where) -> None:
    import regex  # Only a spec with a pattern needs it.

    if "\b" in pattern:
        document.fail(where, r"in double quotes, \b is a backspace; put the pattern in single quotes")
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        document.fail(where, f"this is not a regular expression: {error}")


def _check_requires(
    document: Document, spec: Spec, problem: Problem, keys: CriterionKeys, where: Where
) -> None:
    if keys.requires_text and not keys.requires:
        advice = "`requires_text` only describes `requires` in the handout; add `requires` too"
        document.fail((*where, "requires_text"), advice)
    place = (*where, "requires")
    for text in dict.fromkeys(filter(None, (keys.requires, problem.requires))):
        try:
            condition = Precondition(text, spec, problem)
        except _UNPARSABLE as error:
            document.fail(place, f"this is not a Python expression: {getattr(error, 'msg', error)}")
        for name in condition.unknown_names():
            document.fail(place, f'"{name}" is not a parameter; {suggest(name, condition.names)}')
        for index, example in enumerate(keys.examples):
            if problem.types_its_inputs() and example.input and not example.args:
                continue  # It gives the lines themselves, so the inputs have no values to test.
            if (objection := condition.objection(example.case())) is not None:
                raised = f", which raises {objection}" if objection else ""
                message = f"this example breaks requires: {text.strip()}{raised}; correct one of them"
                document.fail((*where, "examples", index), message)


# An example


def check_example(document: Document, spec: Spec, problem: Problem, example: Example, where: Where) -> None:
    if not isinstance(problem.subject, WholeProgram):
        _check_call(document, problem, example, where)
    elif problem.typed and example.args:
        _check_typed_example(document, problem, example, where)
    _check_method_calls(document, problem, example, where)
    try:
        check_file_names([*example.files, *(example.writes or ())])
    except ValueError as error:
        document.fail(where, str(error))
    for key, names, known in (
        ("set", example.set, list(spec.variables)),
        ("leaves", example.leaves, _variables_and_parameters(spec, problem)),
    ):
        for name in names:
            if name not in known:
                message = f'"{name}" is not one of the spec\'s variables; {suggest(name, known)}'
                document.fail((*where, key, name), message, at_key=True)
    stated = example.answer()
    if problem.random and "returns" in stated:
        document.fail(
            (*where, "returns"),
            "a random problem has no single right answer; leave the answer out of this example",
        )
    observed = problem.observed()
    for channel in stated:
        if channel != "raises" and channel not in observed:
            document.fail(where, f"the example states {channel}, which is not observed; add it to observe")


def _check_call(document: Document, problem: Problem, example: Example, where: Where) -> None:
    if not (called := problem.called()):
        document.fail(where, "an example needs a signature to call; add one")
    _check_count(document, called, len(example.args), (*where, "args"))
    if example.status is not None:
        document.fail((*where, "status"), "only a whole program has an exit status; use raises")


def _check_typed_example(document: Document, problem: Problem, example: Example, where: Where) -> None:
    inputs = parse_signature(f"inputs({problem.inputs})")
    _check_count(document, inputs, len(example.args), (*where, "args"))
    try:
        typed_lines(problem, list(map(decode, example.args)))
    except ValueError as error:
        document.fail((*where, "args"), f"typed fails on this example with {error}; correct one of them")


def _listed_methods(problem: Problem) -> list[Signature]:
    """Return the methods that an example may call. Specs have been able to list some without a class."""
    return [] if problem.inputs or problem.run else problem.members()


def _check_method_calls(document: Document, problem: Problem, example: Example, where: Where) -> None:
    methods = {method.name: method for method in _listed_methods(problem)}
    for index, call in enumerate(example.calls):
        name = str(decode(call[0])) if call else ""
        if name not in methods:
            document.fail((*where, "calls", index), f'"{name}" is not in methods; {suggest(name, methods)}')
        _check_count(document, methods[name], len(call) - 1, (*where, "calls", index))


def _check_count(document: Document, signature: Signature, count: int, where: Where) -> None:
    if not signature.required <= count <= len(signature.parameters):
        takes = plural(len(signature.parameters), "argument")
        advice = "args is the list of arguments, so one list is written [[1, 2]]"
        document.fail(where, f"{signature.name} takes {takes}, not {count}; {advice}")


# The keys `languages` and `java`


def _check_languages(document: Document, spec: Spec) -> None:
    if not spec.languages or len(set(spec.languages)) < len(spec.languages):
        document.fail(("languages",), "name each language once, as in languages: [python, java]")
    dialect, problems = spec.java, spec.problems.values()
    if dialect == Dialect():
        return
    if "java" not in spec.languages:
        document.fail(("java",), "this spec does not take Java; add languages: [python, java]", at_key=True)
    if dialect.holder and not dialect.holder.isidentifier():
        document.fail(("java", "class"), "write the name of a class, such as GameOfLife")
    for name in dialect.template:
        if not (CHECK.fullmatch(name) and name.endswith(".java")):
            document.fail(("java", "template", name), "name a file, such as deque/Deque.java", at_key=True)
    signatures = _declarable(spec)
    for key, known in (
        ("declare", list(signatures)),
        ("texts", list(spec.problems)),
        ("run", [key for key, problem in spec.problems.items() if isinstance(problem.subject, Scenario)]),
        ("forbid", list(spec.problems)),
        ("replace", [name for problem in problems for name in problem.replace]),
        ("mistakes", [name for problem in problems for name in problem.mistakes]),
    ):
        for name in getattr(dialect, key):
            if name not in known:
                document.fail(("java", key, name), _cannot_name(key, name, known), at_key=True)
    for name, text in dialect.declare.items():
        try:
            _check_declaration(text, signatures[name])
        except ValueError as error:
            document.fail(("java", "declare", name), str(error))


def _declarable(spec: Spec) -> dict[str, Signature | None]:
    """Return each name that `declare` may give a type, with its signature. A module variable has none."""
    found: dict[str, Signature | None] = dict.fromkeys(spec.variables)
    found |= spec.record_signatures()
    for problem in spec.problems.values():
        for owner in problem.signatures():
            found.setdefault(owner.name, owner)
            found |= {f"{owner.name}.{member.name}": member for member in problem.members()}
    return found


def _check_declaration(text: str, signature: Signature | None) -> None:
    """Raise ValueError if the Java declaration does not fit the signature."""
    parameters = parse_typed(text).parameters
    if signature is None or signature.is_variable:
        if parameters is not None:
            raise ValueError('this is a variable, so declare it without brackets, like "int total"')
    elif parameters is None or len(parameters) != len(signature.parameters):
        count = plural(len(signature.parameters), "parameter")
        raise ValueError(f"{signature.text} has {count}; declare each of them")
