"""Pictures of plain arrays. Importing this loads matplotlib."""

from .correlation import draw_correlations, draw_matrix, draw_partial_matrices
from .dimension import (
    draw_curve,
    draw_curves,
    draw_estimates,
    draw_growth,
    draw_local,
    draw_points,
    draw_scales,
    draw_shares,
    grid_figure,
    mark_estimate,
    new_figure,
)
from .region import RegionMaps, draw_regions
from .separability import draw_edges, show_separability
from .survey import Panel, Series, draw_canonical, draw_center_patches, draw_panels

__all__ = [
    "Panel",
    "RegionMaps",
    "Series",
    "draw_canonical",
    "draw_center_patches",
    "draw_correlations",
    "draw_curve",
    "draw_curves",
    "draw_edges",
    "draw_estimates",
    "draw_growth",
    "draw_local",
    "draw_matrix",
    "draw_panels",
    "draw_partial_matrices",
    "draw_points",
    "draw_regions",
    "draw_scales",
    "draw_shares",
    "grid_figure",
    "mark_estimate",
    "new_figure",
    "show_separability",
]
