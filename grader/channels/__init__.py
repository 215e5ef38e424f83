"""What a case observes. Each kind captures, compares and shows itself, in a file of its own."""
