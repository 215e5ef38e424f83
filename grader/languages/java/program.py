"""From a student's files to what the compiler and a worker are sent, and their second chances."""

from msgspec.structs import replace

from grader.course.course import CODE_SUFFIX, Course
from grader.course.model import Spec
from grader.languages.java.declare import MAIN, handout_for
from grader.languages.java.examples import given_records, record_class
from grader.languages.java.files import MOST_MAINS, is_java
from grader.languages.java.scan import scan
from grader.languages.language import Guards
from grader.protocol.declarations import Handout
from grader.protocol.replies import Built, TopLevel
from grader.protocol.requests import Loading, Plan, Program
from grader.submission.work import Work
from grader.text import decode_text


def program_for(course: Course, spec_id: str, work: Work) -> Program:
    spec = course.spec(spec_id)
    sources, data = dict(work.sources), dict(work.data)
    for name, content in course.given_files(spec_id).items():
        if is_java(name):
            sources[name] = decode_text(content)
        elif not name.endswith(CODE_SUFFIX):
            data[name] = content
    handout = handout_for(spec_id, spec)
    sources |= _given_classes(handout, spec, sources, work.main)
    return Program(
        language="java",
        name=spec_id,
        main=work.main,
        sources=sources,
        files={name: content.decode("latin-1") for name, content in data.items()},
        variables=spec.variables,
        records=spec.record_fields(),
        seconds=spec.time_limit,
        memory=spec.memory_limit << 20,
        loading=Loading(mends=course.settings.lenient),  # Nothing runs at all until the rest compiles.
        handout=handout,
    )


def _given_classes(handout: Handout, spec: Spec, sources: dict[str, str], main: str) -> dict[str, str]:
    """A class that the handout gives need not be handed in."""
    scans = list(map(scan, sources.values()))
    declared, package = {name for each in scans for name in each.types}, scan(sources[main]).package
    head = (f"package {package};\n" if package else "") + "import java.util.*;\n"
    return {
        f"{record.name}.java": head + record_class(handout, record)
        for record in given_records(handout, spec)
        if record.name not in declared and any(record.name in each.words for each in scans)
    }


def guarded(program: Program, built: Built | None, guards: Guards) -> Program | None:
    """Return the reference as the compiler rewrote it for these guards, or None if it has no such step."""
    if guards.largest or not built:  # A Java reference reports its own overflows.
        return None
    pushes = "".join("+" if push > 0 else "-" for push in guards.pushes) + (
        "=" if guards.exact_halves else ""
    )
    rewritten = built.turning_ties if guards.turns_ties else built.pushing_roundings
    sources = {name: source.replace("<pushes>", pushes) for name, source in rewritten.items()}
    return replace(program, sources=program.sources | sources) if sources else None


def other_loadings(program: Program, top_level: TopLevel) -> list[Loading]:
    first = program.loading
    ways = [replace(first, entry=number) for number in range(min(top_level.entries, MOST_MAINS) or 1)]
    if top_level.starting_values:
        ways.append(replace(first, skip=tuple(top_level.starting_values)))
    if top_level.has_guarded_setup:  # Until now, `main` has built its variable with the other functions off.
        ways.append(replace(first, as_script=True))
    return ways[1:]


def loading_helps(loading: Loading, plan: Plan) -> bool:
    if plan.form == "variable":
        return not loading.skip
    return (plan.form == "program" or plan.name == MAIN) and not loading.as_script
