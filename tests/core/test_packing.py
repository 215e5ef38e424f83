"""Which files go into the wheel, and which cross from a student's folder to a test's."""

import io
import zipfile

import pytest

from grader.authoring.wheel import wheel
from grader.protocol.crossing.files import FileWatch
from support import ROOT


def test_the_wheel_holds_the_pages_scripts_and_styles():
    packed = set(zipfile.ZipFile(io.BytesIO(wheel()[1])).namelist())
    assets = [path for suffix in ("js", "css", "html") for path in (ROOT / "grader").rglob(f"*.{suffix}")]
    assert assets and {path.relative_to(ROOT).as_posix() for path in assets} <= packed
    assert not any(name.endswith(".pyc") for name in packed)


@pytest.mark.parametrize(
    ("name", "crosses"), [("map.shp", True), ("best.sol", True), ("run.sh", False), ("conftest.PY", False)]
)
def test_only_code_is_kept_from_a_test(tmp_path, name, crosses):
    FileWatch(str(tmp_path)).write({name: "text"})
    assert (tmp_path / name).exists() == crosses
