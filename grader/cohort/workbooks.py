"""An Excel workbook's cells, as the text that a CSV of it would hold."""

import io
import re
import warnings
import zipfile
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from grader.errors import InputError

MAX_UNPACKED_BYTES = 200 << 20
_MOST_COLUMNS = 2000
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):\1(\d+)"')


def worksheets(name: str, data: bytes, most_rows: int) -> list[list[list[str]]]:
    """Each that is not hidden, as rows. A date is written year first, so that it cannot be misread."""
    import openpyxl  # It is slow to import.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of styles and the like, which do not matter here.
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), True, data_only=only) for only in (True, False)
            )
            pairs = zip(values.worksheets, formulas.worksheets, strict=True)
            return [_rows(name, *pair, most_rows) for pair in pairs if pair[0].sheet_state == "visible"]
    except InputError:
        raise
    except Exception:  # Each part of a workbook has errors of its own.
        raise InputError(
            f"{name} is not an Excel workbook that can be read; save it as .xlsx or CSV"
        ) from None


def _rows(name: str, values: Any, formulas: Any, most: int) -> list[list[str]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = []
    for cells, written in islice(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 10 * most):
        for cell, source in zip(cells[:_MOST_COLUMNS], written, strict=False):
            if cell.data_type == "e" or (
                cell.value is None and source.data_type == "f" and cell.data_type == "n"
            ):
                raise InputError(
                    f"{name}: the formula in {source.coordinate} has no value; mend it and save again"
                )
        rows.append([_text(cell.value, cell.number_format or "") for cell in cells[:_MOST_COLUMNS]])
    _fill_merged(rows, values)
    return rows


def _fill_merged(rows: list[list[str]], sheet: Any) -> None:
    """A cell that is merged down a column, as a group's name may be, belongs to each of its rows."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # A sheet that is read as a stream does not list them.
        ranges = _MERGED_DOWN.findall(source.read())
    for letters, first, last in ranges:
        column, top = column_index_from_string(letters.decode()) - 1, int(first) - 1
        if top < len(rows) and column < len(rows[top]):
            for row in filter(any, rows[top + 1 : int(last)]):
                row += [""] * (column + 1 - len(row))
                row[column] = rows[top][column]


def _text(value: Any, form: str) -> str:
    if isinstance(value, datetime):
        is_a_day = value.time() == time() and "h" not in form.lower()
        return f"{value:%Y-%m-%d}" if is_a_day else f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, date):
        return value.isoformat()
    if type(value) in (int, float) and "%" in form:
        return f"{value * 100:.12g}%"
    if type(value) in (int, float) and value == int(value):
        return str(int(value)).zfill(len(form) if re.fullmatch("0+", form) else 0)
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
