import io
import json
import shutil

import pytest

from desk_support import HOSTILE, SAMPLE, SCRIPT, Desk, mark_sample
from support import MEDIAN, browser_page, why_no_java, write, write_zip


def hostile_files():
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.document.title=1"/>'
    outputs = [{"data": {"text/html": SCRIPT}}, {"data": {"image/svg+xml": svg}}, {"text": SCRIPT}]
    markdown = f"{SCRIPT}\n\n[link](javascript:document.title=1) ![seen](http://127.0.0.1:1/seen.png)"
    cells = [{"cell_type": "markdown", "source": markdown}, {"cell_type": "code", "outputs": outputs}]
    return {
        "stats.py": f"{MEDIAN}\ndef spread(numbers):\n    raise ValueError({SCRIPT!r})\n",
        "page.html": SCRIPT,
        "page.png": SCRIPT,
        "drawing.svg": svg,
        "notes.ipynb": json.dumps({"cells": cells}),
        "broken.pptx": SCRIPT,
        f"{HOSTILE}.txt": SCRIPT,
    }


@pytest.fixture(scope="session")
def marked_sample(tmp_path_factory):
    """The docs' sample class as a zip, with names, one zip inside it, and a student who writes HTML."""
    folder, files = tmp_path_factory.mktemp("sample"), {}
    for path in (SAMPLE / "handed_in").glob("*/*"):
        if path.parent.name != "s04" or not why_no_java():
            files[f"{path.parent.name}/{path.name}"] = path.read_bytes()
    files["s02/stats.py"] += b"# By Mara Quill\n"
    inner = write_zip(
        io.BytesIO(), {name: files.pop(name) for name in sorted(files) if name.startswith("s01")}
    )
    files |= {"s01.zip": inner.getvalue()} | {
        f"{HOSTILE}/{name}": each for name, each in hostile_files().items()
    }
    write_zip(folder / "download.zip", files)
    header, *lines = (SAMPLE / "roster.csv").read_text().splitlines()
    names = ["Zoë Ash", "Mara Quill", "Bo Vane", "Di Fern", "Ed Moss", "Jo Reed", "Al Pine"]
    lines = [f"{line},{name}" for line, name in zip(lines, names, strict=True)]
    write(
        folder, {"roster.csv": "\n".join([f"{header},name", *lines, f"{HOSTILE},2026-03-01 09:00,{SCRIPT}"])}
    )
    mark_sample(folder)
    return folder


@pytest.fixture
def folder(marked_sample, tmp_path):
    return shutil.copytree(marked_sample, tmp_path / "class")


@pytest.fixture
def open_desk():
    desks = []

    def opened(*arguments, **options):
        desks.append(Desk(*arguments, **options))
        return desks[-1]

    yield opened
    for each in desks:
        assert each.process.stdout.closed or "Traceback" not in each.close()


@pytest.fixture
def desk(folder, open_desk):
    return open_desk(folder / "out", "--source", folder / "download.zip")


@pytest.fixture
def page(browser, desk):
    with browser_page(browser, desk.address) as page:
        page.context.add_cookies(
            [{"name": "marksheet-marker", "value": "Ann", "domain": "127.0.0.1", "path": "/"}]
        )
        yield page
