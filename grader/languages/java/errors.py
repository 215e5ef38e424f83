"""Which of Java's exceptions answers to which of a spec's names. The first that lists a name is its own."""

ERRORS = {
    "java.lang.IllegalArgumentException": ["ValueError", "TypeError"],
    "java.lang.ArithmeticException": ["ZeroDivisionError", "OverflowError", "ArithmeticError"],
    "java.lang.IndexOutOfBoundsException": ["IndexError", "LookupError"],
    "java.util.NoSuchElementException": ["KeyError", "StopIteration", "IndexError", "LookupError"],
    "java.util.EmptyStackException": ["IndexError", "LookupError"],
    "java.lang.IllegalStateException": ["RuntimeError"],
    "java.lang.UnsupportedOperationException": ["NotImplementedError"],
    "java.lang.ClassCastException": ["TypeError"],
    "java.io.FileNotFoundException": ["FileNotFoundError"],
    "java.nio.file.NoSuchFileException": ["FileNotFoundError"],
    "java.io.IOException": ["OSError"],
    "java.lang.StackOverflowError": ["RecursionError"],
}
JAVA_NAMES = {each: name.rpartition(".")[2] for name, known in reversed(ERRORS.items()) for each in known}
SPEC_NAMES = {name.rpartition(".")[2]: known[0] for name, known in ERRORS.items()}
STANDARD_ERRORS = {
    *SPEC_NAMES,
    *"""ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException NumberFormatException Exception Error
    NegativeArraySizeException NullPointerException ConcurrentModificationException InputMismatchException
    AssertionError RuntimeException DateTimeException UncheckedIOException""".split(),  # noqa: SIM905
}
