"""From a link to a published mark and a regrade, in a real browser, served by the installed wheel."""

import contextlib
import os
import signal
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from server_support import ESSAY, ROSTER, Server, make_course
from support import (
    FLOORED_MEDIAN,
    MEDIAN,
    MEDIAN_SPEC,
    ROOT,
    browser_page,
    edited,
    held_up,
    needs,
    write,
    write_zip,
)

pytestmark = [pytest.mark.install, pytest.mark.slow, pytest.mark.java]
SPEC = edited(MEDIAN_SPEC, "problems:", 'languages: [python, java]\nhand_in: {report: ["*.txt"]}\nproblems:')
SETTINGS = """\
format: 1
title: Numbers
assignments:
  lab: {title: The lab, sections: [stats], due: 2099-03-04 23:59 Europe/London, max_attempts: 5}
  early: {title: The warm-up, sections: [warm], due: 2020-01-01 12:00 UTC}
"""
JAVA = """\
public class Stats {
    public static double median(int[] numbers) {
        int[] sorted = numbers.clone();
        java.util.Arrays.sort(sorted);
        return (0.0 + sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }
}
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel gets an environment of its own, which borrows only its dependencies from this one."""
    folder = tmp_path_factory.mktemp("wheel")

    def run(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True, cwd=folder)

    run("build", "--wheel", "--outdir", folder, ROOT)
    run("venv", "--without-pip", "venv")
    run("pip", "--python", "venv/bin/python", "install", "--no-deps", *folder.glob("*.whl"))
    (packages,) = folder.glob("venv/lib/python3*/site-packages")
    write(packages, {"dependencies.pth": sysconfig.get_path("purelib")})
    return folder / "venv/bin/grade"


@pytest.fixture
def server(installed, tmp_path):
    needs("landlock")
    needs("seccomp")
    make_course(tmp_path, spec=SPEC + ESSAY)
    files = {"specs/course.yaml": SETTINGS, "specs/warm.yaml": MEDIAN_SPEC, "reference/warm.py": MEDIAN}
    write(tmp_path / "course", files)
    with Server(tmp_path, command=[installed]) as server:
        yield server


@pytest.fixture
def signed_in(browser, server):
    with contextlib.ExitStack() as stack:

        def page_of(who):
            zone = {"timezone_id": "Asia/Tokyo", "locale": "en-GB"}
            page = stack.enter_context(browser_page(browser, server.address, **zone))
            page.goto(server.link(who))
            assert "/link/" not in page.url
            return page

        yield page_of


def look_at(page, name):
    """No page may scroll sideways on a phone."""
    laptop = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
    page.set_viewport_size(laptop)


def follow(page, *links):
    for link in links:
        page.get_by_role("link", name=link).first.click()
    page.wait_for_load_state()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).press("Enter")


def drop(page, *paths):
    session, box = page.context.new_cdp_session(page), page.locator("#drop").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
        )
    expect(page.locator("#chosen")).to_contain_text(paths[0].name)


def paste(page, name, code):
    page.get_by_text("Or paste your code").press("Enter")
    page.locator("#paste select").select_option(name)
    page.get_by_label("Your code").fill(code)


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value.path()


@contextlib.contextmanager
def marking_held_up(server):
    tasks = Path(f"/proc/{server.process.pid}/task")
    children = [int(pid) for path in tasks.glob("*/children") for pid in path.read_text().split()]
    for child in children:
        os.kill(child, signal.SIGSTOP)
    try:
        yield
    finally:
        for child in children:
            os.kill(child, signal.SIGCONT)


def test_a_python_and_a_java_student_from_link_to_regrade(server, signed_in, tmp_path):
    wrong = write(tmp_path / "project", {"src/stats.py": FLOORED_MEDIAN, "report.txt": "Mine", ".git/x": "x"})
    ann, bo, mo, ida = map(signed_in, ("ann", "bo", "mo", "ida"))
    expect(ann.locator(".cards > li").first).to_contain_text("5 Mar 2099, 08:59")
    expect(ann.locator(".cards > li").first).to_contain_text("5 left")
    follow(ann, "The lab")
    expect(ann.locator(".handout").first).to_contain_text("median(")
    assert "stats.py" in zipfile.ZipFile(download(ann, "Download the template")).namelist()
    assert "keys/stats.json" in zipfile.ZipFile(download(ann, "Download the kit")).namelist()
    press(ann, "Submit")
    expect(ann.get_by_role("alert")).to_contain_text("Choose your files")

    # A folder is dropped, and waits behind a teammate of Bo's, who pastes Java.
    follow(bo, "The lab")
    paste(bo, "Stats.java", edited(JAVA, "0.0 + ", ""))
    press(bo, "Submit")
    expect(bo.get_by_role("alert")).to_contain_text("report (*.txt) is missing")
    look_at(bo, "warning")
    drop(ann, wrong)
    with marking_held_up(server):
        press(bo, "Submit anyway")
        expect(bo.locator("#progress")).to_contain_text("being marked")
        press(ann, "Submit")
        expect(ann.locator("#progress")).to_contain_text("number 2 in the queue")
        expect(ann.locator("#receipt")).to_contain_text("project/src/stats.py")
        expect(ann.locator("#receipt")).not_to_contain_text(".git")
        look_at(ann, "receipt")
        ann.evaluate("window.isNotReloaded = true")
    for page, line in ((ann, "// 2"), (bo, ") / 2;")):
        expect(page.locator("#total")).to_contain_text("0 / 10")
        expect(page.locator("pre.code:has(+ .remark) .flagged")).to_contain_text(line)
    assert ann.evaluate("window.isNotReloaded")
    look_at(ann, "report")

    # Ann chooses a zip, and Cy a folder, which counts for Bo too.
    follow(ann, "The lab")
    ann.locator("#files").set_input_files(
        write_zip(tmp_path / "w.zip", {"stats.py": MEDIAN, "report.txt": "Mine"})
    )
    with held_up(ann, "**" + ann.locator("#upload").get_attribute("data-to")):
        press(ann, "Submit")
        expect(ann.locator("#files")).to_be_disabled()  # A file that was added now would not be submitted.
    expect(ann.locator("#total")).to_contain_text("4 / 10")
    cy = signed_in("cy")
    follow(cy, "The lab")
    cy.locator("#folder").set_input_files(
        write(tmp_path / "java", {"Stats.java": JAVA, "report.txt": "Ours"})
    )
    press(cy, "Submit")
    expect(cy.locator("#total")).to_contain_text("4 / 10")
    follow(bo, "The lab")
    expect(bo.locator("tr:has(.tag)")).to_contain_text("by Cy Fern")
    expect(bo.locator(".facts")).to_contain_text("2 made, 3 left")
    look_at(bo, "assignment")
    follow(ann, "The lab", "Changes in attempt 2")
    expect(ann.locator("ins")).to_contain_text(") / 2")  # The file has moved, and one line has changed.
    look_at(ann, "changes")
    follow(ann, "Numbers", "The warm-up")
    drop(ann, write(tmp_path, {"warm.py": MEDIAN}) / "warm.py")
    press(ann, "Submit")
    expect(ann.get_by_role("alert")).to_contain_text("days late")

    # Two markers have one student open. The second is told of the first's mark, and marks another.
    for page in (mo, ida):
        follow(page, "The lab", "Open the desk", "ann", "essay")
        expect(page.locator("#editor-stats\\.essay")).to_be_visible()
    expect(mo.get_by_role("button", name="Publish")).to_be_disabled()

    def give(page, mark, remark):
        page.get_by_label("Reason for stats.essay").fill(remark)
        page.locator("#mark-stats\\.essay [name=mark]").fill(mark)
        page.keyboard.press("Enter")

    give(mo, "3", "Thin")
    expect(mo.locator("#total")).to_have_text("7 / 10")
    look_at(mo, "desk")
    give(ida, "6", "")
    expect(ida.locator("#status")).to_contain_text("Mo Reed")
    follow(mo, "Class", "bo", "essay")
    give(mo, "5", "Clear")
    expect(mo.locator("#total")).to_have_text("9 / 10")
    follow(bo, "Numbers")
    expect(bo.locator("main")).not_to_contain_text("Published")
    ida = signed_in("ida")
    follow(ida, "The lab", "Open the desk")
    press(ida, "Publish")
    expect(ida.locator("#published")).to_have_text("Up to date")

    for page, total, remark in ((ann, "7 / 10", "Thin"), (bo, "9 / 10", "Clear")):
        page.goto(server.address)
        look_at(page, "home")
        follow(page, total)
        expect(page.locator("#report")).to_contain_text(remark)
        page.get_by_label("Problem").select_option("stats.essay")
        page.get_by_label("Why the mark should change").fill("See page 2.")
        press(page, "Ask for a regrade")
        expect(page.locator("main")).to_contain_text("no reply yet")
    ida.goto(server.address)
    look_at(ida, "staff")
    follow(ida, "The lab")
    look_at(ida, "regrades")
    draft = ida.locator("#regrade-1").get_by_label("Your reply")
    draft.fill("You are")
    ida.locator("#regrade-2").get_by_label("Your reply").fill("It")
    with ida.expect_event("dialog") as question:
        ida.once("dialog", lambda dialog: dialog.dismiss())
        ida.locator("#regrade-2 button").click()
    assert "will be lost" in question.value.message
    expect(draft).to_have_value("You are")
    draft.clear()
    for number, reply in ((2, "It stands."), (1, "You are right.")):
        ida.locator(f"#regrade-{number}").get_by_label("Your reply").fill(reply)
        ida.locator(f"#regrade-{number} button").click()
        expect(ida.locator(f"#regrade-{number}")).to_contain_text("Ida Pine replied")
    ida.locator("#regrade-1").get_by_role("link").click()
    give(ida, "6", "Full")
    expect(ida.locator("#total")).to_have_text("10 / 10")
    press(ida, "Publish")
    expect(ida.locator("#published")).to_have_text("Up to date")
    for page, total, reply in ((ann, "10 / 10", "You are right."), (bo, "9 / 10", "It stands.")):
        page.reload()
        expect(page.locator("#total")).to_have_text(total)
        expect(page.locator("main")).to_contain_text(reply)
    look_at(ann, "marks")
    ida.goto(f"{server.address}/staff/assignments/lab")
    assert "ann,Ann Ash,10" in download(ida, "grades.csv").read_text(encoding="utf-8-sig")
    press(ann, "Sign out")
    expect(ann.get_by_role("alert")).to_contain_text("Open your own link")
    look_at(ann, "refused")


def test_an_instructor_looks_after_the_class(server, signed_in, tmp_path):
    ida, di = signed_in("ida"), server.visitor("di")
    follow(ida, "The lab")
    expect(ida.locator("#not-started")).to_contain_text("Di Moss")
    ida.evaluate("window.isNotReloaded = true")
    for number in range(4):
        di.marked(f"{FLOORED_MEDIAN}# {number}")
    expect(ida.locator("#stuck")).to_contain_text("Di Moss")
    expect(ida.locator("#mistakes")).to_contain_text("median")
    expect(ida.locator("#not-started")).not_to_contain_text("Di Moss")
    for who in ("ann", "bo"):  # No example shows a negative number.
        server.visitor(who).marked(edited(MEDIAN, "sorted(numbers)", "sorted(map(abs, numbers))"))
    expect(ida.locator("#faults")).to_contain_text("3 students")
    assert ida.evaluate("window.isNotReloaded")
    look_at(ida, "live")

    follow(ida, "People", "di")
    person = ida.url
    follow(ida, "extension")
    for label, text, shown in (("Extension", "2", "7 Mar 2099"), ("Extra attempts", "3", "4 made, 4 left")):
        ida.get_by_role("textbox", name=label, exact=True).fill(text)
        with ida.expect_response("**/save"):
            ida.keyboard.press("Enter")
        (other := ida.context.new_page()).goto(person)
        follow(other, "See the site as they do")
        expect(other.locator(".cards > li").first).to_contain_text(shown)
    follow(other, "The lab")
    other.locator("#files").set_input_files(
        [*write(tmp_path / "w", {"stats.py": MEDIAN, "r.txt": "x"}).iterdir()]
    )
    press(other, "Submit")
    expect(other.locator("#total")).to_contain_text("4 / 10")
    look_at(other, "as-student")
    assert "5 made, 4 left" in di.get("/assignments/lab").text

    # The edited reference takes the floor, so Di's last attempt would fall.
    floored = {"specs/stats.yaml": edited(SPEC, "1.5", "1") + ESSAY, "reference/stats.py": FLOORED_MEDIAN}
    write(tmp_path / "course", floored)
    ida.goto(person)
    follow(ida, "Course files")
    press(ida, "Check the edit")
    expect(ida.locator("#moves")).to_contain_text("di", timeout=180_000)
    look_at(ida, "course")
    press(ida, "Put it in use")
    expect(ida.locator("#same")).to_be_visible()

    ida.goto(person)
    press(ida, "Replace the link")
    expect(ida.get_by_role("status")).to_contain_text("no longer works")
    assert di.get("/assignments/").status == 401
    assert "lab/attempt-5.zip" in zipfile.ZipFile(download(ida, "Export their data")).namelist()
    ida.get_by_text("Erase their data").click()
    ida.get_by_label("Type their id").fill("di")
    look_at(ida, "person")
    press(ida, "Erase for good")
    expect(ida.locator("#people")).not_to_contain_text("Di Moss")
    ida.get_by_text("Load a new roster").click()
    roster = write(tmp_path, {"new.csv": edited(ROSTER, "di,Di Moss", "ed,Ed Oak")}) / "new.csv"
    ida.get_by_label("The roster").set_input_files(roster)
    press(ida, "Load it")
    expect(ida.locator("#people")).to_contain_text("Ed Oak")
    look_at(ida, "people")
    assert server.link("ed") in download(ida, "links").read_text()
