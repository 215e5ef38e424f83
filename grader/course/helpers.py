"""Import the Python that a spec names. It is trusted, and runs in the grader's own process."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.course.course import Course
from grader.course.folder import CODE_SUFFIX
from grader.errors import GraderError
from grader.names import suggest
from grader.text import decode_python


class Helpers:
    """Files in specs/ may import each other and the reference, by their bare names."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._paths = {
            name.partition("/")[2].removesuffix(CODE_SUFFIX): name
            for name in course.files
            if name.endswith(CODE_SUFFIX) and name.count("/") == 1
        }
        self._modules: dict[str, ModuleType] = {}

    def function(self, dotted: str) -> Callable[..., Any]:
        """Return the function that `file.function` names, or raise LookupError with advice."""
        module_name, _, name = dotted.partition(".")
        if f"specs/{module_name}.py" not in self._course.files:
            known = [stem for stem, path in self._paths.items() if path.startswith("specs/")]
            raise LookupError(f"there is no file specs/{module_name}.py; {suggest(module_name, known)}")
        if module_name not in self._modules:
            with self.importable(), blamed_on(f"specs/{module_name}.py"):
                module = sys.modules[module_name] = ModuleType(module_name)
                self.exec_module(module)
        functions = {key: value for key, value in vars(self._modules[module_name]).items() if callable(value)}
        if name not in functions:
            raise LookupError(f"specs/{module_name}.py has no function {name}; {suggest(name, functions)}")
        return functions[name]  # type: ignore[no-any-return]

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Make the course's modules visible only within the block, so that two courses never mix."""
        names = [name for name in self._paths if name not in sys.stdlib_module_names]
        displaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for name in names:
                sys.modules.pop(name, None)
            sys.modules.update(displaced)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = name in self._paths and name not in sys.stdlib_module_names
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Compile the bytes that were hashed, since a stale .pyc must never shape a key.
        path = self._paths[module.__name__]
        module.__file__ = str(self._course.root / path)
        exec(
            compile(decode_python(self._course.files[path]), module.__file__, "exec", dont_inherit=True),
            vars(module),
        )
        self._modules[module.__name__] = module


@contextlib.contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """Turn a failure of the course's own code into a grader error, and keep its prints out of the report."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        import traceback  # A run without a failure does not pay for it.

        last = traceback.extract_tb(error.__traceback__)[-1]
        raise GraderError(
            f"{what} failed: {type(error).__name__}: {error} ({last.filename}:{last.lineno})"
        ) from error
