"""Reads a text table of numbers as spreadsheets and people save it."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .tables import read_lines, split_lines

MOST_BYTES = 1 << 30
MISSING = {"", "-", "--", "na", "n/a", "#n/a", "null", "none"}
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median)\W*", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
FORTRAN = str.maketrans("Dd\N{MINUS SIGN}", "ee-")


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    names: tuple[str, ...]  # of the columns, if there is a header
    notes: tuple[str, ...]


def _number(cell: str) -> float | None:
    try:
        return float(cell.translate(FORTRAN).replace(",", "."))
    except ValueError:
        return np.nan if cell.strip().casefold() in MISSING else None


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(cell.strip(" -")) and _number(cell) is not None for cell in cells)


def _find_separator(lines: list[str]) -> str:
    """The first that makes most cells numbers. A comma within a cell is then a decimal one."""
    sample = lines[len(lines) // 2 :][:5]
    for separator in (";", "\t", "|", ",", " "):
        rows = [[c for c in row if c.strip()] for row in split_lines(sample, separator)]
        wide = [row for row in rows if len(row) > 1 and _count_numbers(row) >= len(row) / 2]
        # Split at its decimal commas, "1,5 2,5" would have a cell "5 2".
        torn = separator == "," and all(
            any(re.fullmatch(r"\d\S* +[-+]?\d+", cell) for cell in row) for row in wide
        )
        if 2 * len(wide) > len(rows) - 1 and wide and not torn:
            return separator
    return " "


def _convert(rows: dict[int, list[str]], columns: list[int]) -> NDArray[np.float64]:
    values, commas, points = np.empty((len(rows), len(columns))), [], False
    for i, (number, row) in enumerate(rows.items()):
        cells = row if len(row) == len(columns) else [row[column] for column in columns]
        try:
            values[i] = cells
        except ValueError:
            found = list(map(_number, cells))
            if None in found:
                raise ValueError(
                    f"line {number} has {cells[found.index(None)]!r}, which is not a number"
                ) from None
            values[i] = found
            commas += [(number, cell) for cell in cells if "," in cell]
        points = points or "." in "".join(cells)
    if commas and (points or all(THOUSANDS.fullmatch(cell.strip()) for _, cell in commas)):
        raise ValueError(
            "line {} has {!r}, whose comma may be a decimal one or mark thousands; save the table "
            "with decimal points and no thousands".format(*commas[0])
        )
    return values


def _name_columns(above: list[list[str]], width: int) -> list[str]:
    """From the lines above the numbers. R leaves out the name of its first column."""
    for cells in reversed(above):
        cells = cells[1:] if cells[0] == "#" else cells
        if len(cells) in (width, width - 1):
            return [""] * (width - len(cells)) + [cell.strip("# ") for cell in cells]
    return []


def read_numbers(path: Path) -> Numbers:
    """Titles, a header, comments, empty rows and columns of labels are left out."""
    lines = {
        n: s for n, s in enumerate(read_lines(path, MOST_BYTES), 1) if s.strip("\n\t ,;|-=:+`\x1a")
    }
    comments = {n for n, line in lines.items() if line.lstrip().startswith(("#", "%", "!"))}
    separator = _find_separator([line for n, line in lines.items() if n not in comments])
    rows = {n: next(split_lines([line], separator)) for n, line in lines.items()}
    body = [n for n in rows if n not in comments]
    if not body:
        raise ValueError("it holds no numbers")
    some = [rows[n] for n in body[len(body) // 2 :][:9]]
    typical = sorted(some, key=_count_numbers)[len(some) // 2]
    least = max(_count_numbers(typical) / 2, 0.5)
    columns = [
        i
        for i in range(len(typical))
        if 2 * _count_numbers([r[i] for r in some if i < len(r)]) > len(some)
    ]

    def is_data(row: list[str]) -> bool:
        fits = len(row) > max(columns, default=-1) and all(
            _number(row[i]) is not None for i in columns
        )
        return _count_numbers(row) > least and (fits or _count_numbers(row) >= 1.5 * least)

    start = next((n for n in body if is_data(rows[n])), None)
    if start is None or not columns:
        raise ValueError("it holds no rows of numbers")
    above = [row for n, row in rows.items() if n < start]
    data = {n: rows[n] for n in body if n >= start and rows[n] not in above[-3:]}
    width = (
        max(i for row in [*some, *data.values()] for i, cell in enumerate(row) if cell.strip()) + 1
    )
    for number, row in data.items():
        if len(row) < width or any(cell.strip() for cell in row[len(typical) :]):
            raise ValueError(
                f"line {number} has {len(row)} cells, where others have {len(typical)}"
            )
    # A column with any number in it is one of numbers, whatever the rows sampled above held.
    labels = [
        i
        for i in range(width)
        if i not in columns and not _count_numbers([r[i] for r in data.values()])
    ]
    columns = [i for i in range(width) if i not in labels]
    for number, row in data.items():
        if any(SUMMARY.fullmatch(row[i].strip()) for i in labels):
            raise ValueError(f"line {number} sums up the others, and is no sample; delete it")
    names = _name_columns(above, len(typical))
    if (
        separator == ","
        and not names
        and any(
            1 < len(row) <= 0.7 * width
            for row in above[-1:]
            if not _count_numbers(row) and len(row) * 2 >= width
        )
    ):
        raise ValueError(
            "its rows have more cells than its header: are its commas decimal ones too?"
        )
    texts = [i + 1 for i in labels if any(row[i].strip() for row in data.values())]
    notes = [f"left out the text in column {', '.join(map(str, texts))}"] * bool(texts)
    return Numbers(_convert(data, columns), tuple(names[i] for i in columns if names), tuple(notes))
