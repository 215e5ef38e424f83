"""Python as a student's language, and as every reference's."""
