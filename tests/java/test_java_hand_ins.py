"""Java work as people hand it in, alone and beside Python."""

import shutil

import pytest

import support
from java_support import BOTH, LIFE, MAIN, NODE_LIST, TREE, life_beginning_with, mark_java, mark_life, stats
from support import EXAMPLES, MEDIAN, NO_WRAP, ROOT, SHARED_SEED, edited, grade, mark, scores, write

pytestmark = [pytest.mark.java, pytest.mark.slow]
GLIDER = "state[0][1] = state[1][2] = state[2][0] = state[2][1] = state[2][2] = 1;"
WRONG = edited(LIFE, 'str.contains("1")', 'str.contains("11")')
UNBOUND = "class Game { public static void main(String[] a) { int x = 1; x++; x++; System.out.println(x); } }"


def test_backup_copies_and_stale_files_are_passed_over(tmp_path):
    files = {
        "src/main/java/cw/GameOfLife.java": ("package cw;\n" + LIFE).encode("utf-16"),
        "src/main/java/cw/GameOfLife - Copy.java": "package cw;\n" + WRONG,
        "src/main/java/module-info.java": "module cw { }",
        "src/test/java/cw/Tests.java": "package cw; import org.junit.Test; class Tests { GameOfLife it; }",
        "old/GameOfLife.java": WRONG,
        "target/classes/cw/GameOfLife.class": b"\xca\xfe\xba\xbe",
    }
    result = mark(write(tmp_path, files), "--spec", "life")
    assert result.score == 30 and "Copy.java is another version of" in result.notes


def test_equal_rivals_need_a_person(tmp_path):
    result = mark(write(tmp_path, {"a/GameOfLife.java": LIFE, "b/GameOfLife.java": WRONG}), "--spec", "life")
    assert result.json["pending"] == 30 and "several different files" in result.notes


def test_three_sections_in_one_folder(tmp_path):
    shutil.copytree(EXAMPLES / "java/moba", tmp_path / "cw")
    assert mark(write(tmp_path / "cw", {"GameOfLife.java": LIFE, "NodeListTree.java": TREE})).score == 100


def test_classes_nested_in_an_unrelated_one_with_a_local_root(tmp_path):
    nested = (NODE_LIST + TREE).replace("public class", "static class")
    assert (
        mark(
            write(tmp_path, {"Practice.java": f"public class Practice {{\n{nested}}}"}), "--spec", "tree"
        ).score
        == 30
    )


def test_a_function_that_damages_the_tree_does_not_cost_root(tmp_path):
    source = edited(TREE, "        return times +", "        root.val = null;\n        return 1 + times +")
    assert mark(write(tmp_path, {"NodeListTree.java": source}), "--spec", "tree").lost == ["return_ans"]


@pytest.mark.parametrize("lines", ["n = 103;", f"int n = 103; state = new int[5][5];\n{GLIDER}"])
def test_main_may_give_the_variables_their_starting_values(tmp_path, lines):
    result = mark_life(tmp_path, life_beginning_with(lines))
    assert result.score == 30 and "main sets the handout's variables itself" in result.notes


def test_main_that_alters_a_variable_is_not_forgiven(tmp_path):
    assert mark_life(tmp_path, life_beginning_with("n = n - 1;"), "--feedback", "marks").lost == ["main"]


def test_final_variables_and_fields_worked_out_from_them(tmp_path):
    source = edited(
        LIFE, "public static int n = 103;", "static final int n = 103;\n static final int STEPS = n;"
    )
    assert mark_life(tmp_path, edited(source, "step < n", "step < STEPS")).score == 30


def test_a_final_variable_cannot_be_assigned(tmp_path):
    source = edited(life_beginning_with("n += 0;"), "static int n", "static final int n")
    result = mark_life(tmp_path, source)
    assert result.lost == ["main"] and "final variable n" in result.feedback("main")


@pytest.mark.parametrize(("block", "is_right"), [("static { n = 103; }", True), ("", False)])
def test_a_final_variable_with_no_value_needs_a_static_block(tmp_path, block, is_right):
    result = mark_life(tmp_path, edited(LIFE, "static int n = 103;", f"static final int n; {block}"))
    assert (result.score == 30) == is_right


def test_the_right_one_of_several_mains_counts(tmp_path):
    helpers, _, body = LIFE.partition("    public static void main")
    trial = helpers + "public static void main(String[] a) { goNextState(); printState(getStateStr()); } }"
    real = "package cw; import static cw.GameOfLife.*; class Main { public static void main" + body
    files = {"GameOfLife.java": "package cw;" + trial, "Main.java": real}
    assert mark(write(tmp_path, files), "--spec", "life").score == 30


def test_unbound_java_needs_a_person(tmp_path):
    result = mark(write(tmp_path, {"Game.java": UNBOUND}), "--spec", "life")
    assert {each["status"] for each in result.problems.values()} == {"manual"}
    assert "Looked for: GameOfLife.java, with returnAlive" in result.notes


def test_another_sections_java_is_no_attempt(tmp_path):
    result = mark(write(tmp_path, {"NodeListTree.java": TREE, "NodeList.java": NODE_LIST}), "--spec", "life")
    assert (result.score, result.json["pending"]) == (0, 0)


def test_a_language_that_is_not_taken_needs_a_person(course):
    result = mark_java(course.make(), "static double median(int[] numbers) { return 0; }")
    assert result.json["pending"] == 4 and "is Java, and this exercise accepts only Python" in result.notes


def test_the_better_language_counts(tmp_path):
    result = mark(write(tmp_path, {"life.py": NO_WRAP, "GameOfLife.java": LIFE}), "--spec", "life")
    assert result.score == 30 and "life.py was marked too, and got 28 / 30" in result.notes


def test_python_needs_no_jdk_even_beside_the_java_template(tmp_path):
    no_jdk = {"env": {"JAVA_HOME": "", "PATH": str(tmp_path)}}
    grade("start", tmp_path / "work", "--spec", "life", **no_jdk)
    assert (tmp_path / "work/java/GameOfLife.java").exists()
    assert mark(write(tmp_path / "work", {"life.py": NO_WRAP}), "--spec", "life", **no_jdk).score == 28
    result = mark(EXAMPLES / "java/life", "--spec", "life", **no_jdk)
    assert (result.code, result.score) == (3, None) and "Install a JDK" in result.feedback("main")


def test_a_template_does_not_hide_the_real_work(tmp_path):
    template = (ROOT / "student_template/java/GameOfLife.java").read_text()
    files = {"GameOfLife.java": template, "src/Life.java": LIFE.replace("GameOfLife", "Life")}
    assert mark(write(tmp_path, files), "--spec", "life").score == 30


def test_a_class_that_mixes_the_languages(course, tmp_path):
    course.make(support.MEDIAN_SPEC + BOTH)
    java = """static double median(int[] numbers) {
        int[] sorted = numbers.clone();
        Arrays.sort(sorted);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2.0;
    }"""
    files = {"ann/stats.py": MEDIAN, "bo/src/Stats.java": stats(java), "dee/Game.java": UNBOUND}
    write(tmp_path / "in", files | {"cy/Stats.java": stats(java.replace("2.0", "2"))})
    course.run("class", tmp_path / "in", "--out", tmp_path / "out", "--seed", SHARED_SEED)
    assert scores(tmp_path / "out") == {"ann": "4", "bo": "4", "cy": "0", "dee": ""}
    assert "divides two whole numbers" in (tmp_path / "out/students/cy.html").read_text()
    assert "could not be matched to the handout" in (tmp_path / "out/index.html").read_text()


def test_similarity_compares_java_with_java(tmp_path):
    pytest.importorskip("copydetect")
    files = {
        "a/GameOfLife.java": LIFE,
        "b/GameOfLife.java": LIFE.replace("alive", "total"),
        "c/life.py": support.LIFE,
    }
    grade(
        "class",
        write(tmp_path / "in", files),
        "--out",
        tmp_path / "out",
        "--seed",
        SHARED_SEED,
        "--spec",
        "life",
        "--similarity",
    )
    assert "int total = 0" in (tmp_path / "out/index.html").read_text()


@pytest.mark.parametrize("lines", ["n = 5;", "state = new int[5][5];"])
def test_main_with_other_starting_values_than_the_handouts_is_wrong(tmp_path, lines):
    assert mark_life(tmp_path, life_beginning_with(lines)).lost == ["main"]


def test_main_may_leave_the_starting_values_to_a_method(tmp_path):
    source = edited(LIFE, MAIN, f"    static void init() {{ n = 103; }}\n{MAIN}init();")
    assert mark_life(tmp_path, source).lost == []


def test_main_may_run_on_an_object_of_its_own(tmp_path):
    own = "    public static void main(String[] args) { new GameOfLife().run(); }\n    void run() {\n"
    source = edited(edited(LIFE, MAIN, "MAIN").replace("static ", ""), "MAIN", own)
    assert mark_life(tmp_path, source).lost == []


def test_another_weeks_class_does_not_hide_the_jdks(tmp_path):
    files = {"cw3/GameOfLife.java": life_beginning_with("Math.abs(1);"), "week2/Math.java": "class Math { }"}
    assert mark(write(tmp_path, files), "--spec", "life").lost == []


def test_a_template_that_an_ide_has_taken_in_does_not_hide_the_work(tmp_path):
    template = "package cw3;\n" + (ROOT / "student_template/java/GameOfLife.java").read_text()
    files = {"GameOfLife.java": template, "Task1.java": LIFE.replace("GameOfLife", "Task1")}
    assert mark(write(tmp_path, files), "--spec", "life").lost == []


@pytest.mark.parametrize(("drivers", "status"), [(4, "passed"), (10, "manual")])
def test_every_main_is_tried_or_a_person_chooses(course, drivers, status):
    course.problem("program: true", "print(7)", "languages: [python, java]")
    mains = (
        f"class C{n} {{ static void main(String[] a) {{ System.out.println({7 + drivers - n}); }} }}"
        for n in range(drivers + 1)
    )
    work = write(course.work, {"Stats.java": f"class Stats {{ static {' static '.join(mains)} }}"})
    assert mark(work, "--course", course.root).problems["f"]["status"] == status


@pytest.mark.parametrize(("doubled", "status"), [("3 * x", "manual"), ("2 * x", "failed")])
def test_a_mistake_in_another_sections_method_does_not_cost_twice(course, doubled, status):
    both = "languages: [python, java]"
    keys = 'signature: "f(x: int) -> int"\ncases: 5\nuses: [tools.double_it]'
    course.problem(keys, "import tools\ndef f(x): return tools.double_it(x) + 1", both)
    problem = 'double_it: {marks: 1, signature: "double_it(x: int) -> int", cases: 5}'
    tools = {
        "specs/tools.yaml": f"format: 1\n{both}\nproblems: {{{problem}}}",
        "reference/tools.py": "def double_it(x): return 2 * x",
    }
    files = {
        "Stats.java": "class Stats { static int f(int x) { return Tools.doubleIt(x) + 2; } }",
        "Tools.java": f"class Tools {{ static int doubleIt(int x) {{ return {doubled}; }} }}",
    }
    result = mark(write(course.work, files), "--course", write(course.root, tools), "--spec", "stats")
    assert result.problems["f"]["status"] == status
