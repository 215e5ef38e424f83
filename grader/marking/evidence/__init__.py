"""What decides a criterion: generated cases, or the course's checks. Each gives a `Verdict`."""
