"""What a student is given, made from the spec: the handout, in Markdown, and the template."""

from grader.course.course import Course
from grader.course.model import Criterion, Spec
from grader.course.wording import assumption, marks_text, rules_of
from grader.display import listed, plural
from grader.languages.language import Language
from grader.languages.registry import DEFAULT


def handout(spec_id: str, spec: Spec, language: Language) -> str:
    split = "/".join(str(problem.marks) for problem in spec.problems.values())
    blocks = [
        f"# {spec.title or spec_id}",
        f"Hand in `{language.file_name(spec_id)}`. "
        f"It is worth {marks_text(spec.marks)}{f' ({split})' if len(spec.problems) > 1 else ''}.",
    ]
    if spec.hand_in:
        extras = [
            f"{name} ({', '.join(f'`{each}`' for each in patterns)})"
            for name, patterns in spec.hand_in.items()
        ]
        blocks.append(f"Also hand in, for no marks: {listed(extras)}.")
    blocks += [spec.text.strip(), language.limits_text(spec)]
    if given := language.given_code(spec):
        blocks += ["The template gives you:", f"```{language.name}\n{given}\n```"]
    for problem_id, problem in spec.problems.items():
        blocks.append(f"## {problem_id} ({marks_text(problem.marks)})")
        if signatures := [each.text for each in problem.signatures()] + [
            f"    {each}" for each in problem.methods
        ]:
            blocks.append("\n".join([f"```{language.name}", *signatures, "```"]))
        blocks += [problem.text.strip(), " ".join(rules_of(problem))]
        if examples := [
            "\n".join(language.example_lines(spec_id, problem, each)) for each in problem.all_examples()
        ]:
            blocks.append(
                f"{plural(len(examples), 'example')}:\n\n```text\n" + "\n\n".join(examples) + "\n```"
            )
        blocks.append("\n".join(map(_criterion_line, problem.criteria)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _criterion_line(criterion: Criterion) -> str:
    line = f"- {criterion.name}: {marks_text(criterion.marks)}"
    return f"{line}. {assumption(criterion)}" if criterion.requires else line


def student_files(course: Course, spec_ids: list[str]) -> dict[str, bytes]:
    files = {}
    for spec_id in spec_ids:
        spec = course.spec(spec_id)
        files[DEFAULT.file_name(spec_id)] = DEFAULT.template(spec_id, spec).encode()
        files[f"{spec_id}.md"] = handout(spec_id, spec, DEFAULT).encode()
        files |= course.given_files(spec_id)
    return files
