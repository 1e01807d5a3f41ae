import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastid
from fastid import datasets, spectra
from fastid.spectra import assess, check_model, noise_level

CLEAN = datasets.stokes_profiles(3000, n_wavelengths=112, rng=0)


def noisy(X, sigma):
    return X + np.random.default_rng(1).normal(scale=sigma, size=X.shape)


@given(st.sampled_from([60, 500, 5000]), st.sampled_from([50, 200]), st.integers(-200, 200))
def test_the_noise_level_is_recovered(n_rows, n_columns, exponent):
    X = datasets.cube(n_rows, 3, n_features=n_columns, noise=1e-3, rng=0) * 10.0**exponent
    assert noise_level(X) == pytest.approx(1e-3 * 10.0**exponent, rel=0.08, abs=0)


@pytest.mark.parametrize("part", [0, 1, 3])
@pytest.mark.parametrize("sigma", [1e-5, 1e-4, 1e-3, 1e-2, 1e-1])
def test_the_verdict_follows_the_true_rise(part, sigma):
    X = CLEAN.stokes[:, part]
    found = assess(noisy(X, sigma))
    raised = found.estimate.dimension / fastid.mle(X).dimension
    assert found.noise_driven == (raised > 1.4) or 1.15 < raised < 1.7
    assert ("noise drives" in found.verdict) == found.noise_driven


def test_curvature_is_not_noise_and_few_columns_are_unknown():
    rng = np.random.default_rng(0)
    assert not assess(
        np.sin(rng.random((5000, 2)) @ rng.normal(scale=9, size=(2, 30)))
    ).noise_driven
    roll = assess(datasets.swiss_roll(3000, rng=0))
    assert (roll.noise_driven, roll.flat_range[0]) == (None, 5)
    assert roll.flat_dimension == pytest.approx(2, abs=0.1)
    assert assess(datasets.swiss_roll(3000, rng=0), noise=0).noise_driven is False


def test_a_larger_k_can_escape_the_noise():
    X = datasets.sphere(3000, 2, n_features=50, noise=0.012, rng=0)
    found = assess(X, 10)
    assert found.noise_driven
    assert not assess(X, found.clean_k).noise_driven
    assert assess(datasets.gaussian(2000, 50, rng=0)).flat_range is None


def test_the_model_check():
    three = datasets.sphere(3000, 3, n_features=40, noise=1e-4, rng=0)
    many = datasets.gaussian(500, 12, n_features=60, rng=0)
    cases = [(three, 3), (three, 5), (noisy(three, 0.3), 2), (many, 7), (many, 12)]
    checks = [check_model(*case) for case in cases]
    assert [check.answer for check in checks] == [
        "yes",
        "no",
        "undetermined",
        "yes",
        "undetermined",
    ]
    assert "noise drives" in checks[2].reason
    assert "lower bound" in checks[4].reason


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@pytest.mark.parametrize(("pattern", "measured"), [("SP4D*", 2.9e-4), ("SP3D*", 1.2e-3)])
def test_real_slits_against_their_continuum_noise(data, pattern, measured):
    slits = spectra.read(sorted(data.glob(f"hinode_sp/{pattern}")))
    found = {name: assess(slits, stokes=name) for name in "IQUV"}
    assert [one.noise_driven for one in found.values()] == [False, True, True, True]
    for name in "QUV":
        assert found[name].noise / slits.continuum == pytest.approx(measured, rel=0.2)
        assert assess(slits, stokes=name, noise=measured * slits.continuum).noise_driven


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
def test_repeats_and_blank_borders_change_nothing():
    X = noisy(CLEAN.stokes[:1000, 3], 1e-2)
    plain = assess(X)
    for padded in (np.vstack([X, np.zeros((2500, 112))]), X.repeat(3, axis=0)):
        found = assess(padded)
        assert (found.noise, found.noise_share) == pytest.approx(
            (plain.noise, plain.noise_share), rel=0.03
        )


def test_given_noise_is_weighted_like_measured_noise():
    X = noisy(CLEAN.stokes, 3e-3)
    assert assess(X, noise=3e-3).noise == pytest.approx(assess(X).noise, rel=0.15)
    with pytest.raises(ValueError, match="whole scatter"):
        assess(X, noise=30)


def test_resampled_noise_is_not_called_harmless():
    coarse = noisy(CLEAN.stokes[:, 3, ::2], 3e-2)
    fine = np.array([np.interp(np.linspace(0, 55, 168), np.arange(56), row) for row in coarse])
    assert check_model(fine, 20).answer == "undetermined"
