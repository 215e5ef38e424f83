"""The class page and a student's page, in a real browser."""

import shutil
from urllib.parse import urlsplit

import pytest

from support import LIFE, NO_WRAP, SHARED_SEED, grade, life_with, write

pytestmark = pytest.mark.slow
SCRIPT = "</pre><script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    sources = {
        "ann": LIFE,
        "bob": NO_WRAP,
        "cy": NO_WRAP + "# mine\n",
        "<i>di": life_with(f"raise ValueError({SCRIPT!r})"),
        "ed": "",
    }
    write(folder / "in", {f"{name}/life.py": source for name, source in sources.items()})
    assert (
        grade("class", folder / "in", "--out", folder / "out", "--seed", SHARED_SEED, "--spec", "life").code
        == 0
    )
    return folder / "out"


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page, trouble = browser.new_page(offline=True), []
        page.on("pageerror", lambda event: trouble.append(event))
        page.on(
            "request",
            lambda request: urlsplit(request.url).path.endswith(".html") or trouble.append(request.url),
        )
        yield page
        assert trouble == [] and page.title() != "run"
        browser.close()


def test_class_page_sorts_searches_and_groups(out, page):
    page.goto((out / "index.html").as_uri())
    students = page.locator("#students tbody tr:visible td:first-child")
    page.get_by_role("button", name="Total").click()
    assert students.all_inner_texts()[::4] == ["ed", "ann"]
    page.get_by_role("button", name="Total").click()
    assert students.all_inner_texts()[::4] == ["ann", "ed"]
    page.fill("#search", "<I>")
    assert students.all_inner_texts() == ["<i>di"]
    assert "2 × life.return_alive: The board wraps" in page.locator("details.group").first.inner_text()
    assert "a total of 0" in page.inner_text("#concerns")
    students.first.locator("a").click()
    page.wait_for_url("**/students/*")
    assert SCRIPT[:30] in page.inner_text("body") and page.inner_text("#total") == "28 / 30"


def test_students_page_has_feedback_at_its_line_and_nobody_else(out, page):
    page.goto((out / "students/bob.html").as_uri())
    assert page.inner_text(".flagged") == "    return count"
    assert "The board wraps" in page.inner_text("pre.code:has(.flagged) + .remark")
    assert "# mine" not in page.content() and "students/" not in page.content()


@pytest.mark.parametrize("name", ["index.html", "students/bob.html"])
def test_pages_fit_a_phone(out, page, name):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((out / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
