"""Reads a table of text cells as spreadsheets and people save it."""

import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

SEPARATORS = (",", ";", "\t", "|", " ")
COMMENT = re.compile(r"#(\s|#|$)")
MOST_BYTES = 64 << 20
MOST_TITLE_LINES = 500
END = "\ue000"  # a line added to the text, which an open quotation would swallow

IsHeader = Callable[[Iterable[str]], bool]
Cells = tuple[list[str], dict[int, list[str]]]


def read_lines(path: Path, most_bytes: int) -> list[str]:
    if path.stat().st_size > most_bytes:
        raise ValueError(f"it is larger than the limit for text, {most_bytes >> 20} MiB")
    try:
        return [line + "\n" for line in path.read_text("utf-8-sig").split("\n")]
    except UnicodeError:
        raise ValueError("it is not UTF-8 text; save it as CSV (UTF-8)") from None


def split_lines(lines: list[str], separator: str) -> Any:
    if separator == " ":
        lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _cells(line: str, separator: str) -> list[str]:
    return [
        cell.strip()
        for cell in next(split_lines([line[:10_000].removeprefix("# ")], separator), [])
    ]


def _is_row(line: str, separator: str, width: int) -> bool:
    count = sum(map(bool, _cells(line, separator)))
    return not COMMENT.match(line) and (count == width if separator == " " else count > 1)


def _find_header(lines: list[str], is_header: IsHeader) -> tuple[int, str] | None:
    """Its line and separator. A title may name the columns too, but has no rows of its own."""
    found = None
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        fitting = [separator for separator in SEPARATORS if is_header(_cells(line, separator))]
        if fitting and (found is None or not COMMENT.match(line) or COMMENT.match(lines[found[0]])):
            found = number, fitting[0]
        elif found and _is_row(line, found[1], len(_cells(lines[found[0]], found[1]))):
            break
    return found


def _plain(cells: list[str]) -> str:
    return "|".join(cells).casefold().strip("|\ufeff")


def _read_rows(lines: list[str], first: int, separator: str, is_header: IsHeader) -> Cells:
    header = _cells(lines[first], separator)
    reader, rows, ended = split_lines([*lines[first + 1 :], END], separator), {}, 0
    for raw in reader:
        number, ended = first + ended + 2, reader.line_num
        cells = [cell.strip() for cell in raw]
        if number > len(lines) or COMMENT.match(lines[number - 1]):
            continue
        if any(END in c or ("\n" in c and c.count(separator) >= len(header) - 1) for c in cells):
            raise ValueError(f"a quotation mark in line {number} is never closed")
        if not "".join(cells).strip("-=:+_`") or _plain(cells) == _plain(header):
            continue
        if is_header(cells):
            raise ValueError(f"lines {first + 1} and {number} are different headers; keep one")
        if re.match(r"#\D", lines[number - 1]):
            raise ValueError(
                f"line {number} starts with #; put a space after it, or quote the cell"
            )
        if separator == " " and 1 < len(cells) < len(header):
            raise ValueError(
                f"line {number} has {len(cells)} of {len(header)} cells, and spaces do not show "
                "which are empty; write - for those"
            )
        rows[number] = cells
    return header, rows


def read_cells(path: Path, is_header: IsHeader, needed: str) -> Cells:
    """The header's cells, and each row's by its line number.

    Lines above the header, empty rows, rules, comments and repeats of the header are skipped.
    """
    if not path.is_file():
        raise ValueError(f"the table {path} is not a file")
    try:
        lines = read_lines(path, MOST_BYTES)
        if (start := _find_header(lines, is_header)) is None:
            raise ValueError(f"no line of it is a header with the columns {needed}")
        return _read_rows(lines, *start, is_header)
    except (csv.Error, ValueError) as error:
        raise ValueError(f"cannot read {path}: {error}") from None
