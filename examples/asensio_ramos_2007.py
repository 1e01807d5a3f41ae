"""Draws the figures of Asensio Ramos et al. (2007), and prints the values that they show.

    python examples/asensio_ramos_2007.py FOLDER [OBSERVATIONS ...]

Figures 2 to 5 and 7 come from synthesis. Figures 1 and 6 need observations: each is a file
or a folder that `fastid.spectra.read` takes without options.
"""

import argparse
from pathlib import Path

import numpy as np

import fastid
from fastid import datasets, spectra
from fastid.plot import grid_figure

K = 10  # at which values are printed


def panels(count, title):
    return grid_figure(count, 2, (4.6, 3.4), title)


def show(curves, ax, title):
    curves.plot(ax).set_title(title)
    values = ", ".join(f"{key}: {value:.1f}" for key, value in curves.at(K).items())
    print(f"  {title}; {curves.legend}: {values}")


def figure1(observed):
    figure, axes = panels(2 * len(observed), "Figure 1: the profiles with the strongest Stokes V")
    for (name, profiles), pair in zip(observed.items(), np.reshape(axes, (-1, 2)), strict=True):
        rows = profiles.values.reshape(-1, *profiles.values.shape[-2:]) / profiles.continuum
        chosen = rows[np.argsort(-np.nan_to_num(rows[:, -1].std(axis=1)))[:3]]
        for ax, part in zip(pair, (0, -1), strict=True):
            ax.plot(profiles.grid, chosen[:, part].T, linewidth=1)
            ax.set(xlabel="Wavelength", ylabel=f"{(profiles.stokes or 'I')[part]} / continuum")
            ax.set_title(name, parse_math=False)
            ax.ticklabel_format(useOffset=False)
    return figure


def figure2():
    figure, axes = panels(2, "Figure 2: one profile, shifted at random")
    for ax, vertical in zip(axes, ("none", "independent"), strict=True):
        curve = fastid.mle_curve(datasets.shifted_profiles(vertical=vertical, rng=0))
        curve.plot(ax).set_title(f"Vertical shift: {vertical}")
        print(f"  vertical shift {vertical}: {curve.inverse[curve.k == K][0]:.2f}")
    return figure


def figure3():
    figure, axes = panels(4, "Figure 3: pure noise")
    for ax, width in zip(axes, (10, 50, 100, 230), strict=True):
        sizes = (500, 1000, 2000, 4000)
        curves = {n: fastid.mle_curve(datasets.gaussian(n, width, rng=0)) for n in sizes}
        show(spectra.Curves(curves, "Profiles"), ax, f"{width} wavelengths")
    return figure


def figure4(database):
    figure, axes = panels(2, "Figure 4: Milne-Eddington profiles from their first components")
    for ax, name in zip(axes, "IV", strict=True):
        curves = spectra.by_components(database, name, k=K)
        show(curves, ax, f"Stokes {name}, saturating at {curves.saturation}")
    return figure


def figure5(database):
    figure, axes = panels(2, "Figure 5: the same profiles with noise")
    for ax, name in zip(axes, "IV", strict=True):
        show(spectra.by_noise(database, name, rng=0), ax, f"Stokes {name}")
    return figure


def figure6(observed):
    figure, axes = panels(2, "Figure 6: observations")
    polarised = {name: profiles for name, profiles in observed.items() if "V" in profiles.stokes}
    for ax, name, sets in zip(axes, "IV", (observed, polarised), strict=True):
        if sets:
            show(spectra.compare(sets, name, rng=0), ax, f"Stokes {name}")
    return figure


def figure7(n_profiles):
    figure, axes = panels(2, "Figure 7: LTE profiles from nine parameters")
    windows = datasets.lte_profiles(n_profiles, rng=0)
    for ax, name in zip(axes, "IV", strict=True):
        show(spectra.by_lines(windows, name), ax, f"Stokes {name}")
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="its figure1.png to figure7.png are replaced")
    parser.add_argument("observations", type=Path, nargs="*")
    parser.add_argument("--profiles", type=int, help="default: the paper's 6,200 and 10,000")
    options = parser.parse_args()
    observed = {path.name: spectra.read(path) for path in options.observations}
    database = datasets.stokes_profiles(options.profiles or 6200, rng=0)
    jobs = {2: (figure2,), 3: (figure3,), 4: (figure4, database), 5: (figure5, database)}
    jobs[7] = figure7, options.profiles or 10_000
    if observed:
        jobs |= {1: (figure1, observed), 6: (figure6, observed)}
    options.folder.mkdir(parents=True, exist_ok=True)
    for number, (draw, *arguments) in sorted(jobs.items()):
        print(f"Figure {number}")
        draw(*arguments).savefig(options.folder / f"figure{number}.png", dpi=80)


if __name__ == "__main__":
    main()
