"""Marksheet. These names, and those of `grader.checks`, are all that a course's Python needs."""

from grader.protocol.values import Call, Case, Record

__all__ = ["Call", "Case", "Record"]
__version__ = "1.0.0"
