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


ROWS = np.round(MODELS.stokes[:, 0], 4)
UNEVEN = 6301 + np.round(np.linspace(-1, 1, 30) ** 3, 6)
PLACES = np.c_[np.arange(35) % 7, np.arange(35) // 7]


@pytest.mark.parametrize(
    ("header", "table", "grid"),
    [
        ([], np.vstack([UNEVEN, ROWS]), UNEVEN),
        (["pixel", *UNEVEN], np.c_[np.arange(35), ROWS], UNEVEN),
        (["x", "y", *UNEVEN], np.c_[PLACES, ROWS], UNEVEN),
        (["X", "Y", *(f"I{i}" for i in range(30))], np.c_[PLACES, ROWS], None),
        ([f"wave{i}" for i in range(30)], ROWS, None),
        (["wavelength", *range(35)], np.c_[UNEVEN, ROWS.T], UNEVEN),
        (["Wavelength [A]", *(f"p{i}" for i in range(35))], np.c_[UNEVEN, ROWS.T], UNEVEN),
    ],
)
def test_wavelengths_and_positions_are_never_samples(tmp_path, header, table, grid):
    path = tmp_path / "a.csv"
    np.savetxt(path, table, delimiter=",", header=",".join(map(str, header)), comments="")
    found = spectra.read(path)
    assert np.array_equal(found.values[:, 0], ROWS)
    assert np.array_equal(found.wavelengths, grid)


def test_decimal_commas_between_commas_are_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "\n".join(",".join(f"{value:.4f}" for value in row) for row in ROWS).replace(".", ",")
    )
    with pytest.raises(ValueError, match="decimal"):
        spectra.read(path)


def test_stokes_parameters_stored_apart(tmp_path):
    parts = {f"stokes_{name}": CUBE[:, :, i] for i, name in enumerate("IQUV")}
    for name, part in parts.items():
        np.save(tmp_path / name, part)
    assert np.array_equal(spectra.read(tmp_path, axis=2).values, CUBE)
    np.savez(path := tmp_path / "all.npz", wave=np.array(["a"] * 30), **parts)
    found = spectra.read(path, key="stokes_V,stokes_I,stokes_Q,stokes_U", axis=2)
    assert np.array_equal(found.values, CUBE)
    with pytest.raises(ValueError, match="four for I, Q, U and V"):
        spectra.read(path, key="stokes_I,stokes_V")


@pytest.mark.parametrize("cards", [{"CDELT1": 1.0, "PC1_1": 0.02}, {"CD1_1": 0.02}])
def test_the_step_may_be_in_a_matrix(tmp_path, cards):
    header = fits.Header({"CTYPE1": "WAVE", "CRVAL1": 6300.0, "CRPIX1": 1} | cards)
    fits.writeto(tmp_path / "a.fits", ROWS, header)
    assert spectra.read(tmp_path / "a.fits").wavelengths[1] == pytest.approx(6300.02, abs=1e-9)


def test_hdf5_fill_is_invalid(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["data"] = np.where(ROWS < 0.5, -999, ROWS)
        file["data"].attrs["_FillValue"] = -999
    assert np.array_equal(np.isnan(spectra.read(tmp_path / "a.h5").values[:, 0]), ROWS < 0.5)


def test_a_blank_border_does_not_hide_the_wavelength_axis(tmp_path):
    np.save(tmp_path / "a.npy", padded := np.pad(CUBE, [(1, 0), (0, 1), (0, 0), (0, 0)]))
    assert np.array_equal(spectra.read(tmp_path / "a.npy").values, padded)
