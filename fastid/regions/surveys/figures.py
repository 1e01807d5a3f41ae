"""Chooses what goes in each of the paper's figures. `fastid.plot` draws them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import plot
from ..results import CORRELATED_SIZES, PARTS
from .classes import CLASSES, in_greek
from .result import Survey

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLORS = {name: f"C{i}" for i, name in enumerate(CLASSES)} | {"simple": "C0", "complex": "C3"}


def _series(group: str, *values: Any) -> plot.Series:
    return plot.Series(in_greek(group), COLORS.get(group, "0.4"), *values)


def _title(survey: Survey, text: str) -> str:
    return f"{text} ({survey.n_regions} regions, {survey.pixel_scale:.3g} arcsec a pixel)"


def _histograms(
    survey: Survey, measure: str, groups: Sequence[str], label: str
) -> list[plot.Panel]:
    table, panels = survey.tables["histograms"], []
    for part in PARTS:
        lines = table[(table["measure"] == measure) & (table["part"] == part)]
        chosen = {group: lines[lines["group"] == group] for group in groups}
        series = [
            _series(group, np.r_[bins["low"], bins["high"][-1]], np.asarray(bins["count"]))
            for group, bins in chosen.items()
            if bins["count"].sum()
        ]
        panels.append(plot.Panel(part.capitalize(), label, "Share", series, histogram=True))
    return panels


def _against_size(survey: Survey, column: str, label: str) -> plot.Panel:
    table = survey.tables["regions"]
    series = [
        _series(name, *(table[table["class"] == name][c] for c in ("sunspot_n_pixels", column)))
        for name in survey.classes
    ]
    return plot.Panel(column.split("_")[0].capitalize(), "Sunspot pixels", label, series)


def figure03(survey: Survey) -> "Figure":
    panels = _histograms(survey, "knn_means", survey.classes, "A region's mean dimension")
    return plot.draw_panels(panels, 2, _title(survey, "Mean k-NN dimension"))


def figure04(survey: Survey) -> "Figure":
    panels = _histograms(survey, "knn_pooled", survey.classes, "A patch's dimension")
    return plot.draw_panels(panels, 2, _title(survey, "Pooled k-NN dimension"))


def figure05(survey: Survey) -> "Figure":
    matrices = {
        f"{part.capitalize()}, {size} x {size}": survey.correlations[
            "all", part, size
        ].flagged_partial()
        for part in PARTS
        for size in CORRELATED_SIZES
    }
    title = _title(survey, "Partial correlations")
    return plot.draw_partial_matrices(matrices, 2, survey.settings.field_name, title)


def figure06(survey: Survey) -> "Figure":
    partial = survey.correlations["all", "sunspot", CORRELATED_SIZES[-1]].partial
    names = "continuum", survey.settings.field_name
    titles = [f"{other} with the\ncentre of {centre}" for centre in names for other in names]
    patches = (
        (partial.center_patches(zeroed=False), partial.center_patches() != 0) if partial else None
    )
    title = _title(survey, "Partial correlations in sunspots")
    return plot.draw_center_patches(patches, titles, title)


def figure07(survey: Survey) -> "Figure":
    matrices = {
        in_greek(name): found
        for name in survey.classes
        if (found := survey.correlations[name, "sunspot", CORRELATED_SIZES[0]].flagged_partial())
    }
    if len(matrices) > 1:
        (first, (one, passed)), (second, (other, also)) = list(matrices.items())[:2]
        matrices[f"|{first}| less |{second}|"] = np.abs(one) - np.abs(other), passed | also
    title = _title(survey, "Partial correlations in sunspots,\nby class")
    n_columns = 2 if len(matrices) == 4 else int(np.clip(len(matrices), 1, 3))
    return plot.draw_partial_matrices(
        matrices or {"": None}, n_columns, survey.settings.field_name, title
    )


def figure08(survey: Survey) -> "Figure":
    table = survey.tables["regions"]
    sizes = table["sunspot_n_pixels"]
    limits = [
        plot.Series(label, color, sizes, table[f"sunspot_rho1_{name}"], "_")
        for label, color, name in (
            ("shift test's threshold", "black", "threshold"),
            ("paper's threshold", "magenta", "pairwise_threshold"),
        )
    ]
    scatter = _against_size(survey, "sunspot_rho1", "ρ₁")
    scatter.series.extend(limits)
    panels = [*_histograms(survey, "rho1", ["all"], "ρ₁"), scatter]
    return plot.draw_panels(panels, 3, _title(survey, "First canonical correlation"))


def figure09(survey: Survey) -> "Figure":
    panels = _histograms(survey, "rho1", ["simple", "complex"], "ρ₁")
    for i, test in enumerate(survey.tables["hellinger"]):
        if np.isfinite(test["pvalue"]):
            found = f": Hellinger H² = {test['squared']:.3f}, p = {test['pvalue']:.2g}"
            panels[i] = panels[i]._replace(title=panels[i].title + found)
    return plot.draw_panels(panels, 2, _title(survey, "Simple and complex regions"))


def _canonical(survey: Survey, group: str, part: str) -> Any:
    return survey.correlations[group, part, CORRELATED_SIZES[0]].cca


def _curve(label: str, color: str, found: Any) -> plot.Series:
    return plot.Series(label, color, found.correlations, found.pvalues <= found.alpha)


def figure10(survey: Survey) -> "Figure":
    found = {part: _canonical(survey, "all", part) for part in PARTS}
    curves = [_curve(part, f"C{i}", one) for i, (part, one) in enumerate(found.items()) if one]
    spots = found["sunspot"]
    pairs = zip(spots.x_patches[:6], spots.y_patches, strict=False) if spots else ()
    patches = {f"Pair {number}": pair for number, pair in enumerate(pairs, 1)}
    title = _title(survey, "Pooled canonical correlations, and the sunspots' patches")
    return plot.draw_canonical(curves, patches, survey.settings.field_name, title)


def figure11(survey: Survey) -> "Figure":
    found = {name: one for name in survey.classes if (one := _canonical(survey, name, "sunspot"))}
    curves = [_curve(in_greek(name), COLORS.get(name, "0.4"), one) for name, one in found.items()]
    patches = {in_greek(name): (one.x_patches[0], one.y_patches[0]) for name, one in found.items()}
    title = _title(survey, "Canonical correlations in sunspots, and the first pair of patches")
    return plot.draw_canonical(curves, patches, survey.settings.field_name, title)


def spot_size(survey: Survey) -> "Figure":
    panels = [
        _against_size(survey, f"{part}_{column}", label)
        for column, label in (("knn_mean", "Mean k-NN dimension"), ("rho1", "ρ₁"))
        for part in PARTS
    ]
    return plot.draw_panels(panels, 2, _title(survey, "Against the size of the spots"))
