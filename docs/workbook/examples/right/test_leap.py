import leap
import pytest


class TestIsLeap:
    @pytest.mark.parametrize("year", [4, 1600, 1996])
    def test_leap(self, year):
        assert leap.is_leap(year) is True

    def test_common(self):
        assert not any(map(leap.is_leap, [1, 1700, 2001]))
