"""Java: find, declare, compile, launch and word it. The workers are in `compiler/` and `runner/`."""
