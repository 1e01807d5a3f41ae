"""What a survey gives."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...options import one_of
from ...stats import Correlations
from ..settings import Settings

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.figure import Figure

TABLES = (
    "regions", "table1", "table2", "histograms", "canonical", "partial", "hellinger", "failures"
)  # fmt: skip
FIGURES = (*(f"figure{number:02}" for number in range(3, 12)), "spot_size")


@dataclass(frozen=True)
class Failure:
    row: int
    name: str
    error: str


@dataclass(frozen=True, repr=False, eq=False)
class Survey:
    """The result of `survey`. A group is a class, or "simple", "complex" or "all"."""

    tables: Mapping[str, "Table"]
    correlations: Mapping[tuple[str, str, int], Correlations]  # by group, part and size of patch
    classes: tuple[str, ...]  # that have regions
    settings: Settings
    pixel_scale: float | None  # in arcsec; each region's is within 3% of it
    failures: tuple[Failure, ...]
    notes: Mapping[int, str]  # warnings, by row
    n_analyzed: int  # distinct rows, in this run
    n_reused: int  # from an earlier one

    @property
    def n_regions(self) -> int:
        return len(self.tables["regions"])

    def to_dict(self) -> dict[str, Any]:
        """The small tables as lists of rows, with None for NaN."""

        def lines(table: "Table") -> list[dict[str, Any]]:
            return [
                {
                    name: None if value != value else value
                    for name, value in zip(table.colnames, row, strict=True)
                }
                for row in np.asarray(table).tolist()
            ]

        return {
            **{name: getattr(self, name) for name in ("n_regions", "n_analyzed", "n_reused")},
            "pixel_scale": self.pixel_scale,
            **{name: lines(self.tables[name]) for name in ("table1", "table2", "hellinger")},
            "failures": [asdict(failure) for failure in self.failures],
            "notes": [{"row": row, "note": note} for row, note in self.notes.items()],
            "settings": asdict(self.settings),
        }

    def plot(self, name: str) -> "Figure":
        """One of "figure03" to "figure11", numbered as in the paper, or "spot_size"."""
        from . import figures

        one_of("name", name, FIGURES)
        if not self.n_regions:
            raise ValueError("the survey has no region to draw")
        return getattr(figures, name)(self)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"Survey({self.n_regions} regions, {len(self.failures)} rows failed)"
