"""The marking desk: a class's results folder, served to one browser."""
