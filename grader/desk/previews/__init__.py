"""Turn a student's file into something that a page can show and that cannot run."""
