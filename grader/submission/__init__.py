"""Find and decode a student's files."""
