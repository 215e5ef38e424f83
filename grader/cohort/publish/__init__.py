"""What a class run writes and says."""
