"""Pictures of Fisher separability, drawn through pyplot as scikit-dimension's users expect."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from .dimension import draw_points


def show_separability(
    alphas: NDArray[Any], dimensions: NDArray[Any], chances: NDArray[Any], chosen: int
) -> None:
    """`chances` has each row's chance of being inseparable, for each alpha."""
    from matplotlib import pyplot

    _, (profile, spread, mean) = pyplot.subplots(1, 3, figsize=(12, 3.6), layout="constrained")
    draw_points("α", alphas, "Dimension", dimensions, "", profile)
    profile.plot(alphas[chosen], dimensions[chosen], "rx", markersize=12)
    spread.hist(chances[chosen][np.isfinite(chances[chosen])], bins=30, color="0.6")
    spread.set(xlabel=f"Chance of being inseparable at α = {alphas[chosen]:.2f}", ylabel="Rows")
    draw_points("α", alphas, "Mean chance", np.nanmean(chances, axis=1), "", mean).set_yscale("log")
    pyplot.show()


def draw_edges(ends: NDArray[Any], opacity: float) -> None:
    """On the current axes. `ends` is [edge][end][x or y]."""
    from matplotlib import pyplot

    pyplot.gca().add_collection(LineCollection(list(ends), colors="black", alpha=opacity))
    pyplot.gca().autoscale_view()
