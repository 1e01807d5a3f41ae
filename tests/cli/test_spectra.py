import json

import numpy as np
import pytest
from astropy.io import fits
from matplotlib.image import imread

import fastid
from fastid import datasets, spectra

MODELS = datasets.stokes_profiles(600, n_wavelengths=60, noise=1e-4, rng=0)


@pytest.fixture(autouse=True)
def cube(run):
    np.savez("cube.npz", data=MODELS.stokes.reshape(20, 30, 4, 60), wav=MODELS.wavelengths)


def test_all_four_parameters_by_default(run):
    _, out, err = run("mle cube.npz --json --plot p.png --output o.fits")
    fields = json.loads(out)
    assert list(fields) == list("IQUV")
    assert fields["U"]["dimension"] == fastid.mle(MODELS.stokes[:, 2]).dimension
    assert "took axis 2" in err
    assert (fits.getdata("o.fits").shape, fits.getheader("o.fits")["STOKES"]) == (
        (4, 20, 30),
        "I,Q,U,V",
    )
    assert imread("p.png").std() > 0


def test_one_group_with_a_window_and_a_model(run):
    line = "mle cube.npz --stokes i+v --weights 1,3 --smooth 2"
    line += " --window 6301 6303 --exclude 6302 6302.1"
    fields = json.loads(run(line + " --parameters 3 --json")[1])
    rows = spectra.read("cube.npz").select([(6301, 6303)], [(6302, 6302.1)]).smooth(2)
    assert fields["dimension"] == fastid.mle(rows.samples("IV", [1, 3])).dimension
    assert (fields["noise_driven"], fields["constrains"]) == (False, "yes")
    assert "noise does not drive" in run(line)[1]


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ("other.npy --compare", 2),
        ("--add-lines --window 6301 6302 --window 6302 6303", 3),
        ("--components", 7),
        ("--add-noise 0.001 0.01", 3),
    ],
)
def test_experiments(run, options, count):
    np.save("other.npy", MODELS.stokes[:200])
    status, out, _ = run(f"mle cube.npz {options} --stokes V --json --plot p.png")
    assert (status, len(json.loads(out)["dimensions"])) == (0, count)
    assert imread("p.png").std() > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--stokes X", "letters of IQUV"),
        ("--compare", "two or more files"),
        ("--window 1 2", "leave none"),
    ],
)
def test_errors(run, options, message):
    status, _, err = run("mle cube.npz " + options)
    assert (status, message in err) == (1, True)


def test_parameters_that_are_zero_are_left_out(run):
    np.save("vertical.npy", MODELS.stokes * np.array([[1], [0], [0], [1]]))
    _, out, err = run("mle vertical.npy --json")
    assert list(json.loads(out)) == ["I", "V"]
    assert "Q, U" in err
