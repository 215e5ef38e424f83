"""Draft a `program` problem from a solution that is a script, for `grade init`."""

import tempfile
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from grader.authoring.files import write_missing
from grader.authoring.findings import live
from grader.authoring.input_form import Form, find_form
from grader.authoring.sample_runs import Keyboard, Run, RunOn, Sample, is_output, run_reference, typed_samples
from grader.channels.output import tidy_output
from grader.course.course import Course
from grader.course.yaml_text import example_text, flow
from grader.display import indented, listed, plural
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.languages.language import DRAFT_MARKS, Draft, Solution
from grader.names import is_jar
from grader.oracle.key import identity
from grader.oracle.question import Question
from grader.oracle.reference import describe_fault
from grader.protocol.values import decode

_OTHER_SEEDS = (1, 2, 3, 4, 5)
_DRAWS_TRIED, _MOST_DRAWS = 24, 600
_FILL_IN = (
    'fill in `inputs` and `typed`, as in inputs: "scores: list[int]" and typed: "len(scores), *scores"; '
    'see "Typed lines" in docs/spec.md'
)


def draft_program(
    spec_id: str,
    solution: Solution,
    files: dict[str, bytes],
    samples: list[Sample],
    keyboard: Keyboard | None,
) -> tuple[Draft, list[str]]:
    """Draft the spec of a course that has these other files. If there is a keyboard, ask for a sample.

    Also return the data files that are only the solution's output, which the course must not hold.
    """
    data = [name.removeprefix("specs/") for name in files if name.startswith("specs/") and not is_jar(name)]
    with tempfile.TemporaryDirectory() as scratch:
        write_missing(Path(scratch), files)
        drafter = _ProgramDrafter(Path(scratch), spec_id, solution.header, data)
        if keyboard and not solution.reads_arguments:
            samples = drafter.ask_for_samples(keyboard)
        outputs = drafter.remove_outputs(samples) if data else []
        return drafter.draft(solution, samples), outputs


class _ProgramDrafter:
    def __init__(self, folder: Path, spec_id: str, header: list[str], data: list[str]) -> None:
        self._folder, self._spec_id, self._header, self._data = folder, spec_id, header, data
        self._to_do = ["write the problem's `text`, and set its marks"]

    def ask_for_samples(self, keyboard: Keyboard) -> list[Sample]:
        with self._marker([]) as marker:
            question = marker.oracle.questions(self._spec_id)[self._spec_id]
            run_on = partial(run_reference, marker.oracle.references, question)
            return [] if run_on([]).waiting_prompt is None else typed_samples(keyboard, run_on)

    def remove_outputs(self, samples: list[Sample]) -> list[str]:
        """Remove the data files that an earlier run of the solution left behind, and return their names."""
        inputs = [sample.lines for sample in samples] or [[]]
        with self._marker(["observe: [prints, writes]"]) as marker:
            question = marker.oracle.questions(self._spec_id)[self._spec_id]
            outputs = [
                name for name in self._data if is_output(marker.oracle.references, question, name, inputs)
            ]
        for name in outputs:
            for folder in ("specs", "reference"):
                (self._folder / folder / name).unlink()
        self._data = [name for name in self._data if name not in outputs]
        return outputs

    def draft(self, solution: Solution, samples: list[Sample]) -> Draft:
        if solution.reads_arguments:
            self._to_do.append(
                "the program reads its command line, so give it examples with `argv`, and a generator "
                'that returns Case(argv=[...]); see "Arguments, files and exit status" in docs/spec.md'
            )
            if not samples:
                return Draft(self._text(["examples:", '  - {argv: ["FILL IN"]}']), self._to_do)
        with self._marker([]) as marker:
            question = marker.oracle.questions(self._spec_id)[self._spec_id]
            run_on = partial(run_reference, marker.oracle.references, question)
            if not samples and solution.reads_input and _needs_input(run_on):
                self._to_do.append(
                    "the program reads input, and no sample was given. Run grade init again into a new "
                    f"folder, with a sample typed, piped in, or in a file named with --from. Or {_FILL_IN}"
                )
                return Draft(self._text([]), self._to_do)
            inputs = [
                self._used_lines(sample, run_on) for sample in samples or [Sample("an empty input", [])]
            ]
            inputs = [lines for at, lines in enumerate(inputs) if lines not in inputs[:at]]
            runs = list(map(run_on, inputs))
            keys = self._observed(runs)
            if any(_varies(marker, question, lines) for lines in inputs):
                self._to_do.append(
                    "the program's output is random, so it cannot be compared with a student's. Mark its "
                    "functions with random: true, judge its output with `accept`, or write manual: true"
                )
                return Draft(
                    self._text(keys + _examples([{"input": lines} for lines in inputs])), self._to_do
                )
            form = find_form(inputs, run_on, live(marker).tools(question).inputs.facts.word_groups[0])
        return Draft(
            self._text(self._with_inputs(keys, list(zip(inputs, runs, strict=True)), form)), self._to_do
        )

    def _text(self, keys: list[str]) -> str:
        problem = "\n".join([f"marks: {DRAFT_MARKS}", "program: true", *keys])
        header = [*self._header, *([f"files: {flow(self._data)}"] if self._data else [])]
        return "\n".join([*header, "problems:", f"  {flow(self._spec_id)}:", indented(problem, 4), ""])

    def _marker(self, keys: list[str]) -> Marker:
        path = self._folder / "specs" / f"{self._spec_id}.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(self._text(keys), encoding="utf-8")
        return Marker(Course(self._folder), seed=0)

    def _used_lines(self, sample: Sample, run_on: RunOn) -> list[str]:
        """Return the sample without what the program ignores. Raise if the program fails on it."""
        run, lines = run_on(sample.lines), sample.lines
        if run.has_failed and (fault := run.outcome.fault):
            if run.waiting_prompt is not None:
                raise InputError(
                    f"the solution asks for more than the {plural(len(lines), 'line')} of {sample.source}; "
                    "give a sample with all the input of one run"
                )
            raise InputError(f"the solution fails on {sample.source}: {describe_fault(fault)}")
        if (read := len(run.prompts)) and any(line.strip() for line in lines[read:]):
            self._to_do.append(
                f"check {sample.source}: the program stops at line {read}, so the rest was left out"
            )
        lines = lines[:read] if read or run_on([]).outcome.printed == run.outcome.printed else lines
        is_pause = lines[-1:] == [""] and not run_on(lines[:-1]).has_failed
        return lines[:-1] if is_pause and run_on(lines[:-1]).outcome.printed == run.outcome.printed else lines

    def _observed(self, runs: list[Run]) -> list[str]:
        keys = ["observe: [prints, writes]"] if any(run.outcome.wrote for run in runs) else []
        if not (keys or any(run.outcome.printed.strip() for run in runs)):
            raise InputError("the solution prints nothing and writes no file, so there is nothing to mark")
        return keys

    def _with_inputs(
        self, keys: list[str], runs: list[tuple[list[str], Run]], form: Form | None
    ) -> list[str]:
        """Add the form's keys if inputs made from them suit the program, and then the examples."""
        if form:
            stated = {"inputs": form.inputs, "typed": form.typed, "requires": form.requires}
            drafted = keys + [f"{key}: {flow(text)}" for key, text in stated.items() if text]
            cases = [
                {"input": lines} if args is None else {"args": args}
                for (lines, _), args in zip(runs, form.examples, strict=True)
            ]
            with self._marker(drafted + _examples(cases)) as marker:
                question = marker.oracle.questions(self._spec_id)[self._spec_id]
                if _makes_good_inputs(marker, question) and (answers := _answers_in_key(marker, question)):
                    self._to_do += [
                        f"check {listed([f'`{key}`' for key, text in stated.items() if text])} against your "
                        "handout: students are marked on every input that is allowed there",
                        "the output must match exactly; if the handout leaves its wording free, add `match`",
                    ]
                    return drafted + _examples(
                        [case | answer for case, answer in zip(cases, answers, strict=True)]
                    )
        if any(lines for lines, _ in runs):
            self._to_do.append(
                "no more inputs could be made like the sample, and a solution that hard-codes the examples "
                f"would earn full marks, so the problem cannot be marked yet: {_FILL_IN}"
            )
        else:
            self._to_do.append(
                "the program reads no input, so a submission that prints its output as fixed text earns "
                "full marks; if the method matters, add a rule such as needs: [loop]"
            )
        return keys + _examples(
            [
                {"input": lines, "prints": tidy_output(run.outcome.screen if lines else run.outcome.printed)}
                for lines, run in runs
            ]
        )


def _needs_input(run_on: RunOn) -> bool:
    """Tell whether the program reads more than a closing "Press Enter"."""
    without, given = run_on([]), run_on(["1"])
    if without.has_failed:
        return without.waiting_prompt is not None or without.outcome.fault != given.outcome.fault
    return given.has_failed or without.outcome.printed != given.outcome.printed


def _varies(marker: Marker, question: Question, lines: list[str]) -> bool:
    runs = (run_reference(marker.oracle.references, question, lines, seed) for seed in (0, *_OTHER_SEEDS))
    return len({run.outcome.screen for run in runs}) > 1


def _makes_good_inputs(marker: Marker, question: Question) -> bool:
    """Tell whether the program reads a fair share of new inputs to their end, and answers them."""
    shown = {tuple(example.input) for example in question.problem.all_examples()}
    rng, drawn = Random(0), dict[tuple[str, ...], None]()
    with live(marker).tools(question).inputs.domain(question.case_criteria[0]) as domain:
        for _ in range(_MOST_DRAWS):
            if (trial := domain.drawn(rng)) and not trial.excess:
                drawn[tuple(trial.case.get("input", ()))] = None
    new = [list(lines) for lines in drawn if lines not in shown][:_DRAWS_TRIED]
    runs = ((lines, run_reference(marker.oracle.references, question, lines)) for lines in new)
    good = [lines for lines, run in runs if not run.has_failed and len(run.prompts) == len(lines)]
    return 4 * len(good) > len(new)


def _answers_in_key(marker: Marker, question: Question) -> list[dict[str, Any]] | None:
    """Return what each example expects, or None if no key can be built. Only a key tells all the prompts."""
    try:
        (entries,) = marker.oracle.key(question)
    except (GraderError, InputError):
        return None
    answers = {identity(entry.case): entry.answers[0] for entry in entries}
    return [
        {channel: decode(data) for channel, data in answers[identity(example.case())].items()}
        for example in question.problem.all_examples()
    ]


def _examples(examples: list[dict[str, Any]]) -> list[str]:
    stated = ({key: value for key, value in example.items() if value != []} for example in examples)
    lines = [f"  {example_text(example)}" for example in stated if example]
    return ["examples:", *lines] if lines else []
