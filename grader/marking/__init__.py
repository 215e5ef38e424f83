"""From runs of a student's code to marks."""
