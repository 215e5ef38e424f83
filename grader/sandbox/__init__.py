"""Start, limit, talk to and reap workers."""
