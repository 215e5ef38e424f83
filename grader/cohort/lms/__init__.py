"""One file for each system, with both directions: its download and sheet in, its import file out."""
