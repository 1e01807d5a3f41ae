"""Reads a text table of numbers as spreadsheets and people save it."""

import re
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .tables import read_lines, split_lines

MOST_BYTES = 1 << 30
HEAD = 50  # lines of a long table that show its layout
MISSING = {"", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"}
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median)\W*", re.IGNORECASE)
COMMENT = re.compile(r"\s*([%!]|#(?!N/A|[A-Z/0]+[!?]))")  # but not a spreadsheet's #DIV/0!
RULE = "\n\t ,;|-=:+`\x1a"
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
FORTRAN = str.maketrans("Dd\N{MINUS SIGN}", "ee-")

Rows = dict[int, list[str]]  # by line number


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    names: tuple[str, ...]  # of the columns, if there is a header
    notes: tuple[str, ...]


class _Layout(NamedTuple):
    separator: str
    width: int
    labels: list[int]  # the columns without numbers
    texts: list[int]  # those of them that are not empty, counted from 1
    has_commas: bool  # decimal ones


def parse_number(cell: str) -> float | None:
    try:
        return float(cell.translate(FORTRAN).replace(",", "."))
    except ValueError:
        return np.nan if cell.strip().casefold() in MISSING else None


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(cell.strip(" -")) and parse_number(cell) is not None for cell in cells)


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


def _convert(rows: Rows, columns: list[int]) -> NDArray[np.float64]:
    values, commas, points = np.empty((len(rows), len(columns))), [], False
    for i, (number, row) in enumerate(rows.items()):
        cells = row if len(row) == len(columns) else [row[column] for column in columns]
        try:
            values[i] = cells
        except ValueError:
            found = list(map(parse_number, cells))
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


def _name_columns(above: list[list[str]], width: int, separator: str) -> list[str]:
    """From the lines above the numbers. R leaves out the name of its first column."""
    for cells in reversed(above):
        cells = cells[1:] if cells[0] == "#" else cells
        if len(cells) in (width, width - 1):
            return [""] * (width - len(cells)) + [cell.strip("# ") for cell in cells]
    if separator == "," and above and max(width / 2, 2) <= len(above[-1]) <= 0.7 * width:
        raise ValueError("its rows have more cells than its header; are some commas decimal ones?")
    return []


def is_monotonic(values: NDArray[Any]) -> bool:
    steps = np.diff(values.astype(float))
    return bool((steps > 0).all() or (steps < 0).all())


def _is_mixed_header(cells: list[str]) -> bool:
    """Such as x, y, 6301.0, 6301.1, ...: names, and then numbers in order."""
    numbers = list(dropwhile(lambda cell: parse_number(cell) is None, cells))
    found = np.array(list(map(parse_number, numbers)), float)
    found = found[np.isfinite(found)]
    return parse_number(cells[0]) is None and 5 <= len(found) < len(cells) and is_monotonic(found)


def _looks_torn(values: NDArray[np.float64]) -> bool:
    """Whether whole numbers come in pairs of a digit and its decimals."""
    if values.shape[1] < 4 or values.shape[1] % 2 or np.any(values % 1):
        return False
    return bool(np.abs(values[:, ::2]).max() < 10 <= np.median(values[:, 1::2], axis=0).min())


def _first_of_numbers(rows: Rows, typical: list[str]) -> int:
    """A line with one bad cell still counts, so that it is reported and not taken for a title."""
    numeric = [i for i, cell in enumerate(typical) if _count_numbers([cell])]
    for number, row in rows.items() if numeric else ():
        fits = len(row) > numeric[-1] and all(parse_number(row[i]) is not None for i in numeric)
        share = _count_numbers(row) / len(numeric)
        if _is_mixed_header(row[numeric[0] :] or [""]):
            continue
        if share >= 0.75 or (fits and share > 0):
            return number
    raise ValueError("it holds no rows of numbers")


def _find_labels(rows: Rows, typical: list[str]) -> list[int]:
    """The columns that have no number in them. Checks that the rows are alike."""
    width = 1 + max(i for i, cell in enumerate(typical) if cell.strip())
    for number, row in rows.items():
        if len(row) < width or "".join(row[len(typical) :]).strip():
            raise ValueError(
                f"line {number} has {len(row)} cells, where others have {len(typical)}"
            )
        row += [""] * (len(typical) - len(row))
        del row[len(typical) :]
    doubtful = [i for i, cell in enumerate(typical) if not _count_numbers([cell])]
    labels = [i for i in doubtful if not _count_numbers([row[i] for row in rows.values()])]
    for number, row in rows.items():
        if any(SUMMARY.fullmatch(row[i].strip()) for i in labels):
            raise ValueError(f"line {number} sums up the others, and is no sample; delete it")
    return labels


def _read_any(text: list[str]) -> tuple[Numbers, _Layout]:
    lines = {number: line for number, line in enumerate(text, 1) if line.strip(RULE)}
    body = [number for number, line in lines.items() if not COMMENT.match(line)]
    if not body:
        raise ValueError("it holds no numbers")
    separator = _find_separator([lines[number] for number in body])
    cells = {number: next(split_lines([line], separator)) for number, line in lines.items()}
    some = [cells[number] for number in body[len(body) // 2 :][:9]]
    typical = sorted(some, key=_count_numbers)[len(some) // 2]
    start = _first_of_numbers({number: cells[number] for number in body}, typical)
    above = [row for number, row in cells.items() if number < start]
    rows = {n: cells[n] for n in body if n >= start and cells[n] not in above[-3:]}
    labels = _find_labels(rows, typical)
    columns = [i for i in range(len(typical)) if i not in labels]
    names = _name_columns(above, len(typical), separator)
    texts = [i + 1 for i in labels if any(row[i].strip() for row in rows.values())]
    notes = [f"left out the text in column {', '.join(map(str, texts))}"] * bool(texts)
    values = _convert(rows, columns)
    found = Numbers(values, tuple(names[i] for i in columns if names), tuple(notes))
    has_commas = any("," in cell for row in rows.values() for cell in map(row.__getitem__, columns))
    return found, _Layout(separator, len(typical), labels, texts, has_commas)


def _skip_label(cell: str) -> int:
    if (
        '"' in cell
        or _count_numbers([cell])
        or SUMMARY.fullmatch(cell.strip())
        or COMMENT.match(cell)
    ):
        raise ValueError(f"{cell!r} is no label")
    return 0


def _read_plain(lines: list[str], layout: _Layout) -> NDArray[np.float64]:
    """Lines that are all rows in this layout, at NumPy's speed. A ValueError says they are not."""
    lines = [line for line in lines if line.strip(RULE)]
    if not lines or layout.has_commas or len(layout.texts) < len(layout.labels):
        raise ValueError("the cells need more than NumPy does")
    values = np.loadtxt(
        lines, delimiter=layout.separator.strip(" ") or None, comments=None, quotechar='"', ndmin=2,
        converters=dict.fromkeys(layout.labels, _skip_label), encoding=None,
    )  # fmt: skip
    if values.shape != (len(lines), layout.width):
        raise ValueError("the rows are unlike the first")
    return np.delete(values, layout.labels, 1)


def _read_quickly(lines: list[str]) -> tuple[Numbers, _Layout]:
    head, layout = _read_any(lines[:HEAD])
    if np.isnan(head.values).any():
        raise ValueError("rows with gaps may not show the layout")
    return head._replace(values=np.vstack([head.values, _read_plain(lines[HEAD:], layout)])), layout


def read_numbers(path: Path) -> Numbers:
    """Titles, a header, comments, empty rows and columns of labels are left out."""
    lines = read_lines(path, MOST_BYTES)
    try:
        found, layout = _read_quickly(lines)
    except ValueError:  # whatever is amiss, reading every line with care puts right or names
        found, layout = _read_any(lines)
    if layout.separator == "," and not found.names and _looks_torn(found.values):
        raise ValueError("every other comma seems to be a decimal one; if not, add a header")
    return found
