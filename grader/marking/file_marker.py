"""Mark one file's problems: as it is written, and then by each second chance. The best mark stands."""

import contextlib
from typing import NamedTuple

from grader.errors import GraderError, persistently
from grader.marking.section import SectionMarker, grader_error
from grader.oracle.oracle import Oracle
from grader.results import ProblemResult
from grader.sandbox.runner import Runner


class _Standing(NamedTuple):
    """One problem's result under one loading."""

    marker: SectionMarker
    result: ProblemResult

    def is_final(self) -> bool:
        return self.result.status == "manual" or (self._is_unbeatable() and not self.is_disputed())

    def is_disputed(self) -> bool:
        return self.result.id in self.marker.disputes

    def rank(self) -> tuple[object, ...]:
        """A grader error might have been any mark, so only full marks beat it."""
        result = self.result
        is_program = self.marker.question(result.id).plan.form == "program"
        loads = is_program or not self.marker.runner.findings.load_fault
        marks = ((result.score or 0) + result.pending, result.score or 0)
        return (
            loads,
            self._is_unbeatable(),
            bool(result.error),
            marks,
            not self.is_disputed(),
            not result.note,
        )

    def _is_unbeatable(self) -> bool:
        return self.result.status == "passed"


class FileMarker:
    def __init__(self, oracle: Oracle, spec_id: str, runner: Runner, explains: bool) -> None:
        self._oracle, self._spec_id, self._runner, self._explains = oracle, spec_id, runner, explains
        self._standings: dict[str, _Standing] = {}
        self._stack = contextlib.ExitStack()

    def mark(self, problem_ids: list[str]) -> tuple[list[ProblemResult], list[str]]:
        """The results, and notes on all that was left out to get them."""
        with self._stack:
            marker = self._marker_for(self._runner)
            self._standings = {key: _Standing(marker, marker.mark(key)) for key in problem_ids}
            if all(standing.is_final() for standing in self._standings.values()):
                return [standing.result for standing in self._standings.values()], []
            try:
                persistently(self._give_second_chances)
                results = persistently(self._settled)
            except GraderError as error:
                return [self._voided(standing, error) for standing in self._standings.values()], []
            return results, self._notes(results)

    def _marker_for(self, runner: Runner) -> SectionMarker:
        self._stack.callback(runner.close)
        return SectionMarker(self._oracle, self._spec_id, runner)

    def _give_second_chances(self) -> None:
        from grader.marking.chances import could_help, second_chances

        standings = self._standings
        for runner in second_chances(self._runner, self._oracle.course.settings.lenient):
            marker = self._marker_for(runner)
            helped = [
                key for key in standings if could_help(runner.program.loading, marker.question(key).plan)
            ]
            gains = [self._retry(marker, key) for key in helped if not standings[key].is_final()]
            if any(gains):  # A helper that passes now need no longer be stood in for.
                for key in helped:
                    if standings[key].result.note and standings[key].marker is not marker:
                        self._retry(marker, key)
            runner.close()
            if all(standing.is_final() for standing in standings.values()):
                return

    def _retry(self, marker: SectionMarker, problem_id: str) -> bool:
        standing = _Standing(marker, marker.mark(problem_id))
        if is_better := standing.rank() > self._standings[problem_id].rank():
            self._standings[problem_id] = standing
        return is_better

    def _settled(self) -> list[ProblemResult]:
        """Explaining is slow, so it waits until a result is known to be kept."""
        results = {
            key: marker.mark(key, explains=True) if self._explains and result.score != result.max else result
            for key, (marker, result) in self._standings.items()
        }
        if disputed := {key: each.marker for key, each in self._standings.items() if each.is_disputed()}:
            from grader.marking.disputes import settle

            results |= settle(disputed, results, self._explains)
        return list(results.values())

    def _notes(self, results: list[ProblemResult]) -> list[str]:
        from grader.marking.load_notes import load_notes

        runners = dict.fromkeys(standing.marker.runner for standing in self._standings.values())
        return load_notes(list(runners), self._oracle.course.spec(self._spec_id), results)

    @staticmethod
    def _voided(standing: _Standing, error: GraderError) -> ProblemResult:
        result = standing.result
        return result if standing.is_final() else grader_error(result.id, result.max, error)
