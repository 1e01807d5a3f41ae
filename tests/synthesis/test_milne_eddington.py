import numpy as np
import pytest
from astropy import units
from astropy.io import fits
from numpy.testing import assert_allclose

from fastid.synthesis import FE_6173, FE_6301, FE_6302, Line, milne_eddington

ATMOSPHERE = {
    "field": 1000, "inclination": 45, "azimuth": 30, "velocity": 0, "doppler_width": 0.03,
    "damping": 0.2, "eta0": 10, "s0": 0.2, "s1": 0.8,
}  # fmt: skip
# With their effective Lande factors; the last two have J falling by one, and half-integer J.
LINES = [
    (FE_6301, 5 / 3),
    (FE_6302, 2.5),
    (Line(15652.874, 5, 4, 1.510, 1.499), 1.532),
    (Line(8740.92, 3.5, 4.5, 12 / 7, 14 / 9), 23 / 18),
]


def test_vector():
    stokes = milne_eddington(FE_6302.wavelength - 0.05, FE_6302, **ATMOSPHERE)
    assert_allclose(stokes[:, 0], [0.526922, 0.006735, 0.062112, 0.206338], atol=1e-6)


def test_quantities_are_converted():
    given = ATMOSPHERE | {"field": 0.1 * units.T, "inclination": np.pi / 4 * units.rad}
    expected = milne_eddington(6302.45, FE_6302, **ATMOSPHERE)
    assert_allclose(milne_eddington(630.245 * units.nm, FE_6302, **given), expected)


def test_against_p_milos(data):
    folder = data / "reference/synth_pmilos"
    _, offsets, *expected = np.loadtxt(folder / "synthesis_results.per").T
    stokes = 0.85 * milne_eddington(
        FE_6173.wavelength + offsets / 1000, FE_6173, field=1200, inclination=130, azimuth=25,
        velocity=0.5, doppler_width=0.07, damping=0.05, eta0=14, s0=0.2, s1=0.75,
    )  # fmt: skip
    stokes[0] += 0.15 * fits.getdata(folder / "straylight.fits")[0]
    assert_allclose(stokes, expected, atol=1e-5)


@pytest.mark.parametrize(("line", "g_effective"), LINES)
def test_weak_field_limit(line, g_effective):
    wavelengths = line.wavelength + np.linspace(-0.2, 0.2, 4001)
    intensity, _, _, v = milne_eddington(wavelengths, line, **ATMOSPHERE | {"field": 1})
    splitting = 4.6686e-13 * line.wavelength**2 * g_effective * np.cos(np.pi / 4)
    assert_allclose(v, -splitting * np.gradient(intensity, wavelengths), atol=2e-3 * v.max())


@pytest.mark.parametrize("line", [line for line, _ in LINES])
def test_symmetry_about_line_centre(line):
    stokes = milne_eddington(line.wavelength + np.linspace(-0.3, 0.3, 61), line, **ATMOSPHERE)
    assert_allclose(stokes, stokes[:, ::-1] * [[1], [1], [1], [-1]], atol=1e-9)


def test_the_anomalous_pattern_of_6301():
    shifts, strengths = FE_6301.zeeman_pattern(0)
    assert_allclose([shifts, strengths], [np.array([-2, -1, 1, 2]) / 3, [0.4, 0.1, 0.1, 0.4]])


def test_parameters_broadcast():
    wavelengths = np.linspace(6301, 6303, 3000)
    varied = ATMOSPHERE | {"field": np.arange(12)[:, None] * 100, "azimuth": [0, 30]}
    lines = {FE_6301: 1, FE_6302: 0.36}
    stokes = milne_eddington(wavelengths, lines, **varied)
    assert stokes.shape == (12, 2, 4, 3000)
    assert_allclose(stokes[10, 1], milne_eddington(wavelengths, lines, **ATMOSPHERE))


@pytest.mark.parametrize("change", [{"doppler_width": 0}, {"damping": -1}, {"field": np.nan}])
def test_unphysical_parameters_are_refused(change):
    with pytest.raises(ValueError, match="must be"):
        milne_eddington([6302.5], FE_6302, **ATMOSPHERE | change)
