"""Join a spec's jars into one in the cache, which is all that its compiler and workers may read of them."""

import atexit
import contextlib
import io
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cache as once
from pathlib import Path

from grader import cache
from grader.course.course import Course
from grader.course.jars import add_linked_jars
from grader.errors import InputError
from grader.languages.java.scan import Scan, scan
from grader.submission.naming import letters

# These describe one jar, and would be false of the whole.
_OF_ONE_JAR = re.compile(r"module-info\.class|META-INF/(MANIFEST\.MF|INDEX\.LIST|[^/]+\.(SF|RSA|DSA|EC))")
_SERVICES = "META-INF/services/"
# In a class file, the name of a member or a variable follows the tag of a text and its length.
_NAME_IN_CLASS = re.compile(rb"\x01\x00[\x01-\x2f]([a-z]\w*)(?=[\x00-\x14])")
_NEAR_A_SOLUTION = ("*.jar", "lib/**/*.jar", "libs/**/*.jar", ".lift/*.jar")
_SHARE_IN_A_COPY = 0.75
_joined: cache.Memo[str] = cache.Memo(64)


def joined_jar(course: Course, spec_id: str) -> str:
    """Return the path of the spec's libraries as one jar, or "" if it has none."""
    if not course.spec(spec_id).libraries():
        return ""
    depends_on = (course.hash, spec_id, str(cache.folder()))
    return _joined.recall(depends_on, lambda: _stored(course, spec_id))


@once
def files_in(jar: str) -> frozenset[str]:
    """List a joined jar. Its path holds its hash, and JUnit's jars are slow to list."""

    def listed() -> list[str]:
        with zipfile.ZipFile(jar) as archive:
            return archive.namelist()

    return frozenset(cache.remember(("files in", jar), list[str], listed) if jar else ())


def copies_among(scans: dict[str, Scan], jar: str) -> set[str]:
    """Return the files that are the source of a library's class, in this version or one much like it.

    A student's own class of the same name uses other names inside. A copy to which they have added a method
    that they call is theirs too.
    """
    copies: set[str] = set()
    if files_in(jar).isdisjoint(path for found in scans.values() for path in found.class_files()):
        return copies
    with zipfile.ZipFile(jar) as archive:
        for path, found in scans.items():
            with contextlib.suppress(KeyError):
                code = b"".join(map(archive.read, found.class_files()))
                names = {name.decode() for name in _NAME_IN_CLASS.findall(code)}
                own = set(found.top_types)
                users = (user for user in scans.values() if user.words & (own - set(user.types)))
                used = {letters(word) for user in users for word in user.called_on_others}
                is_extended = (found.methods & used) - set(map(letters, names))
                if len(names & found.words) > _SHARE_IN_A_COPY * len(names) and not is_extended:
                    copies.add(path)
    return copies


def jars_used(solution: Path, sources: list[str]) -> dict[str, bytes]:
    """Return the jars beside a solution, or in its project's library folder, whose classes it names."""
    scans = list(map(scan, sources))
    words = {word for found in scans for word in found.words}
    home = solution.resolve() if solution.is_dir() else solution.resolve().parent
    tops = [home, *(folder.parent for folder in (home, *home.parents) if folder.name == "src")][:2]
    paths = (path for top in tops for pattern in _NEAR_A_SOLUTION for path in sorted(top.glob(pattern)))
    jars: dict[str, bytes] = {}
    supplied: set[str] = set()
    for path, classes in libraries_among(paths, next(iter(scans[0].class_files()), "")):
        named = {name for name in classes if words.issuperset(name.removesuffix(".class").split("/"))}
        if named - supplied:
            supplied |= named
            jars = with_linked_jars(path) | jars
    return jars


def libraries_among(paths: Iterable[Path], main_class_file: str) -> Iterator[tuple[Path, set[str]]]:
    """Yield each jar with its class files. One that holds the solution's main class would give it away."""
    for path in filter(zipfile.is_zipfile, paths):
        with zipfile.ZipFile(path) as archive:
            classes = {name for name in archive.namelist() if name.endswith(".class")}
        if main_class_file not in classes:
            yield path, classes


def with_linked_jars(path: Path) -> dict[str, bytes]:
    """Read a jar, and those that its manifest names."""
    jars = {path.name: path.read_bytes()}
    add_linked_jars(jars, str(path.parent), lambda link: Path(link).read_bytes())
    return jars


def _stored(course: Course, spec_id: str) -> str:
    def hashed() -> str:
        return f"libraries-{cache.digest(list(course.libraries(spec_id).values()))[:16]}"

    name = cache.remember(("libraries", course.hash, spec_id), str, hashed)
    path = cache.folder().resolve() / name / "libraries.jar"
    with contextlib.suppress(OSError):
        if zlib.crc32(path.read_bytes()) == cache.recall(name, int):
            return str(path)
    data = _join(course.libraries(spec_id))
    try:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _write(path, data)
        cache.keep(name, zlib.crc32(data))
    except OSError:  # The cache cannot be written, which costs only time.
        path = Path(tempfile.mkdtemp(prefix="marksheet-java-"), path.name)
        atexit.register(shutil.rmtree, path.parent, ignore_errors=True)
        _write(path, data)
    return str(path)


def _write(path: Path, data: bytes) -> None:
    """Other processes may be reading or writing the same jar, and a worker may run as another user."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(os.urandom(8).hex())
    draft.write_bytes(data)
    draft.chmod(0o644)
    path.parent.chmod(0o755)
    draft.replace(path)


def _join(jars: dict[str, bytes]) -> bytes:
    """The first file of each name counts, as on a class path, but every jar's services do."""
    files: dict[str, bytes] = {}
    for jar, data in jars.items():
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for name in archive.namelist():
                    if name.startswith(_SERVICES) and not name.endswith("/"):
                        files[name] = files.get(name, b"") + archive.read(name) + b"\n"
                    elif name not in files and not _OF_ONE_JAR.fullmatch(name):
                        files[name] = archive.read(name)
        except Exception:  # Each compression library has errors of its own.
            raise InputError(f"specs/{jar} is not a jar, or is damaged; get a new copy") from None
    joined = io.BytesIO()
    with zipfile.ZipFile(joined, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return joined.getvalue()
