"""Build one problem's key by running the reference."""

from collections import Counter
from itertools import count, islice

import msgspec

from grader.compare import has_unrounded_float, tidy_output
from grader.course.helpers import blamed_on
from grader.course.model import Criterion, Example
from grader.display import literal
from grader.errors import GraderError
from grader.oracle.judge import accepts, judge, judge_answer
from grader.oracle.key import Entry, ProblemKey, size_of
from grader.oracle.question import Question
from grader.oracle.reference import References, describe_fault
from grader.sandbox.messages import Fault, Message
from grader.sandbox.runner import CaseData
from grader.values import decode, encode, opaque_kind

_TRIES_PER_CASE = 30
_RARE_ANSWERS = 4
_MAX_TIMEOUTS = 3


def build_key(question: Question, references: References) -> ProblemKey:
    builder = KeyBuilder(question, references)
    return [
        [] if each.checks or question.problem.manual else builder.entries(each) for each in question.criteria
    ]


def identity(case: CaseData) -> bytes:
    return msgspec.json.encode({part: case[part] for part in case if part != "seed"}, order="sorted")


class KeyBuilder:
    def __init__(self, question: Question, references: References) -> None:
        self._question, self._references = question, references
        self._reference = references.runner(question.spec_id)
        self._timeouts = 0
        self._last_refusal: Fault | None = None

    def entries(self, criterion: Criterion) -> list[Entry]:
        """Generated cases, smallest first; then the examples."""
        is_constant = self._question.is_constant(criterion)
        stated = criterion.examples or ([Example()] if is_constant else [])
        outcomes = self._outcomes([example.case() for example in stated])
        examples = [self._example(criterion, *each) for each in zip(stated, outcomes, strict=True)]
        if is_constant:
            return examples[:1]
        generated = self._generated(criterion)
        self._require_variety(criterion, generated, examples)
        entries = sorted(generated, key=lambda entry: size_of(entry.case)) + examples
        if any(has_unrounded_float(decode(entry.answers[0].get("prints", ""))) for entry in entries):
            for entry in entries:
                entry.unrounded = True
        return entries

    def solve(self, criterion: Criterion, case: CaseData, alone: bool = False) -> Entry | None:
        """None where the reference has no answer."""
        question = self._question
        return self._entry(
            criterion, case, self._references.outcome(question.spec_id, question.plan, case, alone)
        )

    def _outcomes(self, cases: list[CaseData]) -> list[Message]:
        """If sharing a worker changes the last outcome, or the first fault, each case gets its own."""
        question = self._question
        outcomes = list(self._reference.cases(question.plan, cases))
        if self._reference.program.alone or not cases:
            return outcomes
        alone = self._reference.alone()
        faulty = [at for at, outcome in enumerate(outcomes) if question.answer(outcome) is None]
        for at in {len(cases) - 1, *faulty[:1]}:
            shared, own = outcomes[at], alone.one(question.plan, cases[at])
            if question.answer(own) is None:
                alone.require_fair_conditions()
            if question.answer(shared) != question.answer(own):
                self._reference = alone
                return self._outcomes(cases)
        return outcomes

    def _generated(self, criterion: Criterion) -> list[Entry]:
        question, wanted = self._question, criterion.cases or 0
        numbers, seen = count(), set()
        entries: list[Entry] = []
        tally: Counter[bytes] = Counter()
        for _ in range(_TRIES_PER_CASE):
            batch = {}
            short = wanted - len(entries)
            for number in islice(numbers, max(short, wanted // 4) if short > 0 else wanted):
                case = question.generate(criterion, draws := question.draws(criterion, number))
                if (name := identity(case)) not in seen:
                    seen.add(name)
                    batch[number] = case | {"seed": draws.getrandbits(31)}
            outcomes = self._outcomes(list(batch.values()))
            for (number, case), outcome in zip(batch.items(), outcomes, strict=True):
                if not (entry := self._entry(criterion, case, outcome)):
                    self._drop(criterion, case, outcome)
                    continue
                answer = msgspec.json.encode(entry.answers[0])
                # Once there are enough, only a rare answer is worth another case.
                if len(entries) < wanted or answer != tally.most_common(1)[0][0]:
                    tally[answer] += 1
                    entries.append(msgspec.structs.replace(entry, draw=number))
            rare = len(entries) - max(tally.values(), default=0)
            is_varied = rare >= min(_RARE_ANSWERS, wanted // 4 + 1, len(seen) // 4 + 1)
            if is_varied and (len(entries) >= wanted or not batch):
                break
        return entries

    def _drop(self, criterion: Criterion, case: CaseData, outcome: Message) -> None:
        """An annotation promises less than a generator, so the reference may refuse what it allows."""
        assert outcome.fault
        self._timeouts += outcome.kind == "stopped"
        is_refusal = (
            outcome.fault.kind in ("exception", "time", "memory", "unsendable") and not criterion.generator
        )
        if not is_refusal or self._timeouts > _MAX_TIMEOUTS:
            advice = "; name a generator that avoids such inputs" if is_refusal else ""
            raise self._failure(case, outcome, advice)
        self._last_refusal = outcome.fault

    def _failure(self, case: CaseData, outcome: Message, advice: str = "") -> GraderError:
        assert outcome.fault
        call = self._question.call_text(case)
        return GraderError(f"the reference failed on {call}: {describe_fault(outcome.fault)}{advice}")

    def _entry(self, criterion: Criterion, case: CaseData, outcome: Message) -> Entry | None:
        question = self._question
        if (answer := question.answer(outcome)) is None:
            return None
        if kind := next(filter(None, map(opaque_kind, answer.values())), None):
            raise GraderError(f"the reference's answer holds a {kind} object; list {kind} under records")
        entry = Entry(case, [answer])
        if "raises" in answer:
            return entry
        aspect = question.observed[0]
        if criterion.answers:
            function = question.function(criterion.answers)
            with blamed_on(criterion.answers):
                others = [
                    tidy_output(each) if aspect == "prints" else encode(each)
                    for each in function(question.case(case))
                ]
            entry.answers = [answer | {aspect: other} for other in others]
            if not others or judge_answer(question, criterion, entry, answer, outcome):
                raise GraderError(
                    f"{criterion.answers} omits the reference's answer to {question.call_text(case)}"
                )
            entry.answers = [answer, *(other for other in entry.answers if other != answer)]
        if question.plan.prints:
            entry.readings = sorted(set(map(tidy_output, outcome.readings)) - {answer["prints"]})
        if criterion.accept and accepts(question, criterion.accept, entry, answer[aspect]) is not True:
            raise GraderError(
                f"{criterion.accept} refuses the reference's answer to {question.call_text(case)}"
            )
        if wrong := judge(question, criterion, entry, outcome):
            if wrong.kind == "changed":
                raise GraderError(f"the reference changes its argument in {question.call_text(case)}")
            entry.once = True
        return entry

    def _example(self, criterion: Criterion, example: Example, outcome: Message) -> Entry:
        question, case = self._question, example.case()
        if not (entry := self._entry(criterion, case, outcome)):
            raise self._failure(case, outcome)
        stated = example.answer()
        if "prints" in stated:
            stated["prints"] = tidy_output(stated["prints"])
        if stated and judge_answer(question, criterion, entry, stated, outcome):
            gives = ", ".join(
                f"{aspect}: {literal(decode(data))}" for aspect, data in entry.answers[0].items()
            )
            message = f"this example contradicts the reference, which gives {gives}; correct one of them"
            question.fail_at_example(example, message)
        return entry

    def _require_variety(self, criterion: Criterion, generated: list[Entry], examples: list[Entry]) -> None:
        """Otherwise a constant, or a table of the examples, would earn the marks."""
        shown = {identity(example.case()) for example in self._question.problem.all_examples()}
        first = (generated + examples)[0].answers[0] if generated or examples else None
        name = f'the criterion "{criterion.name}"' if criterion.name else self._question.id
        if not any(identity(entry.case) not in shown for entry in generated):
            refusal = self._last_refusal
            cause = f": the reference fails with {describe_fault(refusal)}" if refusal else ""
            raise GraderError(f"{name} has too few cases{cause}; it needs a generator of varied inputs")
        if all(first in entry.answers for entry in generated + examples):
            raise GraderError(
                f"every case of {name} has the same answer; it needs a generator of varied inputs"
            )
