"""Reads a table of text cells as spreadsheets and people save it."""

import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

SEPARATORS = (",", ";", "\t", "|", " ")
MOST_BYTES = 64 << 20
MOST_TITLE_LINES = 500


def _split(lines: list[str], separator: str) -> Any:
    if separator == " ":
        lines = [line.replace("\t", " ").strip(" \n") + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _find_header(
    lines: list[str], is_header: Callable[[Iterable[str]], bool]
) -> tuple[int, str] | None:
    """Its line and separator. Words between spaces may be a title, so they count only if last."""
    found = None
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        fitting = [s for s in SEPARATORS if is_header(next(_split([line[:10_000]], s), []))]
        if fitting and fitting[0] != " " and not line.startswith("#"):
            return number, fitting[0]
        if fitting and not (line.startswith("#") and found and not lines[found[0]].startswith("#")):
            found = number, fitting[0]
    return found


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
        header = [cell.strip() for cell in next(reader)]
        header = header[1:] if header[0] == "#" and start[1] == " " else header
        ended = reader.line_num
        for raw in reader:
            number, ended = start[0] + ended + 1, reader.line_num
            cells = [cell.strip() for cell in raw]
            is_comment = re.match(r"#(\s|#|$)", lines[number - 1])
            if "".join(cells).strip("-=:+_") and not is_comment and cells != header:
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
