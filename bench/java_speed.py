"""Java's speed beside javac and JUnit 5's console launcher, on the same cases and with the same JVM flags."""

import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import harnesses
from measure import GRADE, ROOT, cost_of, run, table, times_of

from grader.languages.java.jdk import find_jdk
from grader.languages.java.runtime import JVM_FLAGS

CLASS_SIZE = int(sys.argv[1]) if sys.argv[1:] else 100
JUNIT = Path(os.environ.get("JUNIT_JARS", "/usr/share/java"))  # Debian's package junit5 puts them there.
_JARS: tuple[str, ...] = (
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-platform-console",
    "junit-platform-commons",
)
_JARS += ("junit-platform-engine", "junit-platform-launcher", "junit-platform-reporting", "opentest4j")
_JARS += ("apiguardian-api", "picocli", "opentest4j-reporting-events", "opentest4j-reporting-schema")
_TESTS = """
import static org.junit.jupiter.api.Assertions.*;
import java.io.*;
import org.junit.jupiter.api.Test;

class LifeTest {
    static String printed(Runnable call) {
        PrintStream screen = System.out;
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        System.setOut(new PrintStream(text, true));
        call.run();
        System.setOut(screen);
        return text.toString().strip();
    }
TESTS
}
"""
_students = count()


def answer(sample: str = "examples/java/life/GameOfLife.java") -> str:
    """Each is different, so that nothing compiled can be used again."""
    return f"{(ROOT / sample).read_text()}class Student{next(_students)} {{ }}\n"


def code(value: object) -> str:
    return (
        "new int[][] " + json.dumps(value).replace("[", "{").replace("]", "}")
        if isinstance(value, list)
        else json.dumps(value)
    )


def junit_tests(keys: dict[str, list[list[dict[str, object]]]]) -> tuple[str, int]:
    """One test for each case of Marksheet's key."""
    tests: list[str] = []
    for problem, criteria in keys.items():
        first, *rest = problem.split("_")
        for entry in (entry for entries in criteria for entry in entries):
            case, answers = json.loads(json.dumps([entry["case"], entry["answers"]]))
            call = f"GameOfLife.{first}{''.join(map(str.title, rest))}"
            call += (
                "(new String[0])" if problem == "main" else f"({', '.join(map(code, case.get('args', [])))})"
            )
            lines = [f"GameOfLife.{name} = {code(value)};" for name, value in case.get("set", {}).items()]
            lines += ["GameOfLife.count.clear();", *[f"{call};"] * (case.get("times", 1) - 1)]
            if "returns" in answers[0]:
                lines.append(f"assertEquals({code(answers[0]['returns'])}, {call});")
            elif "state" in answers[0]:
                lines.append(f"{call}; assertArrayEquals({code(answers[0]['state'])}, GameOfLife.state);")
            else:
                right = ", ".join(code(each["prints"]) for each in answers)
                lines.append(f"assertTrue(java.util.List.of({right}).contains(printed(() -> {call})));")
            tests.append(f"    @Test void case{len(tests)}() {{ {' '.join(lines)} }}")
    return _TESTS.replace("TESTS", "\n".join(tests)), len(tests)


def junit(tests: str, cases: int) -> None:
    jdk, jars = find_jdk(), os.pathsep.join(str(JUNIT / f"{name}.jar") for name in _JARS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "GameOfLife.java").write_text(answer())
        (folder / "LifeTest.java").write_text(tests)
        flags = [f"-J{flag}" for flag in JVM_FLAGS]
        run(
            [jdk.tool("javac"), *flags, "-proc:none", "-cp", jars, "GameOfLife.java", "LifeTest.java"], folder
        )
        launcher = ["org.junit.platform.console.ConsoleLauncher", "-c", "LifeTest", "--details", "summary"]
        command = [jdk.tool("java"), *JVM_FLAGS, "-cp", f"{jars}{os.pathsep}.", *launcher]
        run(command, folder, expect=f" {cases} tests successful")


def marksheet(course: Path, size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        for number in range(size):
            (folder := Path(name, "in", str(number))).mkdir(parents=True)
            (folder / "GameOfLife.java").write_text(answer())
        if size == 1:
            run([GRADE, folder, "--course", course], expect="30 / 30")
        else:
            options = ["--out", Path(name, "out"), "--seed", 0, "--course", course]
            run([GRADE, "class", "--trust-code", folder.parent, *options], expect="Mean 30.0")


def peak_megabytes(work: Callable[[], object]) -> int:
    """Of all this process's descendants together, with shared pages counted once."""
    peak, thread = 0, threading.Thread(target=work)
    thread.start()
    while thread.is_alive():
        family, total = [os.getpid()], 0
        for pid in family:
            try:
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    family += map(int, children.read_text().split())
                sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
                total += int(sizes.partition("Pss:")[2].split()[0]) * (pid != os.getpid())
            except (OSError, IndexError):  # It has just ended.
                continue
        peak = max(peak, total)
        thread.join(0.02)
    return peak >> 10


def main() -> None:
    if not (JUNIT / "junit-platform-console.jar").is_file():
        raise SystemExit(f"JUnit 5 is not in {JUNIT}; install Debian's junit5, or set JUNIT_JARS")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["MARKSHEET_CACHE"] = str(scratch / "cache")
        course = harnesses.write_course(scratch / "course")
        spec, java = (
            course / "specs/life.yaml",
            {"languages": ["python", "java"], "java": {"class": "GameOfLife"}},
        )
        spec.write_text(json.dumps(json.loads(spec.read_text()) | java))
        run([GRADE, "export", "student", "--course", course, "--out", scratch / "kit"])
        tests, cases = junit_tests(json.loads((scratch / "kit/keys/life.json").read_text())["problems"])
        peer = partial(junit, tests, cases)
        marksheet(course, 1)
        times = times_of(15, {"JUnit": peer, "Marksheet": partial(marksheet, course, 1)})
        one = {name: median(each) for name, each in times.items()}
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            many = {"JUnit": cost_of(lambda: list(threads.map(lambda _: peer(), range(CLASS_SIZE)))).wall}
        many["Marksheet"] = cost_of(partial(marksheet, course, CLASS_SIZE)).wall
        rows = [
            (
                what,
                *(f"{each[name] / size * 1000:,.0f}" for name in each),
                f"{each['Marksheet'] / each['JUnit']:.2f}",
            )
            for what, each, size in (
                ("one submission", one, 1),
                (f"a class of {CLASS_SIZE}, each", many, CLASS_SIZE),
            )
        ]
        table(
            (f"{cases} cases, JDK {find_jdk().version}", "javac and JUnit, ms", "Marksheet, ms", "ratio"),
            rows,
        )
        samples = ("examples/java/life", "tests/java/samples/unruly/life__memory_hog")
        peaks = [
            (each, peak_megabytes(partial(run, [GRADE, ROOT / each, "--spec", "life"]))) for each in samples
        ]
        table(("one job", "peak MB"), peaks)


if __name__ == "__main__":
    main()
