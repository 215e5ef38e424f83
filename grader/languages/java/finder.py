"""Decide which of a student's Java files answer a section."""

import contextlib
import posixpath
import re

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.java_text import masked, words_in
from grader.course.junit_sources import junit_files_of, sources_for
from grader.errors import InputError
from grader.languages.contents import listed_briefly
from grader.languages.java.declare import MAIN, asked_classes, handout_for
from grader.languages.java.files import MOST_MAINS, is_java
from grader.languages.java.libraries import copies_among, joined_jar
from grader.languages.java.resources import looks_up_resources, resources_among
from grader.languages.java.scan import Scan, scan
from grader.languages.java.templates import own_code, untouched_forms
from grader.languages.java.type_names import BOXES
from grader.names import UNWRITTEN
from grader.protocol.declarations import Handout
from grader.submission.bundle import Bundle
from grader.submission.naming import COPY_MARK, LMS_PREFIX, is_mentioned, letters, mentions, with_first_names
from grader.submission.work import NotFound, Work
from grader.text import decode_text

_NOT_CLASSES = ("module-info.java", "package-info.java")
_BACKUP = re.compile(
    r"(?<![a-z])(back-?ups?|bak|old|copy|copies|draft|orig|副本|out|target|build|bin)(?![a-z])"
)
_JAVA_LANG = {
    "Math",
    "String",
    "StringBuilder",
    "System",
    "Object",
    "Exception",
    "Thread",
    "Number",
    *BOXES.values(),
}
_FEWEST_STATEMENTS = 4  # An IDE's "Hello, world" is no attempt.


class JavaFinder:
    def __init__(self, handout: Handout) -> None:
        self._handout = handout

    def locate(self, bundle: Bundle, course: Course, spec_id: str, is_sole: bool) -> Work:
        return locate(bundle, course, spec_id, is_sole)

    def gather(self, files: dict[str, bytes], path: str, text: str) -> Work:
        """Take only what the file needs. The files beside it that build on it are other programs."""
        return _Files(files | {path: text.encode()}, None).work(path, self._handout, set(map(_stem, files)))

    def source_of(self, path: str, data: bytes) -> str:
        return source_of(path, data)

    def definition_line(self, source: str, names: list[str]) -> int:
        spelt = "|".join(declared.name for name in names if (declared := self._handout.find(name)))
        found = re.search(rf"(?<!new)(?<!return)(?<=[\w>\]]) +({spelt})\b", masked(source)) if spelt else None
        return source.count("\n", 0, found.start()) if found else 0


def source_of(path: str, data: bytes) -> str:
    """Return the code in a file. Raise `ValueError`, with the reason, if it holds no Java."""
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0", b"\xca\xfe\xba\xbe")):
        raise ValueError("is not plain text, but a document or a compiled class under another name")
    return decode_text(data)


def locate(bundle: Bundle, course: Course, spec_id: str, is_sole: bool) -> Work:
    """A template that was never touched must not hide the real work, so it is looked at last."""
    handouts = {spec_id: handout_for(spec_id, course.spec(spec_id))}
    for key in course.spec_ids:
        with contextlib.suppress(InputError):  # Another section's faulty spec is not this one's concern.
            handouts.setdefault(key, handout_for(key, course.spec(key)))
    handouts[spec_id] = replace(handouts[spec_id], tested=_tested_names(bundle, course, spec_id))
    if jar := joined_jar(course, spec_id):
        bundle = _without_library_sources(bundle, handouts[spec_id], jar)
    stubbed = {
        path: data for path, data in bundle.files.items() if is_java(path) and UNWRITTEN.encode() in data
    }
    templates = [
        form
        for key, handout in handouts.items()
        if stubbed
        for form in untouched_forms(handout, key, course.spec(key))
    ]
    untouched = {path for path, data in stubbed.items() if own_code(decode_text(data)) in templates}
    if untouched:
        try:
            written = {path: data for path, data in bundle.files.items() if path not in untouched}
            work = _locate(replace(bundle, files=written), dict(handouts), spec_id, is_sole)
            _add_unwritten_classes(work, {path: stubbed[path] for path in untouched}, handouts[spec_id])
            return work
        except NotFound as absence:
            if absence.needs_person or absence.was_attempted:
                raise
    return _locate(bundle, handouts, spec_id, is_sole)


def _tested_names(bundle: Bundle, course: Course, spec_id: str) -> frozenset[str]:
    """Return the names that the spec's JUnit tests mention, even in a text, or the student's own tests."""
    spec = course.spec(spec_id)
    if any(problem.has_student_tests() for problem in spec.problems.values()):
        scans = _Files(bundle.files, bundle.only).scans.values()
        tests = (name for found in scans if found.has_tests for name in found.top_types)
        return frozenset([spec.java.holder_for(spec_id), *tests])
    if not (names := junit_files_of(spec)):
        return frozenset()
    sources = sources_for(course, spec, names).values()
    own = {name for source in sources for name in scan(source).top_types}
    words = {word for source in sources for word in words_in(source)} - own - {"Test"}
    # Without this, which files were taken would show the words of hidden tests.
    if reference := course.files_under("reference"):
        scans = _Files(reference, None).scans.values()
        words &= {name for found in scans for name in found.top_types}
    return frozenset([spec.java.holder_for(spec_id), *words])


def _without_library_sources(bundle: Bundle, handout: Handout, jar: str) -> Bundle:
    """The library serves in place of a copy, whose `main` and forbidden calls are not the student's."""
    scans = _Files(bundle.files, bundle.only).scans
    asked = {letters(handout.holder), *(letters(declared.name) for declared in handout.declarations)}
    others = {path for path, found in scans.items() if asked.isdisjoint(map(letters, found.top_types))}
    copies = copies_among(scans, jar) & others
    return replace(bundle, files={path: data for path, data in bundle.files.items() if path not in copies})


def _add_unwritten_classes(work: Work, untouched: dict[str, bytes], handout: Handout) -> None:
    """The classes that are written may need those beside them that are still as the template has them."""
    declared = {letters(name) for source in work.sources.values() for name in scan(source).types}
    wanted = {letters(handout.holder), *map(letters, asked_classes(handout))} - declared
    used = [word for source in work.sources.values() for word in scan(source).words if handout.tested]
    for path, data in sorted(untouched.items()):
        is_wanted = asked_classes(handout) and posixpath.dirname(path) == work.home and _stem(path) in wanted
        found = scan(source := decode_text(data))
        is_tested = not handout.tested.union(used).isdisjoint(found.top_types)
        if (is_wanted or is_tested) and declared.isdisjoint(map(letters, found.types)):
            work.sources.setdefault(posixpath.basename(path), source)


def _locate(bundle: Bundle, handouts: dict[str, Handout], spec_id: str, is_sole: bool) -> Work:
    handout, files = handouts.pop(spec_id), _Files(bundle.files, bundle.only)
    rivals = {letters(other.holder) for other in handouts.values()} - {letters(handout.holder)}
    if not (candidates := files.candidates(handout, spec_id, rivals, is_sole)):
        raise _absence(bundle, files, handout, handouts)
    path = candidates[0]
    ties = [
        candidate for candidate in candidates if files.rank(candidate, handout) == files.rank(path, handout)
    ]
    if len({files.texts[tie].strip() for tie in ties if files.clashes(tie, path) or tie == path}) > 1:
        message = (
            f"There are several different files that could be {handout.holder}.java: {listed_briefly(ties)}."
        )
        raise NotFound(f"{message} None was marked; a person must choose.", True, needs_person=True)
    work = files.work(path, handout, rivals)
    mains = sum(len(re.findall(r"\bvoid\s+main\s*\(", masked(text))) for text in work.sources.values())
    if mains > MOST_MAINS and any(
        declared.is_asked and declared.key == MAIN for declared in handout.declarations
    ):
        message = f"There are {mains} main methods beside {path}. None was marked; a person must choose."
        raise NotFound(message, True, needs_person=True)
    used = {posixpath.normpath(posixpath.join(work.home, source)) for source in work.sources}
    for other in set(candidates) - used:
        if (
            _share(files.scans[other], handout) > 0.5
            and files.texts[other].strip() != files.texts[path].strip()
        ):
            work.left_out.setdefault(other, f"is another version of {path}")
    work.left_out |= bundle.left_out() | files.unreadable
    return work


def _absence(bundle: Bundle, files: "_Files", handout: Handout, others: dict[str, Handout]) -> NotFound:
    wanted = f"{handout.holder}.java"
    for path, reason in (bundle.unread | files.unreadable).items():
        if is_java(path) and reason and _is_named(path, handout):
            return NotFound(f"{path} {reason}.", was_attempted=True)
    claimed = {
        path
        for key, other in others.items()
        for main in files.candidates(other, key, set(), False)
        for path in files.needed(main, other, set())
    }
    loose = [
        path
        for path in files.scans
        if path not in claimed and files.only in (None, path) and not files.is_only_tests(path, handout)
    ]
    if sum(files.scans[path].statements for path in loose) < _FEWEST_STATEMENTS:
        return NotFound(f"{wanted} was not found.", was_attempted=False)
    names = listed_briefly(
        [declared.name for declared in handout.declarations if declared.is_asked and "." not in declared.key]
    )
    message = (
        f"{listed_briefly(loose)} could not be matched to the handout, so a person must look at "
        f"{'them' if loose[1:] else 'it'}. Looked for: {wanted}, with {names}."
    )
    return NotFound(message, any(_is_named(path, handout) for path in loose), needs_person=True)


def _stem(path: str) -> str:
    return letters(
        COPY_MARK.sub("", LMS_PREFIX.sub("", posixpath.basename(path).lower().partition(".java")[0]))
    )


def _is_named(path: str, handout: Handout) -> bool:
    return _stem(path) == letters(handout.holder)


def _share(found: Scan, handout: Handout) -> float:
    """Return the fraction of the requested names that a file declares.

    Any program has `main`, so it counts only alone.
    """
    asked = [
        declared
        for declared in handout.declarations
        if declared.is_asked and "." not in declared.key and declared.key != MAIN
    ]
    known = {"function": found.methods, "answer": found.variables, "class": set(map(letters, found.types))}
    present = [
        declared
        for declared in asked
        if known[declared.role] & {letters(declared.name), letters(declared.key)}
    ]
    return len(present) / len(asked) if asked else float(MAIN in found.methods)


class _Files:
    def __init__(self, files: dict[str, bytes], only: str | None) -> None:
        self._files, self.only = files, only
        self.texts: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        is_among_others = only and LMS_PREFIX.match(only.lower())
        for path, data in sorted(files.items()):
            if is_java(path) and not path.endswith(_NOT_CLASSES) and not (is_among_others and path != only):
                try:
                    self.texts[path] = source_of(path, data)
                except ValueError as error:
                    self.unreadable[path] = str(error)
        self.scans = {path: scan(text) for path, text in self.texts.items()}

    def candidates(self, handout: Handout, spec_id: str, rivals: set[str], is_sole: bool) -> list[str]:
        """List the files that could be the main one, the likeliest first.

        `rivals` are other sections' classes.
        """
        has_names = any(declared.is_asked and declared.key != MAIN for declared in handout.declarations)
        found, classes = [], set(map(letters, asked_classes(handout)))
        for path, file_scan in self.scans.items():
            share, is_meant = (
                _share(file_scan, handout),
                self._holds(path, handout) or mentions(path, spec_id),
            )
            is_taken = _stem(path) in rivals or rivals & set(map(letters, file_scan.top_types))
            is_plain = not is_taken and (is_sole or (has_names and share > 0.5))
            # The holder may have nothing of its own to mark.
            leads = _is_named(path, handout) and any(
                _stem(other) in classes and posixpath.dirname(other) == posixpath.dirname(path)
                for other in self.scans
            )
            if self.only in (None, path) and (leads or (share and (is_meant or is_plain))):
                found.append(path)
        if not found and has_names and not self.only:  # Its parts may be spread over several files.
            unclaimed = [path for path in self.scans if _stem(path) not in rivals]
            parts = [path for path in unclaimed if _share(self.scans[path], handout)]
            is_meant = any(self._holds(path, handout) or _stem(path) in classes for path in unclaimed)
            found = (
                parts if is_meant or sum(_share(self.scans[path], handout) for path in parts) > 0.5 else []
            )
        tested = (path for path in self.scans if self._is_tested(path, handout) and _stem(path) not in rivals)
        found += [path for path in tested if path not in found and self.only in (None, path)]
        return sorted(found, key=lambda path: self.rank(path, handout))

    def _is_tested(self, path: str, handout: Handout) -> bool:
        return bool(handout.tested) and (
            _is_named(path, handout) or not handout.tested.isdisjoint(self.scans[path].top_types)
        )

    def is_only_tests(self, path: str, handout: Handout) -> bool:
        """Return whether a file imports a test library, is named as tests are, and holds no answer."""
        found = self.scans[path]
        is_named_so = re.search(r"^test|(tests?|testcase|spec)$", _stem(path)) is not None
        return found.has_tests and is_named_so and not _share(found, handout)

    def _holds(self, path: str, handout: Handout) -> bool:
        return _is_named(path, handout) or letters(handout.holder) in map(letters, self.scans[path].types)

    def rank(self, path: str, handout: Handout) -> tuple[object, ...]:
        return (
            not self._holds(path, handout),
            self.scans[path].has_tests and not _is_named(path, handout),
            self.texts[path].count(UNWRITTEN),
            *self._tidiness(path),
            not _is_named(path, handout),
            -_share(self.scans[path], handout),
            path.count("/"),
        )

    def _tidiness(self, path: str) -> tuple[int, bool]:
        name = posixpath.basename(path).partition(".")[0]
        return len(_BACKUP.findall(path.lower())), name not in self.scans[path].top_types

    def clashes(self, path: str, other: str) -> bool:
        return bool(
            {*map(letters, self.scans[path].top_types)} & {*map(letters, self.scans[other].top_types)}
        )

    def needed(self, main: str, handout: Handout, rivals: set[str]) -> list[str]:
        """List the main file, the files that it mentions, and those that build on it, such as a subclass."""
        chosen, home = [main], self.scans[main]

        def nearness(path: str) -> tuple[object, ...]:
            is_beside = posixpath.dirname(path) == posixpath.dirname(main)
            shared = posixpath.commonpath([f"/{path}", f"/{main}"]).count("/")
            is_foreign = self.scans[path].package != home.package
            return is_foreign, not is_beside, *self._tidiness(path), -shared

        waiting = sorted(self.scans.keys() - {main}, key=lambda path: (nearness(path), path))
        for name in map(letters, asked_classes(handout)):  # Nothing else need mention such a class.
            if not any(name in map(letters, self.scans[path].types) for path in chosen):
                homes = [path for path in waiting if name in map(letters, self.scans[path].top_types)]
                chosen += homes[:1]
                waiting = [path for path in waiting if path not in chosen]
        for path in chosen:
            for other in list(waiting):
                own, theirs = self.scans[path], self.scans[other]
                is_near = theirs.package == own.package or theirs.package.rpartition(".")[2] in own.words
                offered = set(theirs.top_types) - set(own.types)
                if posixpath.dirname(other) != posixpath.dirname(path):
                    offered -= _JAVA_LANG  # It is another week's exercise, which javac would not have seen.
                is_used = is_near and not own.words.isdisjoint(offered)
                is_used |= not handout.tested.isdisjoint(offered)
                if self._is_copy(other, chosen):
                    waiting.remove(other)
                elif is_used or (
                    _stem(other) not in rivals and self._builds_on(other, path, chosen, handout)
                ):
                    waiting.remove(other)
                    chosen.append(other)
        return chosen

    def _is_copy(self, path: str, chosen: list[str]) -> bool:
        found = self.scans[path]
        twins = (self.scans[used] for used in chosen if self.scans[used].package == found.package)
        taken = {name for twin in twins for name in twin.top_types}
        name = posixpath.basename(path).partition(".")[0]
        # A class that is merely declared again beside another is the compiler's to drop.
        return name in taken or not set(found.top_types) - taken

    def _builds_on(self, path: str, base: str, chosen: list[str], handout: Handout) -> bool:
        found, known = self.scans[path], self.scans[base]
        is_near = found.package == known.package or known.package.rpartition(".")[2] in found.words
        is_twin = any(self.clashes(path, used) and self._holds(path, handout) for used in chosen)
        is_backup = self._tidiness(path)[0] > self._tidiness(chosen[0])[0]
        mentions_it = not found.words.isdisjoint(set(known.types) - set(found.types))
        has_other_parts = _share(found, handout) > 0 and not self._holds(path, handout)
        return (
            is_near
            and not (is_twin or is_backup or self.is_only_tests(path, handout))
            and (mentions_it or (base == chosen[0] and has_other_parts))
        )

    def work(self, main: str, handout: Handout, rivals: set[str]) -> Work:
        chosen, folder = self.needed(main, handout, rivals), posixpath.dirname(main)
        sources = {posixpath.relpath(f"/{path}", f"/{folder}"): self.texts[path] for path in chosen}
        code = "\n".join(sources.values())
        work = Work("java", main, posixpath.basename(main), sources, {}, home=folder)
        for path, data in with_first_names(self._files, code).items():
            if not is_java(path) and not path.endswith(".class") and is_mentioned(path, code):
                # An IDE runs from the project's top, and a terminal from beside the source.
                parts = path.split("/")
                named = ("/".join(parts[at:]) for at in range(len(parts)))
                work.data[next((suffix for suffix in named if suffix in code), parts[-1])] = data
        if looks_up_resources(sources):
            packages = {path: self.scans[path].package for path in chosen}
            work.resources = resources_among(with_first_names(self._files, code), packages)
        for path in self.scans.keys() - set(chosen):
            if twin := next((used for used in chosen if self._is_twin(path, used)), None):
                work.left_out[path] = f"is another version of {twin}"
        return work

    def _is_twin(self, path: str, used: str) -> bool:
        is_same_place = (
            self.scans[path].package == self.scans[used].package or "Main" not in self.scans[path].types
        )
        return (
            self.clashes(path, used)
            and is_same_place
            and self.texts[path].strip() != self.texts[used].strip()
        )
