"""A course's pytest checks, run in a trusted process on handles to the student's module."""
