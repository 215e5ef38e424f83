"""All that knows a student's language. Other rooms see only `Language`, through `registry`."""

PYTHON_WORKER = "grader.languages.python.worker.entry"
JAVA_WORKER = "grader.languages.java.host"
LIKELIEST_WORKER = PYTHON_WORKER  # A fork server gets ready for it before anyone knows what was handed in.
