"""Read a course and its specs."""
