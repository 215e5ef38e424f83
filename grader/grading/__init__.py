"""Take a submission through each room once: find its files, mark them, explain, and fill in a report."""
