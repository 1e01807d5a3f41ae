from itertools import permutations

import h5py
import numpy as np
import pytest
from astropy.io import fits
from scipy.io import savemat

import fastid
from fastid import datasets, spectra

MODELS = datasets.stokes_profiles(35, n_wavelengths=30, rng=0)
CUBE = MODELS.stokes.reshape(5, 7, 4, 30)


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
def test_fits_cubes_in_any_order(tmp_path, order):
    path, axis = tmp_path / "cube.fits", order.index(3)
    expected = CUBE if order.index(0) < order.index(1) else CUBE.swapaxes(0, 1)
    fits.writeto(path, CUBE.transpose(order))
    found = spectra.read(path, axis=axis)
    assert np.array_equal(found.values, expected)
    assert "for I, Q, U, V" in found.notes[0]
    cards = {"CTYPE": "WAVE", "CRVAL": 630.09, "CDELT": 0.002, "CRPIX": 1, "CUNIT": "nm"}
    header = fits.Header({f"{key}{4 - axis}": value for key, value in cards.items()})
    fits.writeto(path, CUBE.transpose(order), header, overwrite=True)
    assert np.array_equal(spectra.read(path).values, expected)
    assert spectra.read(path).wavelengths[1] == pytest.approx(6300.92)


def test_containers_and_their_wavelengths(tmp_path):
    arrays = {"data": CUBE.transpose(3, 0, 1, 2), "wavelength": MODELS.wavelengths}
    np.savez(tmp_path / "a.npz", **arrays)
    savemat(tmp_path / "a.mat", arrays)
    for name, packing in (("a.h5", None), ("b.h5", "gzip")):
        with h5py.File(tmp_path / name, "w") as file:
            for key, array in arrays.items():
                file.create_dataset(f"scan/{key}", data=array, compression=packing)
    for path in tmp_path.iterdir():
        found = spectra.read(path)
        assert np.array_equal(found.values, CUBE)
        assert np.array_equal(found.wavelengths, MODELS.wavelengths)
    assert not spectra.read(tmp_path / "a.h5").values.flags.writeable  # it is mapped


def test_what_is_ambiguous_names_its_flag(tmp_path):
    savemat(tmp_path / "columns.mat", {"X": CUBE[:, :, 0].reshape(35, 30).T})
    np.save(tmp_path / "fours.npy", CUBE[:4])
    np.save(tmp_path / "first.npy", CUBE.reshape(35, 4, 30).T)
    np.savez(tmp_path / "apart.npz", **{name: CUBE[:, :, i] for i, name in enumerate("iquv")})
    for name, options, flag in (
        ("columns.mat", {}, "--axis 0"),
        ("first.npy", {}, "--axis 0"),
        ("fours.npy", {"axis": 3}, "--stokes-axis 2"),
        ("apart.npz", {}, "--key"),
    ):
        with pytest.raises(ValueError, match=flag):
            spectra.read(tmp_path / name, **options)
    assert np.array_equal(spectra.read(tmp_path / "apart.npz", key="I,Q,U,V", axis=-1).values, CUBE)
    assert spectra.read(tmp_path / "fours.npy", axis=3, stokes_axis="none").shape == (4, 7, 4)


@pytest.mark.parametrize(("shift", "halved"), [(0, []), (1, [0]), (2, [0, 3]), (3, [0, 1, 2, 3])])
def test_a_folder_of_hinode_slits(tmp_path, shift, halved):
    counts = 2 * np.rint(CUBE * np.array([[45_000 if shift else 30_000], [9000], [9000], [9000]]))
    stored = counts.copy()
    stored[:, :, halved] /= 2
    header = fits.Header({"INSTRUME": "SOT/SP", "OBS_TYPE": "Level 1: SP", "SPBSHFT": shift})
    for i, slit in enumerate(stored.astype(np.int64).astype(np.int16)):
        fits.writeto(tmp_path / f"SP3D{i + 8}.fits", slit.swapaxes(0, 1), header)
    (tmp_path / "notes.txt").write_text("not a slit")
    assert np.array_equal(spectra.read(tmp_path).values, counts)


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@pytest.mark.parametrize(
    ("pattern", "expected"), [("SP4D*.fits", 5.0), ("SP3D*.fits", 3.5), ("*.npz", 9.4)]
)
def test_real_hinode_files(data, pattern, expected):
    found = spectra.read(sorted(data.glob(f"hinode_sp/{pattern}")))
    assert fastid.mle(found.samples("I")).dimension == pytest.approx(expected, abs=0.06)
    core = found.grid[found.values[..., 0, :].reshape(-1, len(found.grid)).mean(axis=0).argmin()]
    assert core == pytest.approx(6301.5, abs=0.04)


def test_other_real_files(data):
    iris = spectra.read(data.glob("iris/*.fits"), key="Mg II k 2796")
    assert (iris.values.shape, np.nanmin(iris.values) > -199) == ((187, 40, 1, 50), True)
    assert "2 of 52 wavelengths" in iris.notes[0]
    ibis = spectra.read(data / "ibis/spectra.fits", wavelengths=data / "ibis/wavelengths.txt")
    assert ibis.values.shape == (60, 50, 1, 27)
    other = data / "other_stokes"
    assert spectra.read(other / "10830_spot_stokes.h5", key="stokes").values.shape == (10, 4, 210)
    spinor = spectra.read(other.glob("*.sav"), key="spinor_i,spinor_q,spinor_u,spinor_v")
    assert (spinor.values.shape, round(spinor.grid.mean())) == ((2, 4, 511), 1563)
    assert spectra.read(other / "singleProfile.npy").values.shape == (4, 288)
    assert spectra.read(data.glob("reference/synth_sir_6302/*.per")).values.shape == (2, 4, 112)
    grid = spectra.read(
        data.glob("hinode_sp/SP4D*"), wavelengths=data / "hinode_sp/wavelength_axis.sav"
    )
    assert grid.wavelengths[0] == pytest.approx(6300.892, abs=1e-3)
