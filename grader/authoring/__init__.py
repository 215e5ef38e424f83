"""Make a course, verify it, and export it."""
