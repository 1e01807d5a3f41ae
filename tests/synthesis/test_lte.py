from dataclasses import replace

import numpy as np
import pytest
from scipy.special import wofz

from fastid import datasets
from fastid.synthesis import (
    FE_6301,
    FE_6302,
    FE_15648,
    FE_15652,
    MN_8741,
    Atmosphere,
    Hyperfine,
    hsra,
    lte,
    transfer,
)
from fastid.synthesis.opacity import Gas
from fastid.synthesis.voigt import PatternProfiles

GRID = np.linspace(6300.9, 6303.1, 112)
PAIR = FE_6301, FE_6302


@pytest.mark.parametrize("model", ["model1", "model2"])
def test_agrees_with_sir(data, model):
    folder = data / "reference/synth_sir_6302"
    columns = np.loadtxt(folder / f"{model}.mod", skiprows=1).T
    tau, temperature, _, micro, field, velocity, inclination, azimuth, _, pressure, _ = columns
    atmosphere = Atmosphere(
        tau, temperature, pressure, micro / 1e5, velocity / 1e5, field, inclination, azimuth
    )
    _, offsets, *expected = np.loadtxt(folder / f"{model}.per").T
    lines = [
        replace(
            line, atomic=line.atomic._replace(log_gf=log_gf, sigma=sigma / 2.8003e-17, alpha=alpha)
        )
        for line, (log_gf, alpha, sigma) in zip(
            PAIR, [(-0.75, 0.243, 2.352e-14), (-1.236, 0.24, 2.3976e-14)], strict=True
        )
    ]
    found = lte(FE_6301.wavelength + offsets / 1e3, lines, atmosphere, macroturbulence=1)
    assert np.abs(found - expected).max() < 0.01


@pytest.mark.parametrize("line", [FE_6301, FE_15652, MN_8741])
def test_pattern_profiles_are_sums_of_faddeeva_functions(line):
    scale = line.wavelength / 6300
    grid = line.wavelength + scale * np.linspace(-0.7, 1.6, 93)
    widths, dampings = scale * np.array([0.025, 0.04, 0.05]), np.array([0.005, 0.2, 1.0])
    velocities, fields = np.array([-2, 0, 1.5]), np.array([0, 777.0, 2500])
    profiles = PatternProfiles(line, grid, widths[0], 2500, 2)
    found = profiles(np.ones(3), widths, dampings, velocities, fields, (-1, 0, 1))
    for q, each in zip((-1, 0, 1), found, strict=True):
        for i, profile in enumerate(each):
            shifts, strengths = line.components(q, fields[i])
            offsets = grid - line.wavelength * (1 + velocities[i] / 299_792.458) - shifts[:, None]
            expected = strengths @ wofz(offsets / widths[i] + 1j * dampings[i])
            np.testing.assert_allclose(profile, expected, atol=4e-4)


@pytest.mark.parametrize("line", [MN_8741, replace(FE_6301, hyperfine=Hyperfine(1.5, 0.01, -0.02))])
@pytest.mark.parametrize("field", [0, 300, 3000])
def test_hyperfine_patterns_keep_their_strength_and_centre(line, field):
    for q in (-1, 0, 1):
        shifts, strengths = line.components(q, field)
        plain = replace(line, hyperfine=None).components(q, field)
        assert (strengths.sum(), strengths @ shifts) == pytest.approx((1, np.dot(*plain)), abs=1e-9)
    if field == 0:  # only F' - F of 0 or 1 is allowed
        distinct = len(np.unique(line.components(0, 0)[0].round(7)))
        assert distinct == (15 if line is MN_8741 else 10)


def test_the_solver_reproduces_milne_eddington():
    rng, tau = np.random.default_rng(0), 10 ** np.linspace(1.4, -6, 75)
    eta, rho = rng.normal(size=(2, 3))
    matrix = np.block([[0, eta], [eta[:, None], np.cross(rho, np.eye(3))]]) + 5 * np.eye(4)
    vector = np.broadcast_to((eta + 1j * rho)[:, None, None], (3, 75, 1))
    found = transfer.integrate(tau, 0.2 + 0.8 * tau[:, None], np.full((75, 1), 5.0), vector)
    expected = 0.8 * np.linalg.inv(matrix)[:, 0] + [0.2, 0, 0, 0]
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-5)


def test_published_opacities_and_line_depths():
    gas = Gas(np.array(6390.0), np.array(10**5.125))
    assert gas.electron_pressure == pytest.approx(57.5, rel=0.01)
    found = np.array([gas.continuum(5000), gas.continuum(15650)]) / gas.electron_pressure * 57.44
    np.testing.assert_allclose(found, [1.5904e-24, 8.693e-25], rtol=1e-3)
    lines = [*PAIR, FE_15648, FE_15652, replace(MN_8741, hyperfine=None)]
    cores = [lte(line.wavelength + np.array([0, 9]), line, hsra())[0] for line in lines]
    np.testing.assert_allclose(
        cores, [[c, 1] for c in (0.225, 0.265, 0.614, 0.694, 0.75)], atol=0.006
    )


def test_the_vertical_shortcut_and_the_filling_factor():
    settings = {"field": [300, 1200], "velocity_gradient": 0.3}
    vertical = lte(GRID, PAIR, hsra(**settings))
    np.testing.assert_allclose(
        lte(GRID, PAIR, hsra(**settings, inclination=0.01)), vertical, atol=6e-3
    )
    mixed = lte(GRID, PAIR, hsra(**settings), filling_factor=0.25)
    quiet = lte(GRID, PAIR, hsra(velocity_gradient=0.3))
    np.testing.assert_allclose(mixed, 0.25 * vertical + 0.75 * quiet, atol=1e-4)
    assert vertical[1, 3, 76] > 0.1  # the blue lobe


def test_the_data_set():
    windows = datasets.lte_profiles(70, rng=0)
    assert [one.stokes.shape for one in windows.values()] == [(70, 4, n) for n in (112, 140, 60)]
    assert all(
        len(one.parameters) == 9 and 0.1 < one.stokes[:, 0].min() < 0.9 for one in windows.values()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((GRID, FE_15648, hsra()), "under 1%"),
        ((GRID, replace(FE_6301, atomic=None), hsra()), "atomic data"),
        ((GRID, PAIR, hsra(temperature_offset=-3000)), "over 2,000 K"),
        ((GRID, PAIR, hsra(velocity=np.nan)), "finite"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        lte(*arguments)


def test_the_perturbations_may_have_units():
    from astropy import units

    given = hsra(field=0.1 * units.T, velocity=500 * units.m / units.s, azimuth=np.pi * units.rad)
    for found, expected in zip(given, hsra(field=1000, velocity=0.5, azimuth=180), strict=True):
        np.testing.assert_allclose(found, expected)
    assert lte([6302.4, 6302.5], FE_6302, hsra(field=[])).shape == (0, 4, 2)
