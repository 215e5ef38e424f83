"""`grade serve` takes students' work in a browser, `grade submit` hands in, and `grade backup` copies it."""

import contextlib
import sys
from pathlib import Path

import click

from grader.cli import options
from grader.cli.output import complain, emit, say, wants_colour
from grader.display import plural, unbroken
from grader.errors import GraderError, InputError


@click.command("serve")
@options.course
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Keep the sign-in links, the submissions and the marks in this folder.",
)
@click.option(
    "--roster",
    type=click.Path(path_type=Path, dir_okay=False, exists=True),
    metavar="SHEET",
    help="Read the students and staff from this CSV or Excel file. It or --lti is needed the first time.",
)
@options.encoding
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Listen on this port. The default is the port used last time, or else 8000.",
)
@click.option(
    "--url",
    metavar="ADDRESS",
    help="Give the public https:// address at which people reach the server through your reverse proxy.",
)
@options.jobs
@options.scheduler
@click.option(
    "--max-upload",
    type=click.IntRange(1, 2000),
    default=100,
    show_default=True,
    metavar="MB",
    help="Refuse a submission that is larger than this many megabytes.",
)
@click.option(
    "--lti", is_flag=True, help="Let people come from your LMS, and send marks back to it, by LTI 1.3."
)
def serve_command(
    course_folder: Path | None,
    out: Path,
    roster: Path | None,
    encoding: str | None,
    port: int | None,
    url: str | None,
    jobs: int | None,
    scheduler: str | None,
    max_upload: int,
    lti: bool,
) -> None:
    """Run a website where students submit and get feedback, and staff mark by hand.

    Each person on the roster gets a personal link with which to sign in.

    \b
    Example:
      grade serve --out served --roster class.csv
    """
    import logging  # These are slow to import, and `grade --help` loads this file.

    from grader.course.course import find_course
    from grader.server.running import listening
    from grader.server.site import Options

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("marksheet").setLevel(logging.INFO)
    chosen = Options(find_course(course_folder).root, out.resolve(), jobs, scheduler, max_upload, lti)
    with listening(chosen, roster, None if encoding == "auto" else encoding, port, url) as server:
        behind = f", for a proxy at {server.local_address}" if url else ""
        say("\n".join(map(unbroken, [f"The server is at {server.site.address}/{behind}", *server.notes])))
        with contextlib.suppress(KeyboardInterrupt):
            server.run()


@click.command("backup")
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("destination", type=click.Path(path_type=Path))
def backup_command(out: Path, destination: Path) -> None:
    """Back up a server's submissions and marks, even while it is running.

    OUT is the folder that was given to grade serve as --out. DESTINATION is a new folder, on which a server
    can be started. Keep it private, since it holds the sign-in links.

    \b
    Example:
      grade backup served backups/2026-03-04
    """
    from grader.server.backup import back_up_server  # `grade --help` loads this file.

    attempts, lost = back_up_server(out, destination)
    say(unbroken(f"{destination} holds {plural(attempts, 'attempt')}."))
    if lost:
        raise GraderError(f"the files of {plural(len(lost), 'attempt')} are missing, such as {lost[0]}")


@click.command("submit")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--to",
    "link",
    required=True,
    envvar="MARKSHEET_LINK",
    metavar="LINK",
    help="Give the personal sign-in link that your instructor sent you. You can set MARKSHEET_LINK instead.",
)
@click.option(
    "--assignment",
    metavar="ID",
    help="Submit to this assignment. It is needed only if the files do not show which one is meant.",
)
@click.option("--no-wait", is_flag=True, help="Print the receipt and stop, without waiting for the feedback.")
@options.text_or_json
def submit_command(path: Path, link: str, assignment: str | None, no_wait: bool, form: str) -> None:
    """Send a submission to your course's server, and print the feedback.

    PATH is a folder, a file or a zip. You get a receipt as soon as the server has it.

    \b
    Example:
      grade submit work --to https://marks.example.edu/link/YOUR-CODE
    """
    from grader.reports import text  # `grade --help` loads this file.
    from grader.reports.json import ascii_json
    from grader.submitting import Client

    client = Client(link)
    try:
        receipt = client.hand_in(path, assignment, _agrees)
    except GraderError as error:
        raise InputError(f"you have no receipt: {error}") from None
    lines = [f"Attempt {receipt['attempt']} at {receipt['assignment']} was received at {receipt['time']}."]
    lines += [f"  {file['name']}, {plural(file['size'], 'byte')}" for file in receipt["files"]]
    lines += [
        f"Hash: {receipt['hash']}",
        *receipt["notes"],
        f"Its page is {client.address_of(receipt['page'])}",
    ]
    say("\n".join(map(unbroken, lines)), to_stderr=form == "json")
    if no_wait:
        if form == "json":
            emit(ascii_json(receipt))
        return
    places: list[int] = []

    def tell_place(ahead: int) -> None:
        if sys.stderr.isatty() and places[-1:] != [ahead]:
            say(
                f"Your submission is in the queue, with {ahead} ahead of it."
                if ahead
                else "Your submission is being marked.",
                to_stderr=True,
            )
        places.append(ahead)

    try:
        report = client.report(receipt, tell_place)
    except (GraderError, InputError) as error:  # The work is in, so this is no failure.
        complain(f"{error}. Your work is safe, and its page will show the report.")
        return
    if form == "json":
        emit(ascii_json(report))
    else:
        say("\n" + text.render(report, wants_colour()))


def _agrees(warnings: list[str]) -> bool:
    """Without a terminal there is nobody to ask, and work that is not handed in would cost more."""
    for warning in warnings:
        complain(f"warning: {warning}")
    return not sys.stdin.isatty() or click.confirm("Submit it anyway?", err=True)
