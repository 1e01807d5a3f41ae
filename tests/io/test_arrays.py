import h5py
import numpy as np
import pytest
from astropy.io import fits
from numpy.testing import assert_array_equal

from fastid.io import read_stored, write_atomically

ARRAY = np.arange(6000.0).reshape(200, 30)


@pytest.fixture(autouse=True)
def files(tmp_path):
    np.save(tmp_path / "one.npy", ARRAY)
    np.savez(tmp_path / "one.npz", data=ARRAY, wavelength=ARRAY[0], scale=0.16, notes={})
    np.savez(tmp_path / "two.npz", data=ARRAY, sigma=ARRAY / 10)
    np.save(tmp_path / "objects.npy", np.array([[{}]]))
    for name in ("one.FITS", "one.fits.gz"):
        fits.writeto(tmp_path / name, ARRAY)
    extensions = [fits.ImageHDU(ARRAY / 10), fits.CompImageHDU(ARRAY.astype("i4"), name="DATA")]
    fits.HDUList([fits.PrimaryHDU(), *extensions]).writeto(tmp_path / "two.fits")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("one.npy", None), ("one.npz", None), ("two.npz", "data"), ("one.FITS", None),
        ("one.fits.gz", "0"), ("two.fits", "data"), ("two.fits", "2"),
    ],
)  # fmt: skip
def test_reads(tmp_path, name, key):
    assert_array_equal(read_stored(tmp_path / name, key).array, ARRAY)


@pytest.mark.parametrize(
    ("name", "key", "cause"),
    [
        ("two.npz", None, r"--key: data \(200, 30\), sigma"),
        ("two.fits", None, r"--key: 1 \(200, 30\), 2"),
        ("one.npz", "flux", "no array 'flux'.*wavelength"),
        ("one.npy", "data", "leave out --key"),
        ("objects.npy", None, "cannot read"),
        ("absent.npy", None, "no such file"),
        (".", None, "a folder"),
    ],
)
def test_names_what_is_wrong(tmp_path, name, key, cause):
    with pytest.raises(ValueError, match=cause):
        read_stored(tmp_path / name, key)


@pytest.mark.parametrize("name", ["one.npy", "one.npz", "one.FITS", "one.fits.gz"])
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b"1, 2, 3\n" * 999]
)
def test_damaged_files(tmp_path, name, damage):
    path = tmp_path / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=name):
        read_stored(path)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def fail(draft):
        draft.write_text("half")
        raise OSError

    before = sorted(tmp_path.iterdir())
    with pytest.raises(OSError):
        write_atomically(tmp_path / "one.npy", fail, overwrite=True)
    assert sorted(tmp_path.iterdir()) == before
    assert_array_equal(np.load(tmp_path / "one.npy"), ARRAY)


def test_an_hdf5_array_that_is_mostly_unwritten_is_sound(tmp_path):
    with h5py.File(tmp_path / "sparse.h5", "w") as file:
        file.create_dataset("rows", (3_000_000, 30), "u1", chunks=(200, 30))[:200] = 1
    assert read_stored(tmp_path / "sparse.h5").array[199:201, 0].tolist() == [1, 0]
