"""Damaged files, through every command that reads them."""

import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from astropy.io import fits
from scipy.io import savemat

import fastid

ROWS = fastid.datasets.cube(200, 3, n_features=30, rng=0)
ABSURD = 10**6, 10**5


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file["rows"] = ROWS


WRITERS = {
    ".npy": lambda path: np.save(path, ROWS),
    ".npz": lambda path: np.savez_compressed(path, rows=ROWS),
    ".fits": lambda path: fits.writeto(path, ROWS),
    ".fits.gz": lambda path: fits.writeto(path, ROWS),
    ".fz": lambda path: fits.CompImageHDU(ROWS).writeto(path),
    ".h5": write_hdf5,
    ".mat": lambda path: savemat(path, {"rows": ROWS}),
    ".csv": lambda path: np.savetxt(path, ROWS, delimiter=","),
    ".sav": lambda path: Path(path).write_bytes(b"SR\0\4" + ROWS.tobytes()),
}
DAMAGE = {
    "empty": lambda content: b"",
    "a few bytes": lambda content: b"-" if content.isascii() else content[:5],
    "half": lambda content: content[: len(content) // 2 + 100],
    "a web page": lambda content: b"<html><body>404 Not Found</body></html>\n",
    "noise": lambda content: np.random.default_rng(0).bytes(5000),
}
LINES = [
    "mle {}", "compare {}", "compare {} --metric precomputed", "region {0} {0}",
    "mle good.npy --wavelengths {}", "region good.npy good.npy --sunspot-mask {}",
]  # fmt: skip


def refused_by_all(run, name):
    np.save("good.npy", ROWS)
    for line in LINES:
        status, out, err = run(line.format(name), "--json")
        assert (status, out, err.count("\n")) == (1, "", 1), line
        assert name in err, line
    status, _, err = run(f"survey {name} --output out")
    assert (status, err.count("\n")) == (1, 1) and name in err
    Path("table.txt").write_text(f"continuum,magnetogram\n{name},{name}")
    status, _, err = run("survey table.txt --output out")
    assert (status, err.count("\n")) == (1, 1) and name in err


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_damaged_file_gives_one_line(run, suffix, damage):
    WRITERS[suffix](path := Path("bad" + suffix))
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    refused_by_all(run, path.name)


@pytest.mark.parametrize("label", [".npy", ".fits", ".h5", ".mat", ".csv", ".sav"])
@pytest.mark.parametrize("content", [".npy", ".fits", ".h5", ".csv"])
def test_a_mislabelled_file_gives_one_line(run, content, label):
    WRITERS[content](path := Path("bad" + content))
    if label == content:
        assert run("mle", path)[0] == 0
    else:
        refused_by_all(run, path.rename("bad" + label).name)


def write_absurd_files(folder):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        stream, {"descr": "<f8", "fortran_order": False, "shape": ABSURD}
    )
    (folder / "big.npy").write_bytes(stream.getvalue() + bytes(800))
    with zipfile.ZipFile(folder / "big.npz", "w") as archive:
        archive.write(folder / "big.npy", "rows.npy")
    for name, keyword in ((".fits", "NAXIS2"), (".fz", "ZNAXIS2")):
        WRITERS[name](path := folder / f"big{name}")
        content, card = path.read_bytes(), f"{keyword:8}= {{:20}}"
        path.write_bytes(content.replace(card.format(200).encode(), card.format(10**9).encode()))
    (folder / "big.fits.gz").write_bytes(gzip.compress((folder / "big.fits").read_bytes()))
    with h5py.File(folder / "big.h5", "w") as file:
        file.create_dataset("rows", (10**6, 100), float, chunks=True)
    savemat(path := folder / "big.mat", {"rows": ROWS})
    sizes = [np.int32(shape).tobytes() for shape in (ROWS.shape, ABSURD)]
    path.write_bytes(path.read_bytes().replace(*sizes))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
def test_an_absurd_header_is_refused_under_a_memory_cap(tmp_path):
    write_absurd_files(tmp_path)
    script = """
import pathlib, resource, astropy.io.fits, h5py, scipy.io
from fastid.cli import main
used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20), resource.RLIM_INFINITY))
for name in map(str, pathlib.Path().iterdir()):
    assert main(["mle", name]) == main(["region", name, name]) == 1
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    lines = done.stderr.splitlines()
    assert (done.returncode, len(lines)) == (0, 14), done.stderr
    assert all(line.startswith("fastid: error: cannot read big") for line in lines)
    assert "allocate" not in done.stderr


def test_odd_header_cards_are_passed_over(run):
    cards = {"COLUMNS": 30, "CTYPE1": "WAVE", "CRVAL1": 6301, "CDELT1": 0.1, "CRPIX1": "?"}
    fits.writeto("odd.fits", ROWS, fits.Header(cards | {"PC1_1": None}))
    assert run("mle odd.fits --window 6301 6302.05")[1].count("features   11") == 1


def test_two_outputs_cannot_share_a_name(run):
    status, _, err = run("region c.npy m.npy --plot a.png --plot-correlations ./a.png")
    assert status == 1 and "two outputs" in err


def test_a_file_that_appears_during_the_work_is_kept(run, monkeypatch):
    np.save("good.npy", ROWS)
    assess = fastid.spectra.assess

    def slowly(*arguments, **options):
        Path("out.npz").write_text("mine")
        return assess(*arguments, **options)

    monkeypatch.setattr(fastid.spectra, "assess", slowly)
    assert run("mle good.npy --output out.npz")[0] == 1
    assert Path("out.npz").read_text() == "mine"
