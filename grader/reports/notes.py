"""These templates word the notes beside a mark, and those on a whole file."""

from grader.reports.remarks import Topic


class Note(Topic):
    MANUAL = "to be marked by a person"
    APOLOGY = "The grader could not mark this problem. That is no fault of yours: tell your instructor."
    CANNOT_CROSS_THE_SANDBOX = (
        "to be marked by a person, as a test could not run properly in the sandbox: {reason}"
    )
    REFUSED_BY_SANDBOX = "to be marked by a person, as the sandbox refused something that the code does"
    RULE_UNSURE = (
        "to be marked by a person, as running the code cannot show whether it follows the rule about {name}"
    )
    TIMED_BY_WALL_CLOCK = (
        "to be marked by a person, as the code ran out of time, "
        "and the grader cannot tell whether the code or a busy computer was the cause"
    )
    NEEDS_NEWER_VERSION = "to be marked by a person, as the code needs a newer {language} than the grader has"
    NEEDS_TEST_LIBRARY = "to be marked by a person, as the code calls a test library that the grader lacks"
    NO_STAND_IN = "to be marked by a person, as the mistake may be in {helper}, which has its own marks"
    NEEDS_LEFT_OUT_FILE = "to be marked by a person, as the code needs {file}, which had to be left out"
    NEEDS_REFERENCE = (
        "cannot be fully checked without the reference solution; "
        "it will be checked when your instructor marks it"
    )
    BLOCKED = "cannot be checked until {helpers} {helpers:is|are} right"
    RIGHT_ONCE_MENDED = "right once {helpers} {helpers:is|are} right"
    RIGHT_ONCE_QUIET = "right once {helpers} {helpers:stops|stop} printing"
    RIGHT_WITH_STAND_INS = "right with a working {helpers} in place of yours"
    MARKED_WITH_STAND_INS = "marked with a working {helpers} in place of yours"
    CALLER_PAYS = (
        "right with the reference solution's {helpers}, but fails with yours. "
        "The mistake could be in either place, so the marks are taken off here, where you lose fewer"
    )
    HELPER_PAYS = (
        "right with the reference solution's {helpers}, but fails with yours. "
        "The mistake could be in either place, so the marks are taken off {helpers}, where you lose fewer"
    )
    CHARGED_FOR_CALLER = (
        "the mistake could be in {helper} or in {caller}, so the marks are taken off here, "
        "where you lose fewer"
    )


class FileNote(Topic):
    LINES = "{places:line|lines} {places}"
    ELSEWHERE = "{line} of {file}"
    SILENCED = (
        "The call that runs when your file is imported ({lines}) gets in the way of the tests, "
        "so it was left out.\n{advice}"
    )
    PROGRAM_LINES = "Your functions were tested without the program's {lines}."
    SKIPPED = "{file}, line {line} was skipped, as it {cause}\n  {quoted}"
    REFUSED = "{cause}, as the sandbox refused it"
    MORE_SKIPPED = "The grader also skipped {lines}."
    FILE_LEFT_OUT = "{file} {reason}, so it was left out."
    UNLIKELY_FILE = "This exercise asks for {wanted}, and {file} looks like other work. Is it the right file?"
    LESSER_LANGUAGE = "{file} was marked too, and got {score}. The better mark counts."
    OTHER_LANGUAGE = "{file} was not marked, as {marked} has full marks."
    NOT_TAKEN = "{file} is {language}, and this exercise accepts only {taken}. A person must look at it."
    HAND_IN_ONE = "Submit one of {files}."
