"""A course's jars are on the class path of the reference and of the students."""

import os
import subprocess

import pytest

from grader.course.course import Course
from grader.errors import InputError
from grader.languages.java.jdk import find_jdk
from support import edited, grade, mark, write, write_zip

KEYS = """
    import java.util.Scanner;
    public class Keys {
        private static final Scanner scanner = new Scanner(System.in);
        private static int taken;
        private static final java.util.Random random = new java.util.Random(System.nanoTime());
        public static int draw() { return random.nextInt(); }
        public static boolean isEmpty() { return !scanner.hasNext(); }
        public static int readInt() { taken++; return Integer.parseInt(scanner.next().split(",")[0]); }
        public static int countTaken() { return taken; }
    }
"""
SCREEN = """
    package shop.io;
    public class Screen {
        private static final java.io.PrintWriter out = new java.io.PrintWriter(System.out, true);
        public static void show(Object text) { out.println(text); }
        public static void quit() throws Exception { Thread.sleep(1500); System.exit(0); }
    }
"""
SUM = """
    import shop.io.Screen;
    public class Sum {
        public static int total() {
            int total = 0;
            while (!Keys.isEmpty()) { total += Keys.readInt(); }
            return total;
        }
        public static void main(String[] args) throws Exception {
            Screen.show(total() + " from " + Keys.countTaken());
            Screen.quit();
            Screen.show("never");
        }
    }
"""
SPEC = """format: 1
languages: [java]
problems:
  whole:
    marks: 2
    program: true
    generator: cases.numbers
    cases: 6
    examples: [{input: ["3", "4"], prints: "7 from 2"}]
  total: {marks: 1, signature: "total() -> int", generator: cases.numbers, cases: 6}
java:
  libraries: [lib]
  forbid: {total: [.split]}
"""
CASES = """
    from grader import Case
    def numbers(rng):
        return Case(input=[str(rng.randrange(99)) for _ in range(rng.randint(1, 4))])
"""


def manifest(*links):
    line = f"Class-Path: {' '.join(map(str, links))}"
    return {"META-INF/MANIFEST.MF": f"Manifest-Version: 1.0\r\n{line[:20]}\r\n {line[20:]}\r\n"}


@pytest.fixture(scope="module")
def jars(tmp_path_factory):
    """Like Debian's, one jar names the other in its manifest, and both lie outside the course."""
    top = write(tmp_path_factory.mktemp("jars"), {"Keys.java": KEYS, "Screen.java": SCREEN})
    subprocess.run([find_jdk().tool("javac"), "-d", ".", "Keys.java", "Screen.java"], cwd=top, check=True)
    write_zip(top / "screen.jar", {"shop/io/Screen.class": (top / "shop/io/Screen.class").read_bytes()})
    write_zip(top / "keys.jar", {"Keys.class": (top / "Keys.class").read_bytes()} | manifest("screen.jar"))
    return top


@pytest.fixture
def root(tmp_path, jars):
    root = write(
        tmp_path / "course", {"specs/sum.yaml": SPEC, "specs/cases.py": CASES, "reference/Sum.java": SUM}
    )
    (root / "specs/lib").mkdir()
    (root / "specs/lib/keys.jar").symlink_to(jars / "keys.jar")
    return root


@pytest.mark.java
@pytest.mark.slow
def test_a_library_sees_each_case_and_a_copy_of_it_costs_nothing(root, tmp_path):
    right = write(tmp_path / "right", {"Sum.java": SUM, "Keys.java": KEYS})
    assert mark(right, "--course", root).score == 3
    drawing = write(tmp_path / "drawing", {"Sum.java": edited(SUM, "total = 0", "total = Keys.draw()")})
    first, second = (mark(drawing, "--course", root, "--problem", "total") for _ in range(2))
    assert first.score == 0 and first.feedback("total") == second.feedback("total")
    own = "class Keys { static boolean isEmpty() { return true; } static int readInt() { return 0; } "
    own += "static int countTaken() { return 0; } }"
    assert mark(write(tmp_path / "own", {"Sum.java": SUM, "Keys.java": own}), "--course", root).score == 0


@pytest.mark.java
@pytest.mark.slow
def test_a_missing_helper_costs_once_if_its_type_is_a_jars_with_a_name_from_the_jdk(tmp_path):
    queue = "package shop; public class Queue<T> extends java.util.ArrayList<T> {}"
    helper = "static Queue<Integer> twice(int n) { var q = new Queue<Integer>(); q.add(2 * n); return q; }"
    caller = "static int next(int n) { Queue<Integer> all = twice(n); return all.get(0) + 1; }"
    spec = """format: 1
languages: [java]
problems:
  twice: {marks: 1, signature: "twice(n: int) -> list[int]", cases: 4}
  next: {marks: 1, signature: "next(n: int) -> int", uses: [twice], cases: 4}
java:
  libraries: [lib]
  declare: {twice: Queue<Integer> twice(int n)}
"""
    write(tmp_path, {"Queue.java": queue})
    subprocess.run([find_jdk().tool("javac"), "-d", ".", "Queue.java"], cwd=tmp_path, check=True)
    reference = f"import shop.Queue; public class Sum {{ {helper} {caller} }}"
    root = write(tmp_path / "course", {"specs/sum.yaml": spec, "reference/Sum.java": reference})
    (root / "specs/lib").mkdir()
    write_zip(root / "specs/lib/shop.jar", {"shop/Queue.class": (tmp_path / "shop/Queue.class").read_bytes()})
    for imported in ("shop.Queue", "shop.*"):
        work = write(tmp_path / "work", {"Sum.java": f"import {imported}; public class Sum {{ {caller} }}"})
        assert mark(work, "--course", root).lost == ["twice"]


@pytest.mark.java
@pytest.mark.slow
def test_a_kit_carries_the_jars_and_another_user_can_read_them(root, tmp_path):
    assert grade("export", "student", "--out", tmp_path / "kit", "--course", root).code == 0
    assert sorted(os.listdir(tmp_path / "kit/specs/lib")) == ["keys.jar", "screen.jar"]
    work = write(tmp_path / "work", {"Sum.java": SUM})
    for without in ("landlock", "landlock,seccomp"):
        assert mark(work, "--course", tmp_path / "kit", env={"MARKSHEET_WITHOUT": without}).score == 3


@pytest.mark.java
@pytest.mark.slow
def test_init_takes_the_jars_that_a_solution_uses(tmp_path, jars):
    project = write(
        tmp_path / "project", {"src/Sum.java": SUM, "lib/keys.jar": (jars / "keys.jar").read_bytes()}
    )
    (project / "lib/screen.jar").symlink_to(jars / "screen.jar")
    write_zip(project / "src/solution.jar", {"Sum.class": "", "Keys.class": ""})
    write_zip(project / "lib/unused.jar", {"Other.class": ""})
    assert grade("init", tmp_path / "made", "--from", project / "src/Sum.java").code == 0
    assert list(Course(tmp_path / "made").libraries("sum")) == ["lib/keys.jar", "lib/screen.jar"]


def small_course(folder, keys):
    spec = f'format: 1\nlanguages: [java]\n{keys}\nproblems: {{f: {{marks: 1, signature: "f() -> int"}}}}'
    (folder / "specs/lib").mkdir(parents=True, exist_ok=True)
    return Course(write(folder, {"specs/one.yaml": spec, "reference/One.java": ""}))


def test_linked_jars_are_part_of_the_course(tmp_path):
    far = write_zip(tmp_path / "far away.jar", {"a": "1"})
    near = write_zip(tmp_path / "near.jar", manifest(far.as_uri(), "absent.jar", "near.jar"))
    root = small_course(tmp_path / "course", "files: [given.jar]\njava: {libraries: [./lib/]}").root
    (root / "specs/lib/near.jar").symlink_to(near)
    write_zip(root / "specs/given.jar", {"b": "2"})
    write_zip(root / "specs/unnamed.jar", {"c": "3"})
    course = Course(root)
    assert list(course.libraries("one")) == ["lib/far away.jar", "lib/near.jar", "given.jar"]
    write_zip(far, {"a": "changed"})
    assert Course(root).hash_for(["one"]) != course.hash_for(["one"])
    far.unlink()
    elsewhere = Course(write(tmp_path / "worker", course.files))
    assert (elsewhere.hash, elsewhere.libraries("one")) == (course.hash, course.libraries("one"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lib", "there is no jar, or folder of jars, named lib"),
        ("../lib", "write a path inside the specs folder"),
        ("/usr/share/java", "write a path inside the specs folder"),
        ("gone.jar", "gone.jar is a link to nowhere.jar, which is not there"),
    ],
)
def test_a_library_that_is_not_there_is_refused(tmp_path, name, message):
    course = small_course(tmp_path, f"java: {{libraries: [{name}]}}")
    (tmp_path / "specs/gone.jar").symlink_to("nowhere.jar")
    with pytest.raises(InputError, match=message):
        course.spec("one")


def test_a_damaged_jar_is_named(tmp_path):
    course = small_course(write(tmp_path, {"specs/lib/a.jar": "not a zip"}), "java: {libraries: [lib]}")
    with pytest.raises(InputError, match=r"a\.jar is not a jar"):
        course.spec("one")
