"""Make inputs, shrink them, and make faults in the reference."""
