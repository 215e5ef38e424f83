"""No key, click, tab or merge changes or loses a mark unseen. Each test takes many steps at one desk."""

import contextlib
import re
import shutil

import pytest
from playwright.sync_api import expect

from desk_support import enter, mark_of, mark_sample, replace_in_download
from support import MEDIAN, browser_page, grade, held_up, in_both_browsers, rows

pytestmark = [pytest.mark.slow, in_both_browsers]
IDS = "#students tbody tr:visible td:first-child"


def keys(page, text):
    """Type without a pause. `<` stands for Esc, and `>` for Tab."""
    for key in text:
        page.keyboard.press({"<": "Escape", ">": "Tab", "\n": "Enter"}.get(key, key))


def click(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def back(page):
    page.evaluate("setTimeout(() => history.back())")  # The page may decline to go, so nothing is awaited.


def arrive(page, student):
    expect(page.locator(".heading h1")).to_contain_text(student)
    page.wait_for_load_state()


def stored(desk, problem, *students):
    """Return the marks that the desk has on disk."""
    pattern = rf'id="problem-stats\.{problem}".*?class="number">(\S+)'
    return [re.search(pattern, desk.request(desk.url(student)).text, re.DOTALL)[1] for student in students]


@contextlib.contextmanager
def until_refreshed(page):
    """Wait, afterwards, until the page has fetched itself again and shown the result."""
    page.evaluate("window.isRefreshed = false")
    page.evaluate("document.addEventListener('refreshed', () => window.isRefreshed = true, {once: true})")
    yield
    page.wait_for_function("() => window.isRefreshed")


def add_item(page, mark, text, start=""):
    page.locator(".editor details:not([open]) summary").click()
    if start:
        page.get_by_label(start).check()
    page.get_by_label("Mark of the new item").fill(mark)
    enter(page, "Comment of the new item", text)
    expect(page.get_by_role("checkbox", name=text)).to_be_checked()


def take_part(page, desk, part):
    page.goto(desk.address)
    page.get_by_text("Share the work").click()
    page.get_by_label("I take part").fill(part)
    enter(page, "Number of parts", "2")
    page.select_option("#whose", "mine")


def test_a_mark_goes_only_to_the_student_on_the_screen(desk, page):
    status = page.locator("#status")
    page.goto(desk.url("s06", problem="stats.slides"))
    keys(page, "m1<nm3\n")  # Nobody comes after s06.
    expect(status).to_have_text("That was the end of the list.")
    assert stored(desk, "slides", "s06") == ["1"]

    # Mark, n and u all follow the list, which Back finds as it was left.
    page.fill("#search", "s0")
    page.select_option("#filter", "left:stats.slides")
    for _ in range(2):
        click(page, re.compile("^Student"))
    listed = page.locator(IDS).all_inner_texts()
    assert listed[0] == "s05" and listed[-3:] == ["s03", "s02", "s01"]
    page.get_by_role("link", name="Mark stats.slides").click()
    arrive(page, "s05")
    back(page)
    expect(page.locator(IDS)).to_have_text(listed)
    expect(page.locator("#filter")).to_have_value("left:stats.slides")
    page.get_by_role("link", name="s03").click()
    arrive(page, "s03")
    keys(page, "jjjm2<um1<n")
    arrive(page, "s01")

    # Undo says whose mark it takes back.
    expect(status).to_contain_text("Saved: s02, stats.slides")
    click(status, "Undo")
    expect(status).to_have_text("Undone: s02, stats.slides")
    keys(page, "m3<nm0\n")
    expect(status).to_have_text("That was the end of the list.")
    assert stored(desk, "slides", "s03", "s02", "s01") == ["2", "pending", "3"]

    # After the skip link, Back goes to the student before. A mark that is half typed is saved first.
    page.select_option("#filter", "")
    page.goto(desk.url("s02", problem="stats.slides"))
    keys(page, "n")
    arrive(page, "s01")
    page.get_by_role("link", name="Skip to the rubric").press("Enter")
    expect(page.locator("#rubric")).to_be_focused()
    keys(page, "m0")
    back(page)
    arrive(page, "s02")
    keys(page, "m1<n")
    arrive(page, "s01")
    assert stored(desk, "slides", "s02", "s01") == ["1", "0"]

    # A mark that is refused is not left without a question, and staying stays with its student.
    keys(page, "m9")
    address = page.url
    with page.expect_event("dialog") as question:
        page.once("dialog", lambda dialog: dialog.dismiss())
        back(page)
    assert "not saved" in question.value.message
    page.wait_for_function("address => location.href === address", arg=address)
    keys(page, "m2\n")
    expect(mark_of(page, "slides")).to_have_text("2 / 3")
    assert stored(desk, "slides", "s02", "s01") == ["1", "2"] and "s01" in page.inner_text("h1")


def test_nothing_is_lost_while_the_next_page_is_on_its_way(desk, page):
    status, reason = page.locator("#status"), page.get_by_label("Reason for stats.slides")
    page.goto(desk.url("s01", problem="stats.slides"))

    # What is put in a box on the screen is for the student on the screen, who then stays there.
    with held_up(page, desk.url("s02").rstrip("?") + "*"):
        page.click("#next")
        reason.fill("Clear")
    page.locator(".record [name=mark]").fill("2")
    keys(page, "\n")
    expect(status).to_contain_text("Saved: s01")
    assert 'value="Clear"' in desk.request(desk.url("s01", problem="stats.slides")).text

    # Keys that follow a click in a box are not taken for the next page's shortcuts.
    add_item(page, "+1", "Tidy", "up from 0")
    with held_up(page, desk.url("s02").rstrip("?") + "*"):
        page.click("#next")
        reason.click()
        expect(status).to_contain_text("stays")
        page.keyboard.press("End")
        keys(page, " on 1 slide")
    keys(page, "\n")
    expect(status).to_contain_text("Saved: s01")
    expect(reason).to_have_value("Clear on 1 slide")
    assert stored(desk, "slides", "s01", "s02") == ["2", "pending"]

    # A paste waits for the next page, in its place among the keys.
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")
    with held_up(page, desk.url("s02").rstrip("?") + "*"):
        keys(page, "<nm3>")
        page.keyboard.press("Control+v")
        keys(page, ".\n")
    expect(status).to_contain_text("Saved: s02")
    expect(reason).to_have_value("Clear on 1 slide.")

    # A move to another kind of page is given up too.
    box = reason.bounding_box()
    with held_up(page, "**/history"):
        with page.expect_request("**/history"):
            page.get_by_role("link", name="History").click(no_wait_after=True)
        page.mouse.click(box["x"] + box["width"] - 5, box["y"] + 5)
        keys(page, "..")
    keys(page, "\n")
    expect(status).to_contain_text("Saved: s02")
    assert 'value="Clear on 1 slide..."' in desk.request(desk.url("s02", problem="stats.slides")).text

    # Enter in a comment waits too. If the move is given up, the marker is told that keys were not used.
    with held_up(page, desk.url("s03").rstrip("?") + "*"):
        keys(page, "<nm1\n")
        reason.click()
        expect(status).to_contain_text("What you typed for the next was not used")
    with held_up(page, desk.url("s03").rstrip("?") + "*"):
        keys(page, "<ncOne\nTwo")
    expect(page.get_by_label("New comment")).to_have_value("One\nTwo")
    click(page, "Cancel")

    # A page that is about to be loaded again takes nothing, even while a save brings it up to date.
    with held_up(page, "**/save"):
        keys(page, "m1\n")
        back(page)
        expect(page.locator("body")).to_have_attribute("inert", "")
    arrive(page, "s02")
    assert stored(desk, "slides", "s02", "s03") == ["3", "1"]
    with held_up(page, "**/save"):
        keys(page, "m2\n")
        page.get_by_label("Hide names").click()
        expect(page.locator("body")).to_have_attribute("inert", "")
    expect(page.locator("body.ready:not([inert]) .heading h1")).to_contain_text("Student")

    # No box is offered before the script that saves it has come.
    with held_up(page, "**/desk.js"):
        page.goto(desk.url("s03", problem="stats.slides"), wait_until="commit")
        expect(page.locator("#total")).to_be_visible()
        expect(page.locator("input:visible, #next:visible")).to_have_count(0)
    expect(reason).to_be_visible()


def test_an_item_goes_to_those_who_were_ticked_when_it_was_given(desk, page):
    for name, mark in (("a", 1), ("b", 2)):
        desk.save("", "item", "stats.median", name, mark=mark, text=name)
    page.goto(desk.address + "groups")
    page.locator("#groups a").first.click()
    page.get_by_label("Include s03").uncheck()
    with held_up(page, "**/give"):
        for number in "12":
            page.get_by_label(f"Give item {number} to").click()
        page.get_by_label("Include s03").check()
        page.get_by_label("Include s02").uncheck()
    expect(page.get_by_label("s02 has item 2")).to_be_checked()
    assert stored(desk, "median", "s02", "s03") == ["3", "0"]


def test_what_is_not_saved_stays_in_view_until_it_is_kept_or_discarded(desk, page):
    status, alert, dialog = map(page.locator, ("#status", "#main [role=alert]", ".commenting"))
    in_all, criterion = page.get_by_label("Or in all"), page.get_by_label("shows both functions")
    comment = page.get_by_label("Comment", exact=True)
    page.goto(address := desk.url("s01", problem="stats.video", show="code"))

    # Esc does not hide a comment, however often it is pressed. Cancel discards it.
    keys(page, "cLost")
    for _ in range(3):
        keys(page, "<")
        expect(alert).to_contain_text("This comment is not saved")
        expect(dialog).to_be_visible()
    click(dialog, "Cancel")
    expect(dialog).to_be_hidden()
    keys(page, "cKept<<")
    click(dialog, "Add comment")
    expect(dialog).to_be_hidden()
    expect(comment).to_have_value("Kept")
    expect(status).to_contain_text("Saved: s01, comment")

    # Publish refuses while there is a draft, and unfolds it.
    page.get_by_text("Add or edit items").click()
    page.get_by_label("Comment of the new item").fill("Draft")
    page.get_by_text("Add or edit items").click()
    click(page, "Publish")
    expect(page.locator("#outcome")).to_contain_text("Not published")
    keys(page, "<")
    click(alert, "Discard")
    expect(page.get_by_label("Comment of the new item")).to_have_value("")

    # Another tab types a mark and edits the comment, while this one fills in criteria.
    other = page.context.new_page()
    other.goto(address)
    enter(other, "Or in all", "5")
    expect(mark_of(other, "video")).to_have_text("5 / 6")
    page.bring_to_front()
    keys(page, "m1>1\n")
    expect(alert).to_contain_text("s01, stats.video was changed elsewhere by Ann")
    click(alert, "Keep theirs")
    expect(in_all).to_have_value("5")
    expect(criterion).to_have_value("")
    keys(page, "<m7\n")
    expect(alert).to_contain_text("7 is outside 0 to 4")
    with until_refreshed(page):
        alert.get_by_role("button", name="Discard").press("Enter")
    expect(criterion).to_have_value("")
    expect(status).to_be_empty()
    assert stored(desk, "video", "s01") == ["5"]

    # The other tab deletes the comment that this one then edits. Each button does as it says.
    for choice, left in (("Replace it with mine", ["Mine"]), ("Keep theirs", [])):
        other.bring_to_front()
        click(other, "Delete the comment")
        expect(other.locator(".comment")).to_have_count(0)
        page.bring_to_front()
        comment.fill("Mine" if left else "Mine again")
        comment.press("Control+Enter")
        expect(alert).to_be_visible()
        with until_refreshed(page):
            click(alert, choice)
        expect(alert).to_have_count(0)
        expect(comment).to_have_count(len(left))
        assert re.findall('aria-label="Comment">(.*)</textarea>', desk.request(address).text) == left
        other.reload()
    other.close()

    # With the desk gone, Discard still puts back what was saved.
    desk.process.kill()
    desk.process.wait()
    enter(page, "Or in all", "2")
    expect(alert).to_contain_text("does not answer")
    first_refusal = alert.element_handle()
    click(alert, "Try again")
    first_refusal.wait_for_element_state("hidden")
    click(alert, "Discard")
    expect(in_all).to_have_value("5")
    keys(page, "<cLate")
    page.keyboard.press("Control+Enter")
    click(alert, "Discard")
    expect(dialog).to_be_hidden()
    keys(page, "u")
    expect(status).to_contain_text("does not answer")


def test_undo_takes_back_one_whole_action_and_no_more(desk, page):
    status = page.locator("#status")
    page.goto(desk.url("s02", problem="stats.median"))
    keys(page, "m3>Near\n")
    expect(mark_of(page, "median")).to_have_text("3 / 4")
    click(status, "Undo")
    expect(mark_of(page, "median")).to_have_text("0 / 4")
    expect(page.get_by_label("Reason for stats.median")).to_have_value("")

    # No item's sign decides where the items count from.
    page.click("#problem-stats\\.slides")
    page.locator("#items-stats\\.slides summary").click()
    page.get_by_label("Mark of the new item").fill("-1")
    enter(page, "Comment of the new item", "Typos")
    expect(page.locator("#new-item")).to_contain_text("first choose whether")
    page.get_by_label("down from 3").check()
    click(page, "Add")
    expect(mark_of(page, "slides")).to_have_text("2 / 3")
    keys(page, "n")
    arrive(page, "s03")
    add_item(page, "+1", "Clear")
    keys(page, "<1")
    expect(status).to_contain_text("Saved: s03, stats.slides")

    # The first item cannot be undone from under another student. Once it can, their mark stays.
    page.get_by_role("link", name="History").click()
    page.wait_for_url("**/history")
    actions = page.locator("#history tr[id]")
    making = page.locator("#history tr", has_text="an item of stats.slides: none → -1 (Typos)")
    click(making, "Undo")
    expect(making).to_contain_text("has since been given to 1 student")
    click(actions.first, "Undo")
    expect(status).to_have_text("Undone: s03, stats.slides")
    click(making, "Undo")
    expect(status).to_contain_text("Undone: s02")
    assert stored(desk, "slides", "s02", "s03") == ["pending", "3"]

    # Back shows what is saved now, and not what the browser remembers of the boxes.
    page.goto(desk.url("s01"))
    page.get_by_text("Extension, and the total").click()
    page.get_by_placeholder("days or date").fill("2")
    page.get_by_role("link", name="History").click()
    page.wait_for_url("**/history")
    click(actions.first, "Undo")
    expect(status).to_have_text("Undone: s01, extension")
    back(page)
    arrive(page, "s01")
    expect(page.get_by_placeholder("days or date")).to_have_value("")


def test_two_copies_merge_into_marks_that_were_seen_or_a_conflict(desk, page, browser, folder, open_desk):
    copy = open_desk(shutil.copytree(desk.out, folder / "copy"), "--marker", "Bo")
    conflict, status = page.locator(".conflict"), page.locator("#status")
    desk.save("", "item", "stats.spread", "a", mark=-1, text="Slow")
    grade("merge", copy.out, desk.out)

    def credit_the_group(tab, home, part):
        take_part(tab, home, part)
        tab.goto(home.address + "groups")
        tab.locator("#groups a").first.click()
        tab.wait_for_url("**/groups/*")
        tab.get_by_label("Comment for the group").fill("Rounds down")
        enter(tab, "Credit", "1")
        expect(tab.locator("#status")).to_contain_text("Saved")

    with browser_page(browser, copy.address) as theirs:
        credit_the_group(theirs, copy, "2")
        theirs.goto(copy.url("s02", problem="stats.slides"))
        add_item(theirs, "+1", "Clear", "up from 0")
        keys(theirs, "<km>>5<k1")
        expect(mark_of(theirs, "spread")).to_have_text("1 / 2")
    credit_the_group(page, desk, "1")
    page.goto(desk.url("s01", problem="stats.slides"))
    add_item(page, "-1", "Typos", "down from 3")
    page.goto(desk.url("s02", problem="stats.video"))
    keys(page, "m1>1<k")
    page.locator("#items-stats\\.spread summary").click()
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Delete the item, for everyone")
    expect(page.locator(".item")).to_have_count(0)

    assert "Conflicts (3)" in grade("merge", desk.out, copy.out).out
    assert stored(desk, "median", "s02", "s03") == ["1", "1"]  # Each marker credited their own share.
    assert stored(desk, "slides", "s01", "s02") == ["2", "1"]

    # Each conflict that the total waits for can be settled on the student's page.
    page.click("#problem-stats\\.video")
    expect(conflict).to_have_count(3)
    expect(page.locator("#total")).to_contain_text("pending")
    click(conflict.locator(".side", has_text="down from full marks"), "Keep this")
    expect(conflict).to_have_count(2)
    click(conflict, "Keep it as it was given")
    expect(conflict).to_have_count(1)
    keys(page, "m4\n")
    alert = page.locator(".record [role=alert]")
    expect(alert).to_contain_text("two markers disagree on s02, stats.video")
    expect(alert.get_by_role("button")).to_have_text(["Replace both with mine", "Discard"])
    click(alert, "Discard")
    click(conflict.locator(".side", has_text="Bo,"), "Keep this")
    expect(page.locator("#total")).to_have_text("8 / 15")

    # Undoing the choice brings back both marks, and undoing one of those leaves the other.
    click(status, "Undo")
    expect(conflict.locator(".side")).to_contain_text(["shows both functions 1", "Bo"])
    keys(page, "a")
    click(page.locator("#history tr", has_text="stats.video: none → 5"), "Undo")
    expect(page.locator("#total")).to_have_text("5 / 15")
    expect(conflict).to_have_count(0)


def test_unticked_students_latecomers_and_changed_work(desk, page, folder):
    page.goto(desk.address + "groups")
    page.locator("#groups a").first.click()
    page.wait_for_url("**/groups/*")
    page.get_by_label("Include s03").uncheck()
    page.locator("#members").get_by_role("link", name="s02").click()
    arrive(page, "s02")
    back(page)
    unticked = page.locator("[data-member]:not(:checked)")
    expect(unticked).to_have_attribute("aria-label", "Include s03")
    for label in ("Include Student", "Include s03"):
        page.get_by_label("Hide names").click()
        expect(unticked).to_have_attribute("aria-label", re.compile(label))
    page.get_by_label("Comment for the group").fill("Rounds down")
    enter(page, "Credit", "2")
    expect(page.locator("#status")).to_contain_text("Saved")
    assert stored(desk, "median", "s02", "s03") == ["2", "0"]

    # One who joins later falls to one share, and nobody else moves.
    def shares():
        for part in "12":
            take_part(page, desk, part)
            expect(page.locator("#share li")).to_contain_text(f"part {part} of 2")
            yield set(page.locator(IDS).all_inner_texts())

    before = list(shares())
    replace_in_download(folder, "s00/stats.py", MEDIAN)
    mark_sample(folder)
    gained = sorted(sorted(now ^ earlier) for now, earlier in zip(shares(), before, strict=True))
    assert gained == [[], ["s00"]] and "s00" in rows(desk.out)

    replace_in_download(folder, "s03/stats.py", MEDIAN)
    page.goto(desk.url("s03", problem="stats.median", show="appeal"))
    click(page, "Run on both")
    expect(page.locator(".trial")).to_contain_text("The answers agree")
    expect(page.locator(".shown .answer")).to_contain_text("The work has changed since it was marked")
