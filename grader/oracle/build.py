"""Build one problem's key: choose the inputs of each criterion, and record the reference's answers."""

from collections import Counter
from functools import partial
from itertools import count, islice
from random import Random
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.channels.output import PRINTS, tidy_output
from grader.channels.text import TextChannel
from grader.course.keys import Example
from grader.course.kinds import CaseCriterion
from grader.display import plural
from grader.errors import GraderError
from grader.oracle.contrasts import contrasts
from grader.oracle.course_code import CourseCode
from grader.oracle.generate.domain import Trial
from grader.oracle.generate.explorer import Explorer
from grader.oracle.generate.inputs import Inputs
from grader.oracle.generate.series import series_for
from grader.oracle.key import Answer, BuiltKey, Entry, ProblemKey, identity, seeded, size_of
from grader.oracle.reference import References, describe_fault
from grader.oracle.solver import Solver
from grader.oracle.ties import OpenTies
from grader.protocol.notation import literal
from grader.protocol.prompts import Prompts, ReferenceRun, find_prompts
from grader.protocol.replies import Fault, Outcome
from grader.protocol.requests import CaseData
from grader.protocol.values import decode

_TRIES_PER_CASE = 30
_RARE_ANSWERS = 4
_MAX_TIMEOUTS = 3
_ENOUGH_CASES = 30
_CASES_PER_SECOND_CALL = 20
_SPARE_FOR_TIES = 4
_REFUSALS = ("exception", "time", "memory", "unsendable")
_REMEDY = "add varied examples that satisfy it, or name a generator that makes such inputs"
_GENERATOR_REMEDY = "have the generator give a value that satisfies it to each name that it uses"

_Answered = list[tuple[Trial, Entry]]


class ProblemTools(NamedTuple):
    """These make and answer one problem's inputs, for its key and afterwards for feedback."""

    solver: Solver
    inputs: Inputs
    ties: OpenTies


def tools_for(code: CourseCode, references: References, seed: int) -> ProblemTools:
    solver = Solver(code, references)
    return ProblemTools(solver, Inputs(code, seed), OpenTies(solver))


class KeyBuilder:
    """A builder is used once."""

    def __init__(self, tools: ProblemTools) -> None:
        self._solver, self._inputs, self._ties = tools
        self._question = self._solver.question
        self._code = self._solver.code
        self._reference = self._solver.references.runner(self._question.spec_id)
        self._timeouts = 0
        self._last_refusal: Fault | None = None
        self._scarce: dict[str, str] = {}
        self._tied: list[CaseData] = []
        # Each is held with whether it contradicts the reference, which may be only for its prompts.
        self._examples_with_reads: list[tuple[Example, Entry, bool]] = []

    def build(self) -> BuiltKey:
        criteria = self._question.case_criteria
        self._question.prompts = Prompts()
        own = self._own_entries()
        if prompts := self._other_prompts(own):
            # The answers are now known better, and the choice of inputs depends on them.
            self._question.prompts = prompts
            own = self._own_entries()
        for example, entry, is_contradicted in self._examples_with_reads:
            if is_contradicted:
                self._fail_at_contradiction(example, entry)
        self._question.learn_prompts(own)
        key = list(own)
        for index, criterion in criteria.items():
            key[index] = own[index] + contrasts(self._code, own, index, criterion)
        return BuiltKey(key, self._scarce, min(self._tied, key=size_of, default=None))

    def _own_entries(self) -> ProblemKey:
        self._timeouts, self._scarce, self._tied, self._examples_with_reads = 0, {}, [], []
        own: ProblemKey = [[] for _ in self._question.criteria]
        for index, criterion in self._question.case_criteria.items():
            own[index] = self._entries(criterion)
        return own

    def _other_prompts(self, key: ProblemKey) -> Prompts | None:
        """Find the reference's prompts, if it has more than the plain ones."""
        if any(criterion.answers or criterion.accept for criterion in self._question.case_criteria.values()):
            return None  # The course's own function says what an answer is.
        entries = (entry for entries in key for entry in entries if entry.draw is not None)
        dialogues = [entry.dialogue for entry in entries if entry.dialogue]
        runs = [ReferenceRun(dialogue.screen()) for dialogue in dialogues]
        for example, entry, is_contradicted in self._examples_with_reads:
            assert entry.dialogue
            dialogues.append(entry.dialogue)
            runs.append(ReferenceRun(entry.dialogue.screen(), example.answer().get(PRINTS), is_contradicted))
        prompts = find_prompts(runs)
        return (
            prompts
            if any(prompts.dialogue(dialogue.screen()) != dialogue for dialogue in dialogues)
            else None
        )

    def _entries(self, criterion: CaseCriterion) -> list[Entry]:
        """Return the generated cases, smallest first; then the examples; then the large cases."""
        if self._question.is_constant(criterion):
            only = self._examples(criterion, criterion.examples or [Example()])[:1]
            self._require_something_to_compare(criterion, only)
            return only
        examples = self._examples(criterion, criterion.examples)
        generated = self._generated(criterion) if criterion.generator else self._explored(criterion)
        self._require_something_to_compare(criterion, examples + generated)
        self._solver.allow_other_roundings(criterion, generated)
        self._require_unseen_inputs(criterion, generated)
        small = [entry for entry in generated if not entry.large]
        small.sort(key=lambda entry: size_of(entry.case))
        large = [entry for entry in generated if entry.large]
        entries = small + examples + self._after_another_call(criterion, small) + large
        answers = (entry.answers[0] for entry in entries if "raises" not in entry.answers[0])
        channels = self._question.channels
        if any(channel.is_unrounded(answer[channel.name]) for answer in answers for channel in channels):
            for entry in entries:
                entry.unrounded = True
        return entries

    def _examples(self, criterion: CaseCriterion, examples: list[Example]) -> list[Entry]:
        outcomes = self._outcomes([example.case() for example in examples])
        if any(outcome.overflowed for outcome in outcomes):
            self._solver.allows_overflow = True
        return list(map(partial(self._example, criterion), examples, outcomes))

    def _example(self, criterion: CaseCriterion, example: Example, outcome: Outcome) -> Entry:
        case = example.case()
        if not (entry := self._solver.entry(criterion, case, outcome)):
            raise self._failure(case, outcome)
        stated = example.answer()
        for channel in self._question.channels:
            if channel.name in stated:
                stated[channel.name] = channel.tidied(stated[channel.name])
        if entry.dialogue and stated.get(PRINTS) == tidy_output(outcome.screen):
            del stated[PRINTS]  # The example shows the whole run, with what is typed.
        is_contradicted = bool(stated and self._code.judge(criterion).answer(entry, stated, outcome))
        if entry.dialogue:
            self._examples_with_reads.append((example, entry, is_contradicted))
        elif is_contradicted:
            self._fail_at_contradiction(example, entry)
        return entry

    def _fail_at_contradiction(self, example: Example, entry: Entry) -> None:
        gives = ", ".join(f"{aspect}: {literal(decode(data))}" for aspect, data in entry.answers[0].items())
        message = f"this example contradicts the reference, which gives {gives}; correct one of them"
        self._code.fail_at_example(example, message)

    def _generated(self, criterion: CaseCriterion) -> list[Entry]:
        """Draw from the course's generator, until there are enough cases and their answers vary."""
        wanted = criterion.cases
        numbers, seen, tries, valid = count(), set(), 0, 0
        entries: list[Entry] = []
        tally: Counter[bytes] = Counter()
        for _ in range(_TRIES_PER_CASE):
            batch: dict[int, CaseData] = {}
            short = wanted - len(entries)
            for number in islice(numbers, max(short, wanted // 4) if short > 0 else wanted):
                tries += 1
                if not (made := self._inputs.drawn(criterion, number)):
                    continue
                valid += 1
                if (name := identity(made.case)) not in seen:
                    seen.add(name)
                    batch[number] = seeded(made.case, made.draws.getrandbits(31))
            outcomes = self._outcomes(list(batch.values()))
            for (number, case), outcome in zip(batch.items(), outcomes, strict=True):
                if not (entry := self._solver.entry(criterion, case, outcome)):
                    self._drop(criterion, case, outcome)
                    continue
                answer = self._essence(criterion, entry.answers[0])
                # Once there are enough, only a rare answer is worth another case.
                if len(entries) < wanted or answer != tally.most_common(1)[0][0]:
                    tally[answer] += 1
                    entries.append(replace(entry, draw=number))
            rare = len(entries) - max(tally.values(), default=0)
            is_varied = rare >= min(_RARE_ANSWERS, wanted // 4 + 1, len(seen) // 4 + 1)
            if is_varied and (len(entries) >= wanted or (not batch and valid >= wanted)):
                break
        self._note_scarcity(criterion, len(entries), tries, valid)
        return entries

    def _essence(self, criterion: CaseCriterion, answer: Answer) -> bytes:
        """Return bytes that are equal for answers which the criterion does not tell apart."""
        channels = [] if "raises" in answer else self._question.channels_with(criterion.match)
        return msgspec.json.encode(
            answer | {channel.name: channel.essence(answer[channel.name]) for channel in channels}
        )

    def _require_something_to_compare(self, criterion: CaseCriterion, entries: list[Entry]) -> None:
        """Raise if `match` picks nothing out of the reference's text, since any text would then pass."""
        match, question = criterion.match, self._question
        if not (match.pattern or match.only):
            return
        texts = [
            (entry, text, channel.matcher.counts(text))
            for entry in entries
            if not question.refusal(entry.answers[0])
            for channel in question.channels_with(match)
            if isinstance(channel, TextChannel)
            for text in filter(None, channel.texts(entry.answers[0][channel.name]))
        ]
        blind = [(entry, text) for entry, text, counts in texts if not counts]
        if not blind or not (match.pattern or len(blind) == len(texts)):
            return
        entry, text = min(blind, key=lambda pair: size_of(pair[0].case))
        where = f"{literal(text, 200)}, which the reference gives for {self._code.call_text(entry.case)}"
        if match.pattern:
            message = (
                f"the pattern captures nothing from {where}; widen it, or rule that input out with requires"
            )
        else:
            message = f"only numbers are compared, but no answer has one, such as {where}"
        self._code.fail_at_match(criterion, message)

    def _explored(self, criterion: CaseCriterion) -> list[Entry]:
        """Make inputs from the annotations. The large ones come in order of magnitude."""
        plan, wanted = self._question.plan, criterion.cases
        rng = self._inputs.random_for(criterion, "annotations")
        can_be_instrumented = not (plan.form == "program" or plan.samples)
        with self._inputs.domain(criterion) as domain:
            explorer = Explorer(domain, self._inputs.facts, self._reference, plan, rng)
            choice = explorer.explore(wanted) if can_be_instrumented else explorer.take_small(wanted)
        self._reference.close()  # The mutants have run in that worker.
        answered = self._answered(criterion, choice.chosen + choice.extras, rng)
        answered = _without(answered, self._solver.unlisted_roundings(criterion, _entries_of(answered)))
        if tied := self._ties.among(criterion, _entries_of(answered)):
            self._tied += [entry.case for entry in tied]
            spare = self._answered(criterion, choice.spares[: _SPARE_FOR_TIES * len(tied)], rng)
            tied += self._ties.among(criterion, _entries_of(spare))
            answered = _without(answered + spare, tied)[: len(answered)]
        self._note_scarcity(criterion, len(answered), explorer.tries, explorer.valid)
        if plan.methods and can_be_instrumented:
            run = partial(self._reference.one, plan)
            series = series_for(domain, rng, wanted, run, partial(self._can_be_marked, criterion))
            answered += self._answered(criterion, series, rng)
        answered.sort(key=lambda pair: pair[0].excess)
        return [replace(entry, draw=number) for number, entry in enumerate(_entries_of(answered))]

    def _can_be_marked(self, criterion: CaseCriterion, case: CaseData, outcome: Outcome) -> bool:
        entry = self._solver.entry(criterion, case, outcome)
        return entry is not None and not self._ties.among(criterion, [entry])

    def _answered(self, criterion: CaseCriterion, trials: list[Trial], rng: Random) -> _Answered:
        """Return the trials that the reference answers, each with its entry, in order of magnitude."""
        trials = sorted(trials, key=lambda trial: trial.excess)
        cases = [seeded(trial.case, rng.getrandbits(31)) for trial in trials]
        answered = []
        for trial, case, outcome in zip(trials, cases, self._outcomes(cases), strict=True):
            if entry := self._solver.entry(criterion, case, outcome):
                entry.large = bool(trial.excess) and not criterion.timed
                answered.append((trial, entry))
            elif not trial.excess:
                self._drop(criterion, case, outcome)
        return answered

    def _after_another_call(self, criterion: CaseCriterion, entries: list[Entry]) -> list[Entry]:
        """Return some inputs again, each after a similar one, if that leaves the reference's answer alone.

        They show a cache that is keyed on too little, a list that fills up, or objects that share a field.
        """
        question, plan = self._question, self._question.plan
        if criterion.generator or question.spec.variables or plan.samples or plan.form == "program":
            return []
        # What the first call leaves in these could not always be told from what the second does.
        if any(map(plan.observes, ("output", "files", "plot"))):
            return []
        part = "calls" if plan.methods else "args"
        answered = [entry for entry in entries if "raises" not in entry.answers[0] and entry.case.get(part)]
        wanted = criterion.cases // _CASES_PER_SECOND_CALL
        step = max(len(answered) // max(wanted, 1), 1)
        repeated = []
        for turn, entry in enumerate(answered[::-step][:wanted]):
            args = entry.case.get("args", [])
            others = [other.case.get("args", []) for other in answered if other.answers != entry.answers]
            at = turn % max(len(args), 1)
            alike = (
                [] if plan.methods else [other for other in others if other[at : at + 1] == args[at : at + 1]]
            )
            if candidates := alike or others[turn:]:
                case = entry.case.copy()
                case["before"] = candidates[0]
                repeated.append(replace(entry, case=case))
        outcomes = self._outcomes([entry.case for entry in repeated])
        return [
            entry
            for entry, outcome in zip(repeated, outcomes, strict=True)
            if question.answer(outcome) == entry.answers[0] and not outcome.again and not entry.once
        ]

    def _outcomes(self, cases: list[CaseData]) -> list[Outcome]:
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

    def _drop(self, criterion: CaseCriterion, case: CaseData, outcome: Outcome) -> None:
        """An annotation promises less than a generator, so the reference may refuse what it allows."""
        limits = self._reference.language.translation.limits_for(self._question.plan)
        if outcome.overflowed or (limits and not limits.holds_input(case)):
            return
        assert outcome.fault
        # A program refuses what was typed by asking again.
        asks_again = outcome.fault.kind == "input" and bool(case.get("input"))
        if criterion.generator or not (asks_again or outcome.fault.kind in _REFUSALS):
            raise self._failure(case, outcome)
        if outcome.was_stopped and not asks_again:
            self._timeouts += 1
        if self._timeouts > _MAX_TIMEOUTS:
            raise self._failure(case, outcome, "; name a generator that avoids such inputs")
        self._last_refusal = outcome.fault

    def _failure(self, case: CaseData, outcome: Outcome, advice: str = "") -> GraderError:
        assert outcome.fault
        call = self._code.call_text(case)
        return GraderError(f"the reference failed on {call}: {describe_fault(outcome.fault)}{advice}")

    def _note_scarcity(self, criterion: CaseCriterion, found: int, tries: int, valid: int) -> None:
        """Few inputs are no fault if few exist, and then most tries satisfy `requires`."""
        remedy = _GENERATOR_REMEDY if criterion.generator else _REMEDY
        if criterion.requires and found < min(criterion.cases, _ENOUGH_CASES) and valid < tries / 10:
            self._scarce[criterion.name] = (
                f"only {plural(found, 'input')} of {tries:,} tried can satisfy requires; {remedy}"
            )

    def _require_unseen_inputs(self, criterion: CaseCriterion, generated: list[Entry]) -> None:
        """Raise if every input is an example, since a table of the examples would then earn the marks."""
        shown = {identity(example.case()) for example in self._question.problem.all_examples()}
        if any(identity(entry.case) not in shown for entry in generated):
            return
        name = self._code.name_of(criterion)
        if criterion.name in self._scarce:
            raise GraderError(f"{name} has too few test cases: {self._scarce[criterion.name]}")
        if self._tied:
            raise GraderError(f"every input of {name} is a tie; add an example that shows how it is settled")
        if generated and criterion.requires and not self._last_refusal:
            raise GraderError(
                f"{name} has too few test cases: each of its inputs is an example, so a table of the "
                "examples would earn its marks; remove the examples of those inputs, "
                "and give their answers in the text"
            )
        refusal = self._last_refusal
        cause = f": the reference fails with {describe_fault(refusal)}" if refusal else ""
        raise GraderError(f"{name} has too few test cases{cause}; it needs a generator of varied inputs")


def _entries_of(answered: _Answered) -> list[Entry]:
    return [entry for _, entry in answered]


def _without(answered: _Answered, unwanted: list[Entry]) -> _Answered:
    identities = set(map(id, unwanted))
    return [(trial, entry) for trial, entry in answered if id(entry) not in identities]
