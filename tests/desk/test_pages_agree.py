"""A student's page, the class page, the desk and grades.csv say the same of one class."""

import io
import unicodedata

import pytest
from playwright.sync_api import expect

from desk_support import Desk
from support import (
    FLOORED_MEDIAN,
    MEDIAN,
    SHARED_SEED,
    Course,
    browser_page,
    edited,
    in_both_browsers,
    rows,
    write,
    write_zip,
)

pytestmark = [pytest.mark.slow, pytest.mark.java, in_both_browsers]
SPEC = """format: 1
title: Statistics
languages: [python, java]
problems:
  median:
    marks: 4
    signature: "median(numbers: list[int]) -> float"
    requires: "len(numbers) > 0"
    criteria:
      - {name: odd, marks: 2, requires: "len(numbers) % 2 == 1", examples: [{args: [[3, 1, 2]], returns: 2}]}
      - {name: even, marks: 2, requires: "len(numbers) % 2 == 0", examples: [{args: [[1, 2]], returns: 1.5}]}
  essay: {marks: 6, manual: true}
"""
TWICE_WRONG = edited(FLOORED_MEDIAN, "return ordered[middle]\n", "return ordered[len(ordered)]\n")
IN_JAVA = {
    "hal/src/main/Stats.java": """package main;
import util.Sorter;
public class Stats {
    public static double median(int[] numbers) {
        int[] ordered = Sorter.sorted(numbers);
        return (ordered[ordered.length / 2] + ordered[(ordered.length - 1) / 2]) / 2;
    }
}
""",
    "hal/src/util/Sorter.java": """package util;
public class Sorter {
    public static int[] sorted(int[] numbers) {
        return java.util.Arrays.stream(numbers).sorted().toArray();
    }
}
""",
}
AS_ON_A_MAC = unicodedata.normalize("NFD", "week 3/Übung/stats.py")
ROSTER = f"""id,name,group,submitted
ann,{"Wolfeschlegelsteinhausen" * 4} {"de la Cruz " * 6},,2026-03-04 10:00
bob,Bob Ash,,2026-03-04 10:00
cy,Cy Fern,,2026-03-05 10:00
di,Di Moss,,2026-03-09 10:00
ed,Ed Reed,,2026-03-06 10:00
flo,Flo Pine,Red,2026-03-04 10:00
gus,Gus Vane,Red,
hal,Hal Quill,,2026-03-04 10:00
ivy,Ivy Lund,,
jo,Jo Marsh,,
"""
# Each student has a total, a status, and the marks for the median and the essay.
EXPECTED = {
    "ann": ("10", "marked", "4", "6"),
    "bob": ("9", "marked", "4", "5"),  # An appeal gave back 2.
    "cy": ("5", "marked", "2", "4"),  # A day late costs 1.
    "di": ("0", "marked", "0", "2"),  # Five days late would cost 5, and there are only 2 to take.
    "ed": ("3", "marked", "0", "3"),  # An extension covers the two days.
    "flo": ("4", "marked", "2", "2"),
    "gus": ("4", "marked", "2", "2"),  # The essay was marked on the teammate's page.
    "hal": ("pending", "pending", "2", "pending"),
    "ivy": ("7", "marked", "", ""),
    "jo": ("", "no submission", "", ""),
}
FIGURES = {"Submitted": "8 of 10", "With a total": "8", "Mean": "5.2 / 10", "Median": "4.5 / 10"}
# Each common mistake has the words of its failure, and those who lose marks by it.
MISTAKES = {"returned the wrong value": ["cy", "di", "ed", "flo", "gus", "hal"], "IndexError": ["di", "ed"]}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agreeing")
    sources = {"bob": FLOORED_MEDIAN, "di": TWICE_WRONG, "ed": TWICE_WRONG, "flo": FLOORED_MEDIAN}
    files = {f"{student}/stats.py": source for student, source in sources.items()} | IN_JAVA
    files["ann/work.zip"] = write_zip(io.BytesIO(), {AS_ON_A_MAC: MEDIAN}).getvalue()
    files["cy.zip"] = write_zip(io.BytesIO(), {"lab/stats.py": FLOORED_MEDIAN}).getvalue()
    options = ["--out", folder / "out", "--roster", write(folder, {"roster.csv": ROSTER}) / "roster.csv"]
    options += ["--deadline", "2026-03-04 23:59 Europe/London", "--late-penalty", 10, "--seed", SHARED_SEED]
    result = Course(folder / "course").make(SPEC).run("class", write(folder / "in", files), *options)
    assert result.code == 0, result.err
    desk = Desk(folder / "out", "--marker", "Zoë")
    for student in ("ann", "bob", "cy", "di", "ed", "flo"):
        desk.save(student, "mark", "stats.essay", mark=EXPECTED[student][3])
    desk.save("bob", "mark", "stats.median", mark=4, text="Appeal upheld")
    desk.save("ed", "extension", until=2, text="Illness")
    desk.save("flo", "comment", "a", text="Well shared")
    desk.save("ivy", "mark", "", mark=7, text="On paper")
    assert "message" in desk.task("publish")
    yield desk
    assert "Traceback" not in desk.close()


def table(page, selector):
    """Return the first line of each cell, by row."""
    script = "rows => rows.map(row => [...row.children].map(cell => cell.innerText.trim().split('\\n')[0]))"
    return page.eval_on_selector_all(selector, script)


def test_the_published_pages_and_the_sheet(desk, browser):
    columns = ("status", "stats.median", "stats.essay")
    assert {student: (row["score"], *map(row.get, columns)) for student, row in rows(desk.out).items()} == (
        EXPECTED | {"hal": ("", *EXPECTED["hal"][1:])}
    )
    with browser_page(browser, desk.out.as_uri()) as page:
        page.goto((desk.out / "index.html").as_uri())
        listed = table(page, "#students tbody tr")
        assert {row[0]: (*row[2:4], *row[-2:]) for row in listed} == EXPECTED
        assert dict(table(page, ".figures div")) == FIGURES
        changes = dict(zip(EXPECTED, page.locator("td.steps").all_inner_texts(), strict=True))
        assert "2 → 4 (Appeal upheld)" in changes["bob"] and "6 → 5 (1 day late)" in changes["cy"]
        assert (
            "extended to 2026-03-06 23:59 GMT: Illness" in changes["ed"] and "Well shared" in changes["gus"]
        )

        # After the appeal, every figure counts bob among those who are right.
        assert table(page, "tr.problem")[0][:3] == ["stats.median", "2.0 / 4", "25%"]
        assert [row[:3] for row in table(page, "tr.criterion")] == [
            ["odd", "1.5 / 2", "75%"],
            ["even", "0.5 / 2", "25%"],
        ]
        assert table(page, "#losses tr")[1:] == [
            ["stats.median: even", "6 of 8"],
            ["stats.median: odd", "2 of 8"],
        ]

        expect(page.locator("details.group summary b")).to_have_text(
            ["6 × stats.median:", "2 × stats.median:"]
        )
        links = []
        for group, (words, students) in zip(
            page.locator("details.group").all(), MISTAKES.items(), strict=True
        ):
            assert words in group.text_content() and group.locator("a").all_text_contents() == students
            links += [
                (link, words) for link in group.locator("a").evaluate_all("all => all.map(a => a.href)")
            ]
        for link, words in links:
            page.goto(link)
            expect(page.locator(".remark:target")).to_contain_text(words)

        notes = {"di": "5 days late: 2 marks off", "ed": "Illness", "gus": "Well shared", "ivy": "On paper"}
        for student, (total, _, *marks) in EXPECTED.items():
            path = desk.out / f"students/{student}.html"
            assert path.exists() == bool(total)
            if total:
                page.goto(path.as_uri())
                assert (
                    page.inner_text("#total").split()[0] == total and notes.get(student, "") in page.content()
                )
            if all(marks):
                assert [row[1].split()[0] for row in table(page, ".problems tr")[1:]] == marks


def test_the_desk(desk, browser):
    with browser_page(browser, desk.address) as page:
        page.set_viewport_size({"width": 768, "height": 900})
        page.goto(desk.address)
        assert dict(table(page, ".figures div")).items() >= (FIGURES | {"Left to mark": "1"}).items()
        listed = table(page, "#students tbody tr")
        assert {row[0]: row[2] for row in listed} == {student: row[0] for student, row in EXPECTED.items()}
        # A long name leaves the marks in view.
        assert page.eval_on_selector(".scroll", "box => box.scrollWidth <= box.clientWidth")
        marked = [student for student, row in EXPECTED.items() if row[1] == "marked"]
        for tag, students in (("left", ["hal"]), ("absent", ["ivy", "jo"]), ("done", marked)):
            page.select_option("#filter", tag)
            expect(page.locator("#students tbody tr:visible td:first-child")).to_have_text(students)

        late = {
            "cy": ["6 less a late penalty of 1: 1 day late."],
            "di": ["2 less a late penalty of 2: 5 days late."],
        }
        for student, (total, _, *marks) in EXPECTED.items():
            page.goto(desk.url(student))
            assert page.inner_text("#total") == f"{total or 'none'} / 10"
            assert page.locator("#late").all_inner_texts() == late.get(student, [])
            if all(marks):
                assert [row[2].split()[0] for row in table(page, "a.problem")] == marks

        page.goto(desk.address + "groups")
        assert [row[0] for row in table(page, "#groups tr")[1:]] == ["6", "2"]
        groups = page.locator("#groups a").evaluate_all("all => all.map(a => a.href)")
        for address, (words, students), appealed in zip(groups, MISTAKES.items(), (["bob"], []), strict=True):
            page.goto(address)
            expect(page.locator("#work .remark")).to_contain_text(words)
            expect(page.locator("#members a")).to_have_text(appealed + students)
        page.goto(desk.url("di", problem="stats.median"))
        assert set(page.locator("#automatic a").evaluate_all("all => all.map(a => a.href)")) == set(groups)


def test_a_comment_under_all_files_is_shown_at_its_line(desk, browser):
    text = f"Seen in {browser.browser_type.name}"
    places = {
        "ann": ("stats.py", "sorted(numbers)"),  # This is in a folder of a zip.
        "cy": ("stats.py", "sorted(numbers)"),
        "hal": ("Sorter.java", "Arrays.stream"),  # This is in a folder beside the main file's.
    }
    with browser_page(browser, desk.address, desk.out.as_uri()) as page:
        for student, (file, code) in places.items():
            page.goto(desk.url(student, show="files"))
            page.locator("#files a[data-soft]", has_text=file).click()
            page.locator(".line", has_text=code).locator("[data-line]").click()
            page.keyboard.type(text)
            page.keyboard.press("Control+Enter")
            at_the_line = page.locator(f".line:has-text('{code}') ~ .comment", has_text=text)
            expect(at_the_line).to_be_visible()
            page.locator("#tabs a", has_text=file).first.click()  # This is the file as it was marked.
            expect(page.locator(".shown")).not_to_contain_text("Download")
            expect(at_the_line).to_be_visible()
        desk.task("publish")
        for student, (_, code) in places.items():
            page.goto((desk.out / f"students/{student}.html").as_uri())
            comment = page.locator(".comment", has_text=text)
            expect(comment.locator("xpath=preceding::span[@data-n][1]")).to_contain_text(code)
