"""Make a new course that works from the start, for `grade init`."""

import re
import tempfile
from pathlib import Path

from grader.authoring.files import refuse_to_overwrite, write_missing, write_new_folder
from grader.authoring.program_draft import draft_program
from grader.authoring.sample_runs import Keyboard, input_files, piped_samples, read_sample
from grader.authoring.schema import MODELINE, schema_file
from grader.authoring.suite_data import sort_data
from grader.authoring.suites import files_for, renamed_for, solution_and_tests
from grader.authoring.wheel import wheel
from grader.course.check_files import is_doctest
from grader.course.course import SCHEMA_PATH, Course
from grader.course.folder import is_spec_name
from grader.course.yaml_text import flow
from grader.display import listed
from grader.errors import InputError
from grader.handout import student_files
from grader.languages.language import Draft, Language
from grader.languages.python.draft_suite import draft_suite, examples_alone
from grader.languages.registry import ANY_CODE, NAMES, PYTHON, language_named, language_of
from grader.submission.paths import read_submission

_EXAMPLE = '''"""Statistics.

Summarise lists of numbers.
"""


def median(numbers: list[int]) -> float:
    """Return the middle number, or the mean of the two middle ones. The list is not empty.

    >>> median([3, 1, 2])
    2
    >>> median([1, 2])
    1.5
    """
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


def spread(numbers: list[int]) -> int:
    """Return the largest number less the smallest. The list is not empty.

    >>> spread([4, 9, 2])
    7
    """
    return max(numbers) - min(numbers)
'''

_WORKFLOW = """name: Verify the course
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
{tools}      # To follow Marksheet's releases, install from its git URL instead: git+https://...
      - run: pip install .github/{wheel}{packages}
      - run: grade verify
"""


def create_course(folder: Path, given: list[Path], keyboard: Keyboard) -> list[str]:
    """Make a course from a solution and its tests or inputs. Return what the author still has to do."""
    if len(given) == 2 and given[0] == given[1] and given[0].is_file() and is_doctest(given[0]):
        with tempfile.TemporaryDirectory() as scratch:
            examples = Path(scratch, f"{given[0].stem}_examples{given[0].suffix}")
            examples.write_text(examples_alone(given[0]), encoding="utf-8")
            return create_course(folder, [given[0], examples], keyboard)
    if (to_do := _create_from_own_tests(folder, given)) is not None:
        return to_do
    inputs = input_files(given)
    code = [path for path in given if path not in inputs] or given
    solution, tests = next(iter(code), None), list[Path]()
    if project := _read_project(code):
        spec_id, sources = project
    elif code:
        solution, tests = solution_and_tests(code)
        spec_id, sources = _read_solution(solution)
    else:
        spec_id, sources = "stats", {"stats.py": _EXAMPLE.encode()}
    language = language_named(language_of(next(iter(sources))) or PYTHON.name)
    if solution and tests:
        spec_id, sources = renamed_for(tests, spec_id, sources)
    spec_id = _free_id(spec_id, language)
    beside = files_for(tests, sources)
    files = {f"reference/{name}": content for name, content in sources.items()}
    files |= {f"specs/{name}": content for name, content in beside.items()}
    jars = language.drafter.libraries_beside(solution, sources) if solution else {}
    libraries = {f"specs/lib/{name}": jar for name, jar in jars.items()}
    files |= libraries
    refuse_to_overwrite(
        folder, [*files, f"specs/{spec_id}.yaml"]
    )  # The author may be about to type a sample.
    try:
        if solution and tests:
            draft, files = _draft_from_tests(solution, tests, spec_id, files)
        else:
            inputs = [path for path in inputs if path.name not in sources]  # The solution opens the others.
            draft, files = _draft(language, spec_id, sources, libraries, inputs, keyboard)
    except ValueError as error:
        raise InputError(f"{solution} is not valid {language.title}: {error}") from None
    text = _with_libraries(draft.text, libraries)
    write_new_folder(folder, files | {f"specs/{spec_id}.yaml": f"{MODELINE}\n{text}".encode()})
    course = Course(folder)
    write_missing(folder, _project_files(text, language))
    to_do = list(draft.to_do)
    if tests and (unused := [str(path) for path in inputs if path in given and path.name not in beside]):
        to_do.append(f"{listed(unused)} was not used, as the tests decide the marks")
    if libraries:
        to_do.append(
            f"check that students may have {listed(list(libraries))}, copied from beside the solution"
        )
    if not project and (copied := [name for name in files if name.startswith("reference/")][1:]):
        to_do.append(f"check that the solution needs {listed(copied)}, copied from beside it")
    try:
        write_missing(folder / "student_template", student_files(course, [spec_id]))
    except InputError as error:
        return [*to_do, str(error)]
    return to_do


def _free_id(spec_id: str, language: Language) -> str:
    """Keep a spec out of course.yaml. Only a Python file must be named after its spec."""
    if spec_id != "course":
        return spec_id
    if language.name == PYTHON.name:
        raise InputError("course.yaml holds a course's settings, so rename the module course.py")
    return "courses"


def _with_libraries(text: str, libraries: dict[str, bytes]) -> str:
    key = "\njava:\n  libraries: [lib]\n"
    return text.replace("\njava:\n", key, 1) if libraries and key not in text else text


def _create_from_own_tests(folder: Path, given: list[Path]) -> list[str] | None:
    """Make a course from a project whose tests are in its own language. Return None if it is not one."""
    is_one_file = len(given) == 1 and not given[0].is_dir()
    for language in () if is_one_file else map(language_named, NAMES):
        try:
            drafted = language.test_framework and language.test_framework.draft_course(given)
        except ValueError as error:
            raise InputError(f"no course can be made of {given[0]}: {error}") from None
        if drafted:
            spec_id, (text, to_do), files = drafted
            spec_id = _free_id(spec_id, language)
            write_new_folder(folder, files | {f"specs/{spec_id}.yaml": f"{MODELINE}\n{text}".encode()})
            write_missing(folder, _project_files(text, language))
            write_missing(folder / "student_template", student_files(Course(folder), [spec_id]))
            return to_do
    return None


def _draft_from_tests(
    solution: Path, tests: list[Path], spec_id: str, files: dict[str, bytes]
) -> tuple[Draft, dict[str, bytes]]:
    """Draft a spec that gives students only the data that their code needs. Return the course's files too."""
    not_data = {f"specs/{path.name}" for path in tests}
    not_data |= {name for name in files if is_spec_name(name.removeprefix("reference/"))}
    code = {name: content for name, content in files.items() if language_of(name) or name in not_data}
    data = {name.partition("/")[2]: content for name, content in files.items() if name not in code}
    text, to_do = draft_suite(solution, tests, spec_id, data)
    if not data:
        return Draft(text, to_do), files
    moved = code | {f"specs/{name}": content for name, content in data.items()}
    # The tests may read their data even as they are imported.
    with_all = _with_file_lists(text, {"files": list(data)})
    keys, unread = sort_data(spec_id, moved | {f"specs/{spec_id}.yaml": with_all.encode()}, list(data))
    # The solution's old output must not reach specs/, where a test could find it in place of the student's.
    files = files | {f"specs/{name}": content for name, content in data.items() if name not in unread}
    if keys["files"]:
        to_do.append(f"Students get {listed(keys['files'])}, as the solution needs that to pass the tests.")
    if kept := [name for name in data if name not in keys["files"]]:
        to_do.append(
            f"Students do not get {listed(kept)}. To give out a file, put it in specs/ and under `files`."
        )
    return Draft(_with_file_lists(text, keys), to_do), files


def _with_file_lists(text: str, keys: dict[str, list[str]]) -> str:
    lines = "".join(f"\n{key}: {flow(names)}" for key, names in keys.items() if names)
    return text.replace("\nproblems:", f"{lines}\nproblems:", 1)


def _draft(
    language: Language,
    spec_id: str,
    sources: dict[str, bytes],
    libraries: dict[str, bytes],
    inputs: list[Path],
    keyboard: Keyboard,
) -> tuple[Draft, dict[str, bytes]]:
    """Draft a whole program, or else its functions. Return the course's files too, apart from its spec."""
    data = [name for name in sources if not (language_of(name) or is_spec_name(name))]
    files = {f"reference/{name}": content for name, content in sources.items()} | libraries
    files |= {f"specs/{name}": sources[name] for name in data}
    solution, main = language.drafter.read_solution(spec_id, sources), next(iter(sources))
    if solution.unsupported:
        obstacle = (
            f"{main} uses {listed(solution.unsupported)}, and code is marked without a window, "
            "a terminal or the network"
        )
        if not solution.returns_values:
            raise InputError(
                f"{obstacle}, so it cannot be marked automatically, and no course was made. To mark it by "
                "hand, write a problem with manual: true. Functions that only compute can be marked if they "
                "are in a file of their own"
            )
        draft = _draft_functions(language, spec_id, sources, data)
        advice = "keep only the functions that compute, there and in the spec, or give the rest manual: true"
        to_do = [item for item in draft.to_do if "program: true" not in item]
        return Draft(draft.text, [f"{obstacle}; {advice}", *to_do]), files
    if inputs and not solution.is_runnable:
        raise InputError(
            f"{inputs[0]} holds no test, and {main} is not a program that could read it as input"
        )
    samples = list(map(read_sample, inputs))
    asks = solution.is_runnable and solution.reads_input and not inputs
    if asks and not keyboard.is_terminal():
        samples = piped_samples(keyboard)
    if not samples and (solution.has_functions or not solution.is_runnable):
        draft = _draft_functions(language, spec_id, sources, data)
        if asks:
            draft.to_do.append(
                "to mark the file as a whole program instead, run grade init again into a new folder, "
                "with a sample input piped in or in a file named with --from"
            )
        return draft, files
    solution = solution._replace(header=[_with_libraries("\n".join(solution.header), libraries)])
    draft, outputs = draft_program(
        spec_id, solution, files, samples, keyboard if asks and keyboard.is_terminal() else None
    )
    if solution.has_functions:
        draft.to_do.append(
            "only the whole program is marked; add a problem for any function that students must write"
        )
    for name in outputs:
        del files[f"reference/{name}"], files[f"specs/{name}"]
        draft.to_do.append(f"{name} was left out, as the solution writes it and does not read it")
    return draft, files


def _draft_functions(language: Language, spec_id: str, sources: dict[str, bytes], data: list[str]) -> Draft:
    """A submission cannot do the solution's job without the data that the solution opens."""
    text, to_do = language.drafter.draft_spec(spec_id, sources)
    if data:
        to_do.append(
            f"Students get {listed(data)}, which the solution names. If it only writes a file, "
            "delete that from `files`, specs/, reference/ and student_template/."
        )
    return Draft(_with_file_lists(text, {"files": data}), to_do)


def _project_files(spec_text: str, language: Language) -> dict[str, bytes]:
    """Return the editors' schema, and what git and GitHub need to verify the course on each push."""
    wheel_name, wheel_data = wheel()
    packages = re.findall(r"\w+", "".join(re.findall(r"\npackages: (.*)", spec_text)))
    workflow = _WORKFLOW.format(
        wheel=wheel_name,
        packages="".join(f" {name}" for name in packages),
        tools=language.drafter.workflow_steps(),
    )
    return {
        SCHEMA_PATH: schema_file(),
        ".gitignore": b"__pycache__/\n",
        f".github/{wheel_name}": wheel_data,
        ".github/workflows/verify.yml": workflow.encode(),
    }


def _read_project(paths: list[Path]) -> tuple[str, dict[str, bytes]] | None:
    """Read a solution of several classes, from folders or from a file for each."""
    files: dict[str, bytes] = {}
    for number, path in enumerate(paths):
        if path.exists() and (path.is_dir() or paths[1:]):
            bundle = read_submission(path, ANY_CODE)
            own = [bundle.only] if bundle.only else bundle.files
            files |= {f"{number}/{name}": bundle.files[name] for name in own}
    code = [name for name in files if language_of(name)]
    languages = set(filter(None, map(language_of, code)))
    if len(languages) != 1 or (len(code) == 1 and code[0].count("/") == 1):
        return None
    language = language_named(languages.pop())
    try:
        return language.drafter.read_project(files)
    except ValueError as error:
        raise InputError(f"{paths[0]} cannot be one solution: {error}") from None


def _read_solution(path: Path) -> tuple[str, dict[str, bytes]]:
    """Return the solution's spec id and its files, of which the main one comes first."""
    bundle = read_submission(path, ANY_CODE)
    if not (bundle.only and (name := language_of(bundle.only))):
        raise InputError(f"{path} is not a Python file or a Java file")
    language = language_named(name)
    try:
        work = language.finder.gather(
            bundle.files, bundle.only, language.finder.source_of(bundle.only, bundle.files[bundle.only])
        )
    except ValueError as error:
        raise InputError(f"{path} {error}") from None
    spec_id, main = language.drafter.names(re.sub(r"\W+|^(?=\d)", "_", path.stem), work)
    renamed = {(main if name == work.main else name): text.encode() for name, text in work.sources.items()}
    return spec_id, renamed | work.data
