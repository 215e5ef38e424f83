"""Objects across the wall between a course's checks and the student's code. Both ends run this code."""
