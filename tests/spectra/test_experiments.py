import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA

import fastid
from fastid import datasets, spectra

MODELS = datasets.stokes_profiles(1500, n_wavelengths=60, rng=0)
PROFILES = spectra.Spectra(MODELS.stokes, wavelengths=MODELS.wavelengths)


def test_joined_parameters_weigh_alike_unless_told_otherwise():
    joined = PROFILES.samples("I+V")
    assert joined[:, :60].var(axis=0).sum() == pytest.approx(joined[:, 60:].var(axis=0).sum())
    assert np.array_equal(PROFILES.samples("IV", [1, 2])[:, 60:], 2 * MODELS.stokes[:, 3])
    assert np.array_equal(PROFILES.samples("v"), MODELS.stokes[:, 3])
    noise = np.random.default_rng(0).normal(size=MODELS.stokes.shape) * [
        [0.03],
        [0.01],
        [0.01],
        [0.01],
    ]
    weights = spectra.Spectra(MODELS.stokes + noise).weights(weights="noise")
    np.testing.assert_allclose(weights, [1, 3, 3, 3], rtol=0.2)


def test_windows_smoothing_and_normalising():
    grid = PROFILES.select([(6301, 6302), (6303.1, 6303)], exclude=[(6301.4, 6301.6)]).grid
    assert len(grid) == 27 + 3 - 5
    smooth = PROFILES.smooth(7)
    np.testing.assert_allclose(smooth.values[..., 1], MODELS.stokes[..., 7:14].mean(axis=-1))
    dimmed = spectra.Spectra(MODELS.stokes * np.linspace(1, 9, 1500)[:, None, None])
    np.testing.assert_allclose(dimmed.normalize().values, MODELS.stokes, atol=0.04)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PROFILES.select([(1, 2)]), "run from 6300.9 to 6303.1"),
        (lambda: PROFILES.samples("IW"), "letters of IQUV"),
        (lambda: PROFILES.samples("IV", [1, 2, 3]), "2 numbers"),
        (lambda: PROFILES.smooth(61), "at most 60"),
        (lambda: spectra.Spectra(MODELS.stokes[:, 0]), "are not"),
        (lambda: spectra.by_lines({"a": PROFILES, "b": MODELS.stokes[1:]}), "same pixels"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_curves_by_stokes_and_by_lines():
    curves = spectra.by_stokes(MODELS, k_max=30)
    assert curves.at()["Q"] == pytest.approx(fastid.mle(MODELS.stokes[:, 1]).dimension)
    assert (len(curves.plot().lines), len(curves.to_table())) == (4, 4 * 28)
    halves = {"a": MODELS.stokes[..., :30], "b": MODELS.stokes[..., 30:]}
    assert spectra.by_lines(halves, "V", k_max=20).at()["a + b"] == pytest.approx(curves.at()["V"])


def test_sets_are_compared_at_equal_size():
    doubled = np.vstack([MODELS.stokes[:400]] * 2)
    curves = spectra.compare({"all": MODELS, "some": doubled}, "I", rng=0).curves
    assert [curve.n_samples for curve in curves.values()] == [400, 400]


def test_components_saturate():
    curves = spectra.by_components(MODELS, "V", k_max=20)
    expected = fastid.mle(PCA(4).fit_transform(MODELS.stokes[:, 3])).dimension
    assert curves.at()[4] == pytest.approx(expected)
    assert curves.saturation in (6, 10, 20)
    assert spectra.by_components(datasets.gaussian(500, 90, rng=0), k_max=20).saturation is None


def test_added_noise_is_in_units_of_the_continuum():
    found = [
        spectra.by_noise(scale * MODELS.stokes, "V", k_max=20, rng=0).at() for scale in (1, 5e4)
    ]
    assert found[0] == pytest.approx(found[1])
    assert found[0][1e-4] < 1.05 * found[0][0] < found[0][1e-2] / 1.4


def test_the_figure_script(tmp_path):
    np.save(tmp_path / "slit.npy", MODELS.stokes[:300])
    script = Path(__file__).parents[2] / "examples/asensio_ramos_2007.py"
    arguments = script, tmp_path, tmp_path / "slit.npy", "--profiles", "300"
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    assert len(list(tmp_path.glob("figure?.png"))) == 7


def test_noise_added_to_counts_is_in_units_of_the_continuum():
    unit, counts = (
        spectra.by_noise(MODELS.stokes[:, 0] * scale, rng=0).at() for scale in (1, 2.0**14)
    )
    assert counts == pytest.approx(unit)


def test_groups_may_be_given_as_text_and_other_axes_are_refused():
    profiles = datasets.stokes_profiles(100, n_wavelengths=20, noise=1e-4, rng=0)
    assert list(spectra.by_stokes(profiles, "I+V,q").curves) == ["I+V", "Q"]
    for call in (spectra.by_stokes, spectra.assess):
        with pytest.raises(ValueError, match="leave out axis"):
            call(profiles, axis=0)
