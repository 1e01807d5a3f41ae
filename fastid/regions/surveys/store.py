"""A survey's folder."""

from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from ... import io
from .entries import Source
from .result import FIGURES, TABLES, Survey
from .tasks import digest_of

MARKER = ".fastid-survey"
STORED_TABLES = ("REGIONS", "PARTS")


class Store:
    def __init__(self, folder: Path, table: Path | None) -> None:
        self.folder, self._table = folder, table
        self._tables = {name: folder / f"{name}.ecsv" for name in TABLES}
        self._figures = {name: folder / "figures" / f"{name}.png" for name in FIGURES}

    def claim(self, overwrite: bool) -> None:
        """Makes the folder ready. A survey replaces only what a survey wrote."""
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"cannot write to {self.folder}: it is not a folder")
        for path in filter(Path.exists, [*self._tables.values(), *self._figures.values()]):
            if self._table and path.samefile(self._table):
                raise ValueError(f"cannot write {path}: it is the survey's own table")
            if not overwrite and not (self.folder / MARKER).exists():
                raise ValueError(
                    f"{path} exists and is not a survey's; add --overwrite (overwrite=True) to "
                    "replace it"
                )
        io.prepare_folder(self.folder / "regions")
        io.prepare_folder(self.folder)
        io.write_atomically(self.folder / MARKER, Path.touch, overwrite=True)

    def name_of(self, source: Source) -> str:
        """The same wherever the row is in the table, and wherever the table is."""
        return f"regions/{digest_of(*astuple(source)[:-1])[:16]}.fits"

    def read(self, source: Source) -> tuple[dict[str, Any], list[Any]]:
        return io.read_tables(self.folder / self.name_of(source), STORED_TABLES)

    def read_cards(self, source: Source) -> dict[str, Any]:
        """Of the stored result, or none if it is missing or damaged."""
        with suppress(ValueError):
            cards = self.read(source)[0]
            return {key: cards[key] for key in ("INPUT_DIGEST", "INPUT_SCALE", "SURVEY_KEY")}
        return {}

    def write_region(self, source: Source, content: bytes) -> None:
        path = self.folder / self.name_of(source)
        io.write_atomically(path, lambda draft: draft.write_bytes(content), overwrite=True)

    def write_summary(self, survey: Survey, with_figures: bool) -> None:
        for name, path in self._tables.items():
            io.write_ecsv(path, survey.tables[name], overwrite=True)
        for name, path in self._figures.items():
            if with_figures and survey.n_regions:
                io.prepare_folder(path.parent)
                io.write_atomically(path, survey.plot(name).savefig, overwrite=True)
            else:
                path.unlink(missing_ok=True)  # it would show an earlier run
