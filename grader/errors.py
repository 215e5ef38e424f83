"""The two ways a run can fail without the student being at fault."""


class InputError(Exception):
    """Bad usage, a spec that cannot be loaded, or nothing to mark. Exit status 2."""


class GraderError(Exception):
    """A fault of the reference, a check or the sandbox. Exit status 3, and never a mark."""


class WorkerLost(GraderError):
    """Something outside ended a worker, so its work says nothing and can be done again."""
