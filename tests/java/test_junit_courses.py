"""A Maven project becomes a course, which is verified, exported and given to students."""

import re
import shutil
import zipfile

import pytest

from junit_support import JUPITER, link_jars, needs_junit
from support import edited, grade, mark, write

pytestmark = [pytest.mark.java, pytest.mark.slow, needs_junit]

ACCOUNT = """package bank;
import java.util.ArrayList;
/** An account holds whole pence. */
public class Account {
    private int pence;
    public void pay(Coin coin) { pence = plus(coin.value()); }
    public int balance() { return pence; }
    private int plus(int more) { return pence + more; }
}
"""
COIN = "package bank;\npublic record Coin(int value) { }\n"
GRADED = """package bank;
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
public @interface GradedTest {
    String name() default ""; double points() default 1; String visibility() default "visible";
}
"""
TESTS = f"""package bank;
{JUPITER}class AccountTest {{
    Account account = new Account();
    @Test @GradedTest(name = "starts empty", points = 1.5)
    void empty() {{ assertEquals(0, account.balance()); }}
    @Test @GradedTest(points = 3)
    void pays() {{ account.pay(new Coin(2)); assertEquals(2, account.balance()); }}
    @Test @GradedTest(visibility = "hidden") void addsUp() {{
        account.pay(new Coin(4700)); account.pay(new Coin(11));
        assertEquals(4711, account.balance());
    }}
}}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maven")
    files = {"src/main/java/bank/Account.java": ACCOUNT, "src/main/java/bank/Coin.java": COIN, "pom.xml": ""}
    files |= {"src/test/java/bank/AccountTest.java": TESTS, "src/test/java/bank/GradedTest.java": GRADED}
    files["target/generated/bank/Coin.java"] = "package bank; class Coin { }"
    link_jars(folder / "jars")
    with zipfile.ZipFile(folder / "jars/old-build.jar", "w") as jar:  # It was built before Coin was written.
        jar.writestr("bank/Account.class", "")
    made = grade(
        "init", folder / "course", "--from", write(folder / "bank", files), "--from", folder / "jars"
    )
    assert made.code == 0, made.err
    with (folder / "course/specs/account.yaml").open("a") as spec:
        spec.write("public: [bank/AccountTest.java, bank/GradedTest.java]\n")
    return folder / "course"


def forgetful(folder):
    return write(
        folder / "work", {"Account.java": edited(ACCOUNT, "pence + more", "more"), "Coin.java": COIN}
    )


def test_the_draft_verifies_and_its_template_gives_nothing_away(root):
    verified = grade("verify", cwd=root)
    assert verified.code == 0 and "mutant" in verified.out, verified.out
    assert not (root / "specs/lib/old-build.jar").exists()
    template = (root / "student_template/bank/Account.java").read_text()
    assert "public void pay(Coin coin) {" in template and "whole pence" in template
    assert "plus" not in template and "ArrayList" not in template
    result = mark(root / "student_template", "--course", root)
    assert result.score == 0 and result.kinds("account") == {"unwritten"}


def test_graded_tests_give_weights_and_visibility(root, tmp_path):
    result = mark(forgetful(tmp_path), "--course", root)
    criteria = [(part["name"], part["score"], part["max"]) for part in result.problems["account"]["criteria"]]
    assert criteria == [("starts empty", 1.5, 1.5), ("pays", 3, 3), ("addsUp", 0, 1)]
    shown = grade(tmp_path / "work", "--course", root).out
    assert "hidden / 5.5" in shown and "4711" not in shown and "addsUp" not in shown


def test_a_kit_runs_the_public_tests_and_holds_no_other(root, tmp_path):
    kit = tmp_path / "kit"
    assert grade("export", "student", "--out", kit, cwd=root).code == 0
    texts = b"".join(path.read_bytes() for path in kit.rglob("*.*") if path.suffix != ".jar")
    assert b"void pays" in texts and b"4711" not in texts and b"addsUp" not in texts
    work = write(tmp_path / "work", {"Account.java": edited(ACCOUNT, "pence + more", "1"), "Coin.java": COIN})
    result = mark(work, "--course", kit)
    assert [part["status"] for part in result.problems["account"]["criteria"]] == [
        "passed",
        "failed",
        "unchecked",
    ]


def test_with_no_template_students_get_each_tested_class(root, tmp_path):
    course, kit = shutil.copytree(root, tmp_path / "course"), tmp_path / "kit"
    spec = course / "specs/account.yaml"
    spec.write_text(re.sub(r"  template:\n(    .*\n|\n)+", "", spec.read_text()))
    assert grade("export", "student", "--out", kit, cwd=course).code == 0
    assert grade("start", tmp_path / "work", "--spec", "account", cwd=kit).code == 0
    for folder in (kit / "submission", tmp_path / "work"):
        assert "Hand in `bank/Account.java` and `bank/Coin.java`." in (folder / "account.md").read_text()
        assert "public record Coin() {\n    // Not" in (folder / "bank/Coin.java").read_text()
    assert mark(tmp_path / "work", "--course", course).score == 0


def test_a_gradescope_export_holds_all_that_the_tests_need(root, tmp_path):
    assert grade("export", "gradescope", "--out", tmp_path / "export.zip", cwd=root).code == 0
    with zipfile.ZipFile(tmp_path / "export.zip") as export:
        export.extractall(tmp_path)
    results = grade(forgetful(tmp_path), "--course", tmp_path / "course", "--format", "gradescope").json
    assert [test["score"] for test in results["tests"] if test.get("visibility") == "hidden"] == [0]
    assert results["score"] == 4.5
