"""The constants that the grader and every worker agree on."""

MAX_ITEMS = 1_000_000  # In one value.
MAX_MESSAGE_BYTES = 32 << 20
MAX_OUTPUT_BYTES = 1 << 20  # Of one call.
MAX_DEBUG_BYTES = 2000  # Of output that is not marked.
MAX_TIMES = 10  # Calls in a row in one case.
WAIT_FACTOR = 3  # A call may sleep or wait for this many times its CPU limit.

# The exit status of a worker that can no longer say why it ends.
EXIT_PIPE_CLOSED = 113
EXIT_OUT_OF_MEMORY = 114

TOP_LEVEL = "<top>"  # In an outline, the name of the statements outside any definition.
NOT_A_SUBCLASS = "it does not inherit from its base"  # The message of that `signature` fault.
