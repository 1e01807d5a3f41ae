"""Reads a table of text cells as spreadsheets and people save it."""

import csv
import re
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

SEPARATORS = (",", ";", "\t", "|", " ")
COMMENT = re.compile(r"#(\s|#|$)")
MOST_BYTES = 64 << 20
MOST_TITLE_LINES = 500


def _split(lines: list[str], separator: str) -> Any:
    if separator == " ":
        lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _cells(line: str, separator: str) -> list[str]:
    return [
        cell.strip() for cell in next(_split([line[:10_000].removeprefix("# ")], separator), [])
    ]


def _find_header(
    lines: list[str], is_header: Callable[[Iterable[str]], bool]
) -> tuple[int, str] | None:
    """Its line and separator.

    A title or a comment may name the columns too. Such a line has another just below it.
    """
    candidates = []
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        for separator in SEPARATORS:
            if is_header(cells := _cells(line, separator)):
                below = (other for other in lines[number + 1 :] if not COMMENT.match(other))
                rows = [_cells(other, separator) for other in islice(filter(str.strip, below), 3)]
                is_title = any(is_header(row) and row != cells for row in rows)
                is_comment = bool(COMMENT.match(line)) and any(map(is_header, rows[:1]))
                candidates.append((is_title or is_comment, separator == " ", number, separator))
                break
    return min(candidates)[2:] if candidates else None


def read_cells(
    path: Path, is_header: Callable[[Iterable[str]], bool], needed: str
) -> tuple[list[str], dict[int, list[str]]]:
    """The header's cells, and each row's by its line number.

    Lines above the header, empty rows, rules, comments and repeats of the header are skipped.
    """
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        cause = f"larger than {MOST_BYTES >> 20} MiB" if path.is_file() else "not a file"
        raise ValueError(f"the table {path} is {cause}")
    try:
        lines = [line + "\n" for line in path.read_text("utf-8-sig").split("\n")]
        if (start := _find_header(lines, is_header)) is None:
            raise ValueError(f"no line of {path} is a header with the columns {needed}")
        reader, rows = _split(lines[start[0] :], start[1]), {}
        next(reader)
        header = _cells(lines[start[0]], start[1])
        ended = reader.line_num
        for raw in reader:
            number, ended = start[0] + ended + 1, reader.line_num
            cells = [cell.strip() for cell in raw]
            is_comment = COMMENT.match(lines[number - 1])
            if "".join(cells).strip("-=:+_`") and not is_comment and cells != header:
                rows[number] = cells
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV (UTF-8)") from None
    except csv.Error as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    for number, cells in rows.items():
        if any("\n" in cell and cell.count(start[1]) >= len(header) - 1 for cell in cells):
            raise ValueError(f"a quotation mark in line {number} of {path} is never closed")
        if start[1] == " " and 1 < len(cells) < len(header):
            raise ValueError(
                f"line {number} of {path} has {len(cells)} of {len(header)} cells, and spaces do "
                "not show which are empty; write - for those"
            )
    return header, rows
