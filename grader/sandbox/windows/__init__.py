"""What Windows offers to confine and watch a worker."""
