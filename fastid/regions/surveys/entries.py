"""The rows of a survey's table, checked."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...io import MISSING, read_cells
from ...samples import warn
from .classes import UNCLASSIFIED, parse_class

FILES = ("continuum", "magnetogram", "sunspot_mask", "region_mask")
EDGES = ("x_min", "x_max", "y_min", "y_max")
# Each column's other names. Case, spaces and punctuation do not count.
COLUMNS = {
    "continuum": ("continuum_file", "continuum_path", "continuum_image", "intensity", "ic"),
    "magnetogram": ("magnetogram_file", "magnetogram_path", "magnetogram_image", "mag"),
    "class": (
        "mount_wilson", "mount_wilson_class", "mt_wilson", "mt_wilson_class", "mw", "mw_class",
        "hale", "hale_class", "mag_type", "magnetic_class", "classification",
    ),
    "name": ("id", "label", "region", "noaa", "noaa_ar", "ar"),
    "cutout": ("box",),
    "x_min": ("x0",), "x_max": ("x1",), "y_min": ("y0",), "y_max": ("y1",),
    "sunspot_mask": ("spot_mask", "stara_mask"),
    "region_mask": ("bitmap", "smart_mask"),
    "pixel_scale": (),
    "radial": (),
    "aligned": (),
}  # fmt: skip
YES, NO = ("1", "true", "t", "yes", "y", "x"), ("0", "false", "f", "no", "n")


@dataclass(frozen=True)
class Source:
    """All that tells one row's images from another's."""

    files: tuple[tuple[str, str], ...]  # the keywords of `analyze`, with their paths
    cutout: tuple[int, ...] | None
    pixel_scale: float | None
    radial: bool | None
    aligned: bool
    folder: Path = field(compare=False)  # that relative paths start from

    def paths(self) -> dict[str, Path]:
        return {role: self.folder / os.path.expanduser(path) for role, path in self.files}


@dataclass(frozen=True)
class Entry:
    row: int  # the line of the file, or the place in a list, from 1
    name: str
    mount_wilson: str = UNCLASSIFIED
    source: Source | None = None
    error: str | None = None  # in place of a source


def _plain(name: object) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", str(name).casefold())


_KNOWN = {_plain(alias): name for name, others in COLUMNS.items() for alias in (name, *others)}


def _is_header(cells: Iterable[str]) -> bool:
    return {"continuum", "magnetogram"} <= {_KNOWN.get(_plain(cell)) for cell in cells}


def _name_columns(titles: list[str]) -> list[str | None]:
    names = [_KNOWN.get(_plain(title)) for title in titles]
    for name in set(names) - {None, "name"}:
        if names.count(name) > 1:
            twins = " and ".join(repr(t) for t, n in zip(titles, names, strict=True) if n == name)
            raise ValueError(f"the columns {twins} both give the {name}; keep one")
    if unused := [title for title, name in zip(titles, names, strict=True) if title and not name]:
        warn(f"the table's columns {unused} are not used; those read are {', '.join(COLUMNS)}")
    return names


def _number(name: str, text: str) -> float:
    # No number here is in the thousands with a fraction, so a comma can only be a decimal one.
    if name != "pixel_scale" and re.fullmatch(r"[1-9][.,]\d{3}", text):
        raise ValueError(f"{name} is {text!r}, which is ambiguous; write it without a separator")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{name} is {text!r}, which is not a number") from None


def _cutout(cells: Mapping[str, str]) -> tuple[int, ...] | None:
    texts = [cells[edge] for edge in EDGES if edge in cells]
    if "cutout" in cells:
        # A slice such as [0:9, 0:9] would put y first, so its axes must be named.
        if ":" in cells["cutout"]:
            raise ValueError("write cutout as four numbers: x_min x_max y_min y_max")
        texts += re.split(r"[\s,;]+", cells["cutout"].strip("[]() "))
    if not texts:
        return None
    edges = [_number("the cut-out's edge", text) for text in texts]
    if len(edges) != 4 or not all(edge.is_integer() for edge in edges):
        raise ValueError(f"a cut-out needs the whole numbers {', '.join(EDGES)}, not {texts}")
    return tuple(map(int, edges))


def _flag(name: str, cells: Mapping[str, str]) -> bool | None:
    if name in cells and cells[name].casefold() not in YES + NO:
        raise ValueError(f"{name} is {cells[name]!r}, not yes or no")
    return cells[name].casefold() in YES if name in cells else None


def _entry(row: int, names: list[str | None], texts: list[str], folder: Path) -> Entry:
    pairs = [(name, text) for name, text in zip(names, texts, strict=False) if name and text]
    cells = {name: text for name, text in reversed(pairs) if text.casefold() not in MISSING}
    name = cells.get("name") or Path(cells.get("continuum", "")).name
    try:
        if any(texts[len(names) :]):
            raise ValueError(f"it has {len(texts)} cells, but the header has {len(names)}")
        if missing := [role for role in FILES[:2] if role not in cells]:
            raise ValueError(f"it names no {' or '.join(missing)}")
        source = Source(
            files=tuple((role, cells[role]) for role in FILES if role in cells),
            cutout=_cutout(cells),
            pixel_scale=_number("pixel_scale", cells["pixel_scale"])
            if "pixel_scale" in cells
            else None,
            radial=_flag("radial", cells),
            aligned=bool(_flag("aligned", cells)),
            folder=folder,
        )
        return Entry(row, name, parse_class(cells.get("class")), source)
    except ValueError as error:
        return Entry(row, name, error=str(error))


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple) or getattr(value, "shape", False):
        return " ".join(map(str, value))
    return value.decode() if isinstance(value, bytes) else str(value).strip()


def read_entries(table: Any) -> list[Entry]:
    """From a text file, an astropy Table, a DataFrame or a list of dicts."""
    if isinstance(table, str | os.PathLike):
        titles, rows = read_cells(Path(table), _is_header, "continuum and magnetogram")
        folder = Path(table).absolute().parent
    else:
        records = [
            dict(row) for row in (table.to_dict("records") if hasattr(table, "to_dict") else table)
        ]
        keys = list({key: None for record in records for key in record})
        titles, folder = list(map(str, keys)), Path.cwd()
        rows = {
            i: [_as_text(record.get(key)) for key in keys] for i, record in enumerate(records, 1)
        }
        if records and not _is_header(titles):
            raise ValueError(
                f"the table needs the columns continuum and magnetogram, and has {titles}"
            )
    if not rows:
        raise ValueError("the table has no rows")
    names = _name_columns(titles)
    return [_entry(row, names, texts, folder) for row, texts in rows.items()]
