"""Pools regions as they come, through counts and moments, into the paper's tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from ...io import rows_table
from ...stats import Correlations, Moments, Pool, hellinger
from ...stats.hellinger import FEWEST_POINTS
from ..grids import Array
from ..results import CORRELATED_SIZES, PARTS
from ..settings import Settings
from .classes import CLASSES, PAPERS_CLASSES, UNCLASSIFIED, members
from .entries import Entry
from .result import Failure, Survey

Row = dict[str, Any]

MEASURES = {"knn_means": "knn_mean", "pca97": "pca97", "pca98": "pca98"}  # and their columns
MEAN_BIN, RHO_BINS = 0.25, np.linspace(0, 1, 21)


class Tally:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rows: list[Row] = []
        self._notes: dict[int, str] = {}
        self._first_rows: dict[object, int] = {}
        # By class and part, and then by size of patch.
        n_values = 2 * settings.size**2 + 1
        self._counts: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(n_values, int))
        self._pools: dict[tuple[str, str, int], Pool] = {}

    def add(self, entry: Entry, file: str, stored: tuple[dict[str, Any], list[Any]]) -> None:
        cards, (regions, parts) = stored
        notes, name = [cards["NOTES"]], entry.mount_wilson
        same = cards["SURVEY_KEY"], entry.source and entry.source.cutout
        if (first := self._first_rows.setdefault(same, entry.row)) != entry.row:
            notes.append(f"it repeats row {first}, and is counted again")
        if len(regions) == 0:
            notes.append("it has no region within the limits")
        elif len(regions) > 1 and name != UNCLASSIFIED:
            notes.append(f"one class cannot fit its {len(regions)} regions; give a cut-out")
            name = UNCLASSIFIED
        if any(notes):
            self._notes[entry.row] = "; ".join(filter(None, notes))
        for part in parts:
            self._counts[name, part["part"]] += part["counts"]
            for size in CORRELATED_SIZES:
                if (key := (name, part["part"], size)) not in self._pools:
                    self._pools[key] = Pool(2 * size * size)
                self._pools[key].add(Moments.from_sums(part[f"sums{size}"]))
        start = {"row": entry.row, "name": entry.name, "class": name}
        end = {"pixel_scale": cards["PIXEL_SCALE"], "file": file}
        self._rows += [start | region | end for region in regions]

    def _values(self, group: str, column: str) -> Array:
        classes = members(group)
        values = np.array([row[column] for row in self._rows if row["class"] in classes], float)
        return np.asarray(values[np.isfinite(values)])

    def _pooled_counts(self, group: str, part: str) -> Array:
        return np.asarray(sum(self._counts[name, part] for name in members(group)))

    def _table2(self, groups: list[str]) -> Iterator[Row]:
        for part in PARTS:
            for measure in ("knn_pooled", *MEASURES):
                for group in groups:
                    if measure in MEASURES:
                        values = self._values(group, f"{part}_{MEASURES[measure]}")
                        weights = np.ones(len(values), int)
                    else:
                        weights = self._pooled_counts(group, part)
                        values = np.arange(len(weights))
                    n = int(weights.sum())
                    mean = values @ weights / n if n else np.nan
                    std = np.sqrt((values - mean) ** 2 @ weights / (n - 1)) if n > 1 else np.nan
                    where = {"part": part, "measure": measure, "group": group}
                    yield where | {"mean": float(mean), "std": float(std), "count": n}

    def _histograms(self, groups: list[str]) -> Iterator[Row]:
        pooled = sum(self._pooled_counts("all", part) for part in PARTS)
        top = int(np.flatnonzero(pooled).max(initial=0)) + 1
        for part in PARTS:
            for group in groups:
                means, rho1 = (
                    self._values(group, f"{part}_{name}") for name in ("knn_mean", "rho1")
                )
                for measure, (counts, edges) in {
                    "knn_means": np.histogram(means, np.arange(1, top + 0.1, MEAN_BIN)),
                    "knn_pooled": (self._pooled_counts(group, part)[1:top], np.arange(top) + 0.5),
                    "rho1": np.histogram(rho1, RHO_BINS),
                }.items():
                    where = {"part": part, "measure": measure, "group": group}
                    for count, low, high in zip(counts, edges, edges[1:], strict=False):
                        yield where | {"low": low, "high": high, "count": count}

    def _correlate(self, group: str, part: str, size: int) -> Correlations:
        pool = Pool(2 * size * size)
        for name in members(group):
            if (name, part, size) in self._pools:
                pool += self._pools[name, part, size]
        return pool.correlate(self._settings.alpha)

    def _hellinger(self) -> Iterator[Row]:
        for part in PARTS:
            samples = [self._values(group, f"{part}_rho1") for group in ("simple", "complex")]
            found = hellinger(*samples, rng=0) if min(map(len, samples)) >= FEWEST_POINTS else None
            sizes = {"n_simple": len(samples[0]), "n_complex": len(samples[1])}
            names = ("distance", "squared", "pvalue")
            yield {"part": part} | sizes | {name: getattr(found, name, None) for name in names}

    def conclude(
        self, pixel_scale: float | None, failures: list[Failure], n_analyzed: int, n_reused: int
    ) -> Survey:
        present = [row["class"] for row in self._rows]
        classes = [c for c in (*CLASSES, UNCLASSIFIED) if c in PAPERS_CLASSES or c in present]
        groups = [*classes, "simple", "complex", "all"]
        correlations = {
            (group, part, size): self._correlate(group, part, size)
            for group in groups
            for part in PARTS
            for size in CORRELATED_SIZES
        }
        rows = {
            "regions": self._rows,
            "table1": [{"group": g, "count": sum(map(present.count, members(g)))} for g in groups],
            "table2": list(self._table2(groups)),
            "histograms": list(self._histograms(groups)),
            "canonical": list(_canonical_rows(correlations)),
            "partial": list(_partial_rows(correlations)),
            "hellinger": list(self._hellinger()),
            "failures": [asdict(failure) for failure in failures],
        }
        meta = {"pixel_scale": pixel_scale, "settings": asdict(self._settings)}
        return Survey(
            tables={name: rows_table(lines, meta) for name, lines in rows.items()},
            correlations=correlations,
            classes=tuple(name for name in classes if name in present),
            settings=self._settings,
            pixel_scale=pixel_scale,
            failures=tuple(failures),
            notes=self._notes,
            n_analyzed=n_analyzed,
            n_reused=n_reused,
        )


def _canonical_rows(correlations: dict[tuple[str, str, int], Correlations]) -> Iterator[Row]:
    for (group, part, size), found in correlations.items():
        if size == CORRELATED_SIZES[0] and found.cca:
            for i, line in enumerate(found.cca.to_table(), 1):
                yield {
                    "part": part,
                    "group": group,
                    "pair": i,
                    **line,
                    "n_patches": found.moments.n,
                }


def _partial_rows(correlations: dict[tuple[str, str, int], Correlations]) -> Iterator[Row]:
    """A line for each row of each matrix, padded with NaN to the largest."""
    width = 2 * max(CORRELATED_SIZES) ** 2
    for (group, part, size), found in correlations.items():
        if found.partial:
            both = np.stack([found.partial.matrix, found.partial.threshold], axis=1)
            padded = np.pad(both, [(0, 0), (0, 0), (0, width - len(both))], constant_values=np.nan)
            for i, (values, thresholds) in enumerate(padded):
                where = {"part": part, "group": group, "size": size, "column": i}
                yield where | {"correlations": values, "thresholds": thresholds}
