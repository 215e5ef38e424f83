"""What each address of the desk does."""
