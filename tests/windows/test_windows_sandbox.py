"""What a worker may do on Windows, what it may not, and that nothing outlives it."""

import os
import subprocess
import sys
import textwrap
import time

import pytest
from windows_support import AWKWARD, ELSEWHERE, GRADE, ONLY_ON_WINDOWS, doubling_course, grade, mark

from grader.scratch import empty
from support import eventually, write, write_zip

pytestmark = ONLY_ON_WINDOWS

HARMLESS = {
    "libraries": "import asyncio, decimal, sqlite3, ssl; asyncio.run(asyncio.sleep(0))",
    "temporary_file": "import pathlib, tempfile; assert pathlib.Path.home().samefile(tempfile.gettempdir())",
    "clears_the_screen": "assert os.system('cls')",
    "leaves_a_file_open": "sys.log = open('log', 'w'); sys.log.write('x')",
    "read_only_file": "os.close(os.open(os.urandom(8).hex(), os.O_CREAT, 0o400))",
    "leaves_its_folder": "os.makedirs('a/b'); os.chdir('a/b')",
    "csv_without_newline": (
        "import csv\nwith open('t.csv', 'w') as file: csv.writer(file).writerows(['é', '作'])\n"
        "with open('t.csv', 'rb') as file: assert file.read().decode() == 'é\\r\\n作\\r\\n'"
    ),
    "sleeps": "import time; time.sleep(2)",
    "uses_memory": "b'x' * 30_000_000",
}
UNRULY = {
    "loop in C": ("10 ** 10 ** 9", "longer than the limit"),
    "loop in a thread": (
        "import threading\ndef spin():\n    while True: pass\n"
        "thread = threading.Thread(target=spin); thread.start(); thread.join()",
        "longer than the limit",
    ),
    "lock": ("import threading; threading.Event().wait()", "slept or waited"),
    "crash": ("import faulthandler; faulthandler._read_null()", "crashed the Python interpreter"),
    "missing file": ("open(os.path.abspath('absent.txt'))", "directory: 'absent.txt'"),
}


def doubling(bodies):
    return "import os, sys\n" + "".join(
        f"def {name}(x):\n{textwrap.indent(body, '    ')}\n    return 2 * x\n"
        for name, body in bodies.items()
    )


def test_harmless_habits_cost_nothing_and_leave_nothing(tmp_path):
    work, temporary = write(tmp_path / "work", {"stats.py": doubling(HARMLESS)}), tmp_path / AWKWARD
    temporary.mkdir()
    course = doubling_course(tmp_path, HARMLESS, "time_limit: 3")
    result = mark(work, "--course", course, env={"TMPDIR": temporary})
    assert (result.score, result.lost) == (len(HARMLESS), []), result.out
    assert not list(temporary.iterdir())


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return doubling_course(tmp_path_factory.mktemp("quick"), top="time_limit: 0.2")


@pytest.mark.parametrize("name", UNRULY)
def test_unruly_code_is_told_the_cause(tmp_path, course, name):
    body, cause = UNRULY[name]
    result = mark(write(tmp_path, {"stats.py": doubling({"f": body})}), "--course", course)
    assert (result.code, result.score) == (0, 0)
    assert cause in result.feedback("f")
    from grader.sandbox.windows import usage

    # Wine cannot tell a blocked thread from one that waits for a processor, so there no mark is taken.
    is_unsure = name == "lock" and not usage.shows_waiting(os.getpid())
    assert result.problems["f"]["status"] == ("manual" if is_unsure else "failed")


def test_a_zip_may_have_names_that_windows_refuses(tmp_path, course):
    home = f"Lab 1: why?/aux/{'a long name ' * 20}."
    files = {
        f"{home}/stats.py": "from helper import twice\ndef f(x):\n    return twice(x)\n",
        f"{home}/helper.py": "factor = int(open('two.txt').read())\ndef twice(x):\n    return factor * x\n",
        f"{home}/two.txt": "2",
    }
    result = mark(write_zip(tmp_path / "work.zip", files), "--course", course)
    assert result.score == 1, result.out


def starting_a_descendant(folder):
    """Code that leaves a detached process, which holds a file open for as long as it lives."""
    held = str(folder / "held")
    holder = f"import time; file = open({held!r}, 'w'); print(flush=True); time.sleep(600)"
    return (
        "import subprocess\n"
        f"if not os.path.exists({held!r}):\n"
        f"    subprocess.Popen([sys.executable, '-S', '-c', {holder!r}], stdin=subprocess.PIPE,\n"
        "        stdout=subprocess.PIPE, stderr=subprocess.PIPE, creationflags=subprocess.DETACHED_PROCESS\n"
        "    ).stdout.readline()\n"
    )


def is_released(path):
    try:
        path.unlink()
    except PermissionError:
        return False
    return True


def test_descendants_end_with_their_worker(tmp_path):
    work = write(tmp_path / "work", {"stats.py": doubling({"f": starting_a_descendant(tmp_path)})})
    assert mark(work, "--course", doubling_course(tmp_path, top="time_limit: 20")).score == 1
    assert is_released(tmp_path / "held")


def test_nothing_outlives_a_killed_class_run(tmp_path):
    body = starting_a_descendant(tmp_path) + "import threading; threading.Event().wait()"
    source = write(tmp_path / "in", {f"{name}/stats.py": doubling({"f": body}) for name in ("ada", "bo")})
    course = doubling_course(tmp_path, top="time_limit: 60")
    command = [*GRADE, "class", source, "--out", tmp_path / "out", "--course", course, "--jobs", "2"]
    command.append("--trust-code")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=ELSEWHERE, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as run:
        try:
            eventually(lambda: (tmp_path / "held").exists() or run.poll() is not None, 300)
            assert not is_released(tmp_path / "held")
        finally:
            run.kill()
        assert eventually(lambda: is_released(tmp_path / "held"))


def test_the_job_refuses_memory_past_its_limit():
    import ctypes

    from grader.sandbox.windows.job import Job

    if hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"):
        pytest.skip("Wine accepts a job's memory limit, and does not enforce it")
    code = "input(); bytes(10_000_000); print('some', flush=True); bytes(300_000_000)"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys._base_executable, "-c", code], **pipes) as child:
        job = Job(child.pid)
        job.limit_memory(100 << 20)
        printed, errors = child.communicate(b"\n")
        job.end()
    assert printed.strip() == b"some" and b"MemoryError" in errors


def test_usage_is_read_from_outside():
    from grader.sandbox.windows import usage

    held = b"x" * 100_000_000
    before, used, after = time.process_time(), usage.cpu_seconds(os.getpid()), time.process_time()
    assert before - 0.1 <= used <= after + 0.1
    assert usage.peak_kilobytes(os.getpid()) << 10 > len(held) < usage.committed_bytes(os.getpid())
    assert (usage.cpu_seconds(3), usage.is_at_work(3), usage.peak_kilobytes(3)) == (
        0,
        False,
        0,
    )  # No such id.


def test_emptying_a_folder_passes_read_only_files(tmp_path):
    write(tmp_path, {"a/b/kept": "x", "kept": "x"})
    for name in ("a/b/kept", "kept", "a/b", "a"):
        (tmp_path / name).chmod(0o500)
    empty(str(tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_worker_empties_a_folder_that_it_is_using(tmp_path):
    """A failure here costs no mark, as the case is run again alone, so no sample shows it."""
    code = (
        "import os, sys; from grader.languages.python.worker.windows import empty_in_use\n"
        "os.chdir(sys.argv[1]); os.mkdir('a'); os.chdir('a'); log = open('log', 'w')\n"
        "empty_in_use(sys.argv[1])"
    )
    assert grade("-c", code, tmp_path, command=[sys.executable]).code == 0
    assert not list(tmp_path.iterdir())


def test_emptying_a_folder_does_not_follow_a_junction(tmp_path):
    import _winapi

    write(tmp_path, {"outside/kept": "x", "scratch/gone": "x"})
    try:
        _winapi.CreateJunction(str(tmp_path / "outside"), str(tmp_path / "scratch/link"))
    except OSError:
        pytest.skip("this system makes no junctions")
    empty(str(tmp_path / "scratch"))
    assert (os.listdir(tmp_path / "scratch"), os.listdir(tmp_path / "outside")) == ([], ["kept"])


def test_in_a_virtual_environment_the_worker_itself_is_watched(tmp_path):
    """There, python.exe only starts the real one."""
    making = ("-m", "venv", "--without-pip", tmp_path / "venv")
    assert grade(*making, command=[sys.executable]).code == 0
    sites = [path for path in sys.path if path.endswith("site-packages")]
    write(
        tmp_path, {"venv/Lib/site-packages/outer.pth": f"import site; list(map(site.addsitedir, {sites!a}))"}
    )
    work = write(tmp_path / "work", {"stats.py": doubling({"f": "sys.hog = b'x' * 100_000_000"})})
    course = doubling_course(tmp_path, top="memory_limit: 32\ntime_limit: 5")
    result = mark(work, "--course", course, command=(tmp_path / "venv/Scripts/python.exe", *GRADE[1:]))
    assert "more memory than the limit" in result.feedback("f")
