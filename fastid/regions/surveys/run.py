"""Runs a survey: analyses the rows that need it, then pools what is stored."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..._version import __version__
from ...options import Progress
from ..scene import rebinning_factor
from ..settings import Settings
from .entries import Entry, Source, read_entries
from .result import Failure, Survey
from .store import Store
from .tally import Tally
from .tasks import Inspection, analyse_to_fits, digest_of, inspect
from .workers import Workers, start_workers

INSPECTING_SHARE = 0.1  # of the progress


class _Run:
    def __init__(self, store: Store, sources: Iterable[Source], progress: Progress) -> None:
        self.store, self.progress = store, progress or (lambda share: None)
        self.cards = {source: store.read_cards(source) for source in sources}
        self.inspections: dict[Source, Inspection] = {}
        self.errors: dict[Source, str] = {}
        self.analysed: set[Source] = set()

    def _fail(self, source: Source, error: BaseException) -> None:
        self.inspections.pop(source, None)
        self.errors[source] = " ".join(str(error).split()) or type(error).__name__

    def inspect(self, workers: Workers) -> None:
        tasks = {
            source: (source, Inspection(c["INPUT_DIGEST"], c["INPUT_SCALE"]) if c else None)
            for source, c in self.cards.items()
        }
        for done, (source, outcome) in enumerate(workers.run(inspect, tasks), 1):
            if isinstance(outcome, BaseException):
                self._fail(source, outcome)
            else:
                self.inspections[source] = outcome
            self.progress(INSPECTING_SHARE * done / len(tasks))

    def coarsest_scale(self) -> float | None:
        return max((found.pixel_scale for found in self.inspections.values()), default=None)

    def common_scale(self, workers: Workers, settings: Settings) -> float | None:
        """The coarsest of a row that can be analysed: one that fails must not rebin the others."""
        while scales := {source: found.pixel_scale for source, found in self.inspections.items()}:
            coarsest = max((s for s in self.cards if s in scales), key=scales.__getitem__)
            if rebinning_factor(min(scales.values()), scales[coarsest]) == 1:
                return scales[coarsest]
            self.analyse(workers, settings, scales[coarsest], [coarsest], None)
            if coarsest in self.inspections:
                return scales[coarsest]
        return None

    def analyse(
        self,
        workers: Workers,
        settings: Settings,
        pixel_scale: float,
        sources: Iterable[Source],
        progress: Progress,
    ) -> None:
        tasks = {}
        for source in (source for source in sources if source in self.inspections):
            found = self.inspections[source]
            # By its own factor, so that a slight change in the common scale redoes nothing.
            factor = rebinning_factor(found.pixel_scale, pixel_scale)
            own = asdict(settings) | {"rebin": None if factor == 1 else factor * found.pixel_scale}
            key = digest_of(found.digest, round(factor, 9), own | {"rebin": None}, __version__)
            if self.cards[source].get("SURVEY_KEY") != key:
                cards = {"input_digest": found.digest, "input_scale": found.pixel_scale}
                tasks[source] = source, own, cards | {"survey_key": key}
        threads = workers.threads_each(len(tasks))
        whole = {source: (*task, threads, workers.watch) for source, task in tasks.items()}
        for done, (source, outcome) in enumerate(workers.run(analyse_to_fits, whole), 1):
            if isinstance(outcome, BaseException):
                self._fail(source, outcome)
            else:
                self.store.write_region(source, outcome)
                self.cards[source] = {"SURVEY_KEY": tasks[source][2]["survey_key"]}
                self.analysed.add(source)
            if progress:
                progress(1 - (1 - INSPECTING_SHARE) * (1 - done / len(tasks)))

    def pool(self, entries: list[Entry], settings: Settings) -> tuple[Tally, list[Failure]]:
        """In the table's order, so that how the rows were run leaves no trace."""
        tally, failures = Tally(settings), []
        for entry in entries:
            error = entry.error if entry.source is None else self.errors.get(entry.source)
            if error is None and entry.source:
                tally.add(entry, self.store.name_of(entry.source), self.store.read(entry.source))
            else:
                failures.append(Failure(entry.row, entry.name, str(error)))
        return tally, failures


def survey(
    table: Any,
    output: str | os.PathLike[str],
    *,
    executor: Any = None,
    figures: bool = True,
    overwrite: bool = False,
    n_threads: int | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Survey:
    """Analyses many regions, and writes the paper's tables and figures to a folder.

    A second run analyses only the rows whose files or settings have changed. A row that
    fails is listed in the result's `failures`, and the others finish.

    Parameters
    ----------
    table : path, Table, DataFrame or list of dicts
        With the columns continuum and magnetogram, and those of docs/survey.md.
    executor : str, distributed.Client or concurrent.futures.Executor, optional
        A Dask scheduler's address, or where else to run. By default, this machine.
    overwrite : bool
        Replace files in `output` that no survey wrote.
    **settings
        The fields of `Settings`. `rebin` defaults to the coarsest row's pixel scale.
    """
    chosen, entries = Settings(**settings), read_entries(table)
    store = Store(Path(output), Path(table) if isinstance(table, str | os.PathLike) else None)
    store.claim(overwrite)
    run = _Run(store, (entry.source for entry in entries if entry.source), progress)
    with start_workers(executor, n_threads) as workers:
        run.inspect(workers)
        if pixel_scale := chosen.rebin or run.common_scale(workers, chosen):
            run.analyse(workers, chosen, pixel_scale, list(run.cards), progress)
    pixel_scale = chosen.rebin or run.coarsest_scale() or pixel_scale
    tally, failures = run.pool(entries, chosen)
    n_analyzed = len(run.analysed - set(run.errors))
    result = tally.conclude(pixel_scale, failures, n_analyzed, len(run.inspections) - n_analyzed)
    store.write_summary(result, figures)
    return result
