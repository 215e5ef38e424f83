"""Generate cases, and record what the reference does with them."""
