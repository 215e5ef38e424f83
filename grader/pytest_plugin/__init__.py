"""Show a course's problems as pytest tests. Without a course, nothing more is imported."""

import os
from pathlib import Path

import pytest


def pytest_configure(config: pytest.Config) -> None:
    here = config.invocation_params.dir
    for folder in (here, *here.parents):
        if os.path.isdir(folder / "specs") and any(
            os.path.isdir(folder / name) for name in ("reference", "keys")
        ):
            if any(Path(folder, "specs").glob("*.y*ml")):
                from grader.pytest_plugin.collect import CoursePlugin

                config.pluginmanager.register(CoursePlugin(folder, config), "marksheet-course")
            return
