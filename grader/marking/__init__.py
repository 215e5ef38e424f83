"""Run a submission against the key, award marks, and explain what was lost."""
