"""Find a course, and read its settings and specs. The cache keeps what has been read."""

import os
import re
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from grader import cache
from grader.course.folder import PACKAGE_FOLDER, CourseFolder
from grader.course.model import Assignment, Schedule, Settings, Spec
from grader.errors import InputError
from grader.names import is_jar, suggest

SCHEMA_PATH = "specs/spec.schema.json"
_SETTINGS = "course"


def builtin_root() -> Path:
    """Return the built-in course's folder. A wheel has it inside the package, and a checkout beside it."""
    installed = PACKAGE_FOLDER / "builtin"
    return installed if installed.is_dir() else PACKAGE_FOLDER.parent


def is_course(folder: Path) -> bool:
    return os.path.isdir(folder / "specs") and any(
        os.path.isdir(folder / name) for name in ("reference", "keys")
    )


def find_course(chosen: Path | None, submission: Path | None = None) -> "Course":
    if chosen:
        if not is_course(chosen):
            raise InputError(f"{chosen} is not a course: it needs the folders specs/ and reference/")
        return Course(chosen)
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if is_course(folder)), None)
    if root and submission and root.resolve().is_relative_to(submission.resolve()):
        raise InputError(
            f"the course {root} lies inside the submission, and a course is trusted code; "
            "name the folder that holds only the submission, or name the course with --course"
        )
    return Course(root or builtin_root())


class Course(CourseFolder):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._specs: dict[str, Spec] = {}

    def hash_for(self, spec_ids: list[str], schema: bytes = b"") -> str:
        """Return a hash like `hash` that ignores the files of other sections, unless these mention them.

        The editors' schema bears on no mark, so it counts as if it held `schema`.
        """
        from grader.course.schedule import schedule_of  # Time zones are slow to import.

        files = self.files | ({SCHEMA_PATH: schema} if SCHEMA_PATH in self.files else {})
        if any(schedule_of(assignment) != Schedule() for assignment in self.settings.assignments.values()):
            # Such a course.yaml changes all through a term, and only this setting of it can move a mark.
            path = self.spec_path(_SETTINGS).relative_to(self.root).as_posix()
            files[path] = b"lenient" if self.settings.lenient else b"strict"
        others = [spec_id for spec_id in self.spec_ids if spec_id not in spec_ids]
        stems = {name: Path(name).stem for name in self.files}
        foreign = {
            name
            for name, stem in stems.items()
            if any(f"{stem}_".startswith(f"{other}_") for other in others) and not is_jar(name)
        }
        kept = [name for name in self.files if name not in foreign or stems[name] in spec_ids]
        for name in kept:
            if stems[name] != _SETTINGS and not is_jar(name):
                words = set(re.findall(rb"\w+", files[name]))
                kept += [path for path in sorted(foreign - set(kept)) if os.fsencode(stems[path]) in words]
        return cache.digest([(os.fsencode(name), files[name]) for name in sorted(kept)])

    @cached_property
    def spec_ids(self) -> list[str]:
        ids = [name for name in self._yaml_names if name != _SETTINGS]
        if not ids:
            raise InputError(f"{self.specs_folder} holds no spec; a spec is a file such as stats.yaml")
        return ids

    @cached_property
    def settings(self) -> Settings:
        if _SETTINGS not in self._yaml_names:
            return Settings(format=1)
        return cache.remember(("settings", self.hash), Settings, self._read_settings)

    @property
    def title(self) -> str:
        if self.root == builtin_root():
            return "the built-in course"
        return self.settings.title or self.root.name

    @property
    def if_wrong_course(self) -> str:
        """Return the end of a message about work that does not fit the course."""
        if self.root != builtin_root():
            return ""
        return " For another course, run in its folder or name it with --course."

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        """A spec that no assignment lists is an assignment of its own."""
        declared = self.settings.assignments
        taken = {
            spec_id for assignment in declared.values() for spec_id in assignment.sections + assignment.one_of
        }
        alone = {spec_id: Assignment(sections=[spec_id]) for spec_id in self.spec_ids if spec_id not in taken}
        return declared | {
            (f"{key}.py" if key in declared else key): assignment for key, assignment in alone.items()
        }

    def spec(self, spec_id: str) -> Spec:
        if spec_id not in self._specs:
            if spec_id not in self.spec_ids:
                raise InputError(
                    f'there is no spec "{spec_id}" in {self.title}; {suggest(spec_id, self.spec_ids)}'
                )
            depends_on = ("spec", spec_id, self.hash)
            self._specs[spec_id] = cache.remember(depends_on, Spec, lambda: self._read_spec(spec_id))
        return self._specs[spec_id]

    def with_keys(self, spec_id: str, **keys: object) -> "Course":
        """Return a copy of the course in which one spec has other values for these keys."""
        copy = Course(self.root)
        copy._specs[spec_id] = replace(self.spec(spec_id), **keys)
        return copy

    def given_files(self, spec_id: str) -> dict[str, bytes]:
        return self.listed_files(spec_id, self.spec(spec_id).files)

    def libraries(self, spec_id: str) -> dict[str, bytes]:
        """Return a spec's jars by their paths in specs/, in the order of its class path."""
        from grader.course.jars import jars_named  # Only Java needs it.

        return jars_named(self.spec(spec_id).libraries(), self.files_under("specs"))

    def _read_spec(self, spec_id: str) -> Spec:
        # These are slow to import, and a spec that is in the cache needs none of them.
        from grader.course.junit_sources import junit_files_of
        from grader.course.reader import read_spec
        from grader.course.weights import apply_decorators

        if not spec_id.isidentifier():
            raise InputError(
                f"{self.spec_path(spec_id)}: name a spec after the module that students write, "
                "using only letters, digits and _"
            )
        spec = read_spec(self.spec_path(spec_id))
        if not self.is_kit:  # A kit's spec has the outcome written into it.
            spec = apply_decorators(self, spec_id, spec)
            if junit_files_of(spec) and not spec.java.template:
                from grader.course.junit_classes import with_default_template  # It needs a parser.

                spec = with_default_template(self, spec_id, spec)
        return spec

    def _read_settings(self) -> Settings:
        from grader.course.reader import read  # PyYAML is slow to import.
        from grader.course.schedule import faults_of

        settings = read(self.spec_path(_SETTINGS), Settings)
        for name, assignment in settings.assignments.items():
            where = ("assignments", name)
            for key, fault in faults_of(assignment):
                self.fail(_SETTINGS, (*where, key), fault)
            ids = assignment.sections + assignment.one_of
            if not ids or len(set(ids)) < len(ids):
                self.fail(
                    _SETTINGS, where, "list each of the assignment's specs once, under sections or one_of"
                )
            for key in ("sections", "one_of"):
                for index, spec_id in enumerate(getattr(assignment, key)):
                    if spec_id not in self.spec_ids:
                        message = f'there is no spec "{spec_id}"; {suggest(spec_id, self.spec_ids)}'
                        self.fail(_SETTINGS, (*where, key, index), message)
            if len({self.spec(spec_id).marks for spec_id in assignment.one_of}) > 1:
                self.fail(
                    _SETTINGS,
                    (*where, "one_of"),
                    "the specs under one_of must be worth the same marks; "
                    "change their marks so that they are",
                )
        return settings
