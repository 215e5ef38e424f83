import os

import pytest
from hypothesis import settings

from support import Course

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    shared = (
        tmp_path_factory.getbasetemp().parent
        if "PYTEST_XDIST_WORKER" in os.environ
        else tmp_path_factory.getbasetemp()
    )
    os.environ["MARKSHEET_CACHE"] = str(shared / "cache")
    for name in ("MARKSHEET_SEED", "MARKSHEET_DEBUG", "NO_COLOR", "GITHUB_STEP_SUMMARY"):
        os.environ.pop(name, None)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
