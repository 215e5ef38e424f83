"""The constants that the grader and every worker agree on."""

MAX_ITEMS = 1_000_000  # In one value.
MAX_MESSAGE_BYTES = 32 << 20
MAX_OUTPUT_BYTES = 1 << 20  # Of one call.
MAX_DEBUG_BYTES = 2000  # Of output that is not marked.
MAX_FILE_BYTES = 16 << 20
MAX_SCRATCH_BYTES = 128 << 20  # In a worker's folder, with the submission's own files.
MAX_SCRATCH_ENTRIES = 20_000  # Files and folders there.
MAX_TIMES = 10  # Calls in a row in one case.
WAIT_FACTOR = 3  # A call may sleep or wait for this many times its CPU limit.

# The exit status of a worker that can no longer say why it ends.
EXIT_PIPE_CLOSED = 113
EXIT_OUT_OF_MEMORY = 114

TOP_LEVEL = "<top>"  # In an outline, the name of the statements outside any definition.
COMPUTED_NAME = "<computed>"  # In an outline, a use of something that only a run can name, as `eval` makes.
OWN_NAME = "<own>."  # In a ban, the prefix of one of the student's own functions or classes.
RAISED = "<raised>"  # In a series of calls, a record of this name holds the `error` that a call raised.
NOT_A_SUBCLASS = "it does not inherit from its base"  # The message of that `signature` fault.
