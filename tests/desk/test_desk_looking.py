"""The class and a student's work at the desk, in a real browser."""

import pytest
from playwright.sync_api import expect

from desk_support import HOSTILE, SAMPLE, SCRIPT

pytestmark = pytest.mark.slow
IDS = "#students tbody tr:visible td:first-child"


def test_the_list_keeps_its_view_and_sets_the_order_of_students(desk, page):
    desk.save("s05", "mark", "", mark=9, text="Agreed")
    page.goto(desk.address)
    expect(page.locator("#students tr", has_text="s07")).to_contain_text("no submission")
    page.fill("#search", "ash zoe ")
    expect(page.locator(IDS)).to_have_text(["s01"])
    page.fill("#search", "s0")
    page.select_option("#filter", "left:stats.video")
    for _ in range(2):
        page.get_by_role("button", name="Student").click()
    shown = page.locator(IDS).all_inner_texts()
    assert shown[0] == "s06" and shown[-1] == "s01" and "s05" not in shown
    page.get_by_role("link", name="s03").click()
    page.get_by_role("link", name="Next →").click()
    expect(page.locator("h1")).to_contain_text("s02")
    for step in (lambda: page.get_by_role("link", name="Class").click(), page.reload):
        step()
        expect(page.locator(IDS)).to_have_text(shown)
    page.get_by_role("link", name="s03").click()
    page.wait_for_url("**/students/*")
    page.go_back()
    expect(page.locator(IDS)).to_have_text(shown)


def test_names_can_be_hidden(desk, page):
    page.goto(desk.url("s02", problem="stats.median"))
    expect(page.locator(".source")).to_contain_text("# By Mara Quill")
    page.get_by_label("Hide names").click()
    expect(page.locator(".source")).to_contain_text("# By … …")
    for address in (page.url, desk.address, desk.address + "groups"):
        page.goto(address)
        assert not any(word in page.content() for word in ("Quill", "s02"))


def test_code_is_highlighted_with_feedback_at_its_line(desk, page):
    page.goto(desk.url("s02", problem="stats.median"))
    expect(page.locator(".flagged")).to_contain_text("ordered[half]) // 2")
    expect(page.locator(".flagged + .remark")).to_contain_text("expected  0.5")
    colours = page.eval_on_selector_all(".line span", "all => all.map(each => getComputedStyle(each).color)")
    assert len(set(colours)) > 2


@pytest.mark.java
def test_java_and_a_pdf(desk, page):
    page.goto(desk.url("s04", problem="stats.median"))
    expect(page.locator(".line .kd").first).to_have_text("public")
    expect(page.locator(".source .remark")).to_contain_text("median returned the wrong value")
    with page.expect_response("**/files/*") as loaded:
        page.click("#problem-stats\\.slides")
    assert loaded.value.header_value("Content-Type") == "application/pdf" and page.is_visible("iframe")


def test_a_video_inside_two_zips_plays_and_is_sought_and_outlasts_a_save(desk, page):
    page.goto(desk.url("s01", problem="stats.video"))
    video = page.locator("video")
    video.evaluate("""async video => {
        video.muted = true; await video.play(); video.pause(); video.currentTime = 15;
        await new Promise(done => video.onseeked = done);
    }""")
    page.get_by_label("shows both functions").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Saved")
    assert video.evaluate("video => [video.currentTime, video.videoWidth]") == [15, 480]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == (SAMPLE / "handed_in/s01/demo.webm").read_bytes()


def test_slides_and_notebooks_show_their_text_and_pictures(desk, page):
    for student, query, text in (
        ("s01", {"problem": "stats.slides"}, "It leaves the median where it was."),
        ("s02", {"problem": "stats.slides"}, "It leaves the median where it was."),
        ("s05", {"show": "notebook"}, "The median ignores how far out"),
    ):
        page.goto(desk.url(student, **query))
        expect(page.locator(".shown")).to_contain_text(text)
        assert (
            page.locator(".shown img").evaluate("async image => (await image.decode(), image.naturalWidth)")
            > 200
        )


def test_nothing_of_a_students_runs(desk, page):
    desk.save(HOSTILE, "comment", "a", text=f"</textarea>{SCRIPT}")
    page.goto(desk.url(HOSTILE, show="files"))
    shown = page.eval_on_selector_all("#files a[data-soft]", "all => all.map(each => each.href)")
    own = page.eval_on_selector_all("#files a:not([data-soft])", "all => all.map(each => each.href)")
    assert len(shown) == len(own) == 7
    others = [desk.url(HOSTILE, show="appeal"), *(desk.address + each for each in ("", "groups", "history"))]
    for address in shown + others:
        assert page.goto(address).ok and page.title() != "1"
        assert page.locator("[onerror], [onload], script:not([src]), a[href^=javascript]").count() == 0
    for address in own:
        response = desk.request(address.removesuffix("?download"))
        assert "sandbox" in response.headers["Content-Security-Policy"]
        assert "html" not in response.headers["Content-Type"]
        assert response.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(("width", "scheme"), [(768, "dark"), (1024, "light")])
def test_pages_fit_a_tablet(desk, page, width, scheme):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(color_scheme=scheme)
    for address in (desk.address, desk.url("s02", show="appeal"), desk.url("s02", problem="stats.median")):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#rubric").bounding_box()["x"] > page.locator(".source").bounding_box()["width"]
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
