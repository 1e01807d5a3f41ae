import json
import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from matplotlib.image import imread
from numpy.testing import assert_array_equal

import fastid

CUBE = fastid.datasets.cube(600, 3, n_features=8, rng=0).reshape(20, 30, 8).transpose(0, 2, 1)


@pytest.fixture(autouse=True)
def arrays(run):
    np.save("cube.npy", CUBE)
    np.save("rows.npy", CUBE[0].T)


def test_json_is_the_result(run):
    status, out, _ = run("mle cube.npy --axis 1 --k 9 --average direct --sample 0.5 --json")
    expected = fastid.mle(np.load("cube.npy"), 9, axis=1, average="direct", sample=0.5, rng=0)
    assert status == 0
    assert json.loads(out).items() >= expected.to_dict().items()


def test_files_are_joined_and_repeats_reported_once(run):
    status, out, err = run("mle rows.npy rows.npy --plot curve.png")
    assert status == 0
    assert "30 used, 30 repeats" in out
    assert err.count("fastid: warning: left out 30 duplicate") == 1


def test_outputs_hold_the_local_values_and_the_fields(run):
    expected = fastid.mle(np.load("cube.npy"), axis=1)
    for name in ("out.fits", "out.npz", "out.ecsv"):
        assert run("mle cube.npy --axis 1 --output", name)[0] == 0
    image, header = fits.getdata("out.fits", header=True)
    archive, table = np.load("out.npz"), Table.read("out.ecsv")
    for local, fields in (
        (image, header),
        (archive["local"], archive),
        (table["local"], table.meta),
    ):
        assert_array_equal(np.reshape(local, (20, 30)), expected.local)
        assert fields["dimension"] == pytest.approx(expected.dimension, rel=1e-14)
        assert (fields["n_samples"], fields["format_version"]) == (600, 1)


def test_a_file_name_is_only_text_in_the_plot(run):
    np.save(r"$\oops$.npy", CUBE[0].T)
    assert run(r"mle $\oops$.npy --plot curve.png")[0] == 0
    assert imread("curve.png").std() > 0


def test_nothing_is_overwritten_unasked(run):
    Path("out.fits").write_text("mine")
    status, _, err = run("mle rows.npy --output out.fits")
    assert (status, Path("out.fits").read_text()) == (1, "mine")
    assert "--overwrite" in err
    assert run("mle rows.npy --output out.fits --overwrite")[0] == 0
    assert "it is an input" in run("mle out.fits --output out.fits --overwrite")[2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mle cube.npy", "--axis 1 (8 values)"),
        ("mle cube.npy --axis 3", "axis 3"),
        ("mle cube.npy rows.npy --axis 0", "rows.npy has 30 features"),
        ("mle rows.npy --k 30", "more than 30 distinct rows"),
        ("mle rows.npy --output out.xls", ".fits, .npz, .ecsv"),
        ("mle rows.npy --plot nowhere/curve.png", "no folder"),
        ("mle absent.npy --json", "no such file"),
    ],
)
def test_errors_are_one_line(run, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_info(run):
    fields = json.loads(run("info --json")[1])
    assert fields["instruction_set"] in fields["instruction_sets"]
    assert f"threads:          {fields['threads']}" in run("info")[1]


def test_demo_keeps_an_earlier_figure(run):
    Path("fastid-demo.png").write_text("mine")
    fields = json.loads(run("demo --json")[1])
    assert 4 < fields["I"]["dimension"] < 7
    assert fields["region"]["sunspot"]["knn_mean"] < 5 < fields["region"]["fragments"]["knn_mean"]
    assert imread(fields["plot"]).std() > 0
    assert Path("fastid-demo.png").read_text() == "mine"


def test_long_work_shows_a_progress_bar_on_a_terminal(tmp_path):
    np.save(tmp_path / "long.npy", np.random.default_rng(0).random((400_000, 40), np.float32))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-m", "fastid", "mle", tmp_path / "long.npy", "--threads", "1"]
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        shown = os.read(ours, 200)
        process.kill()
    os.close(ours)
    assert b"neighbours:" in shown


def test_the_hinode_map(run, data):
    path = data / "hinode_sp/hinode_data.npz"
    status, out, _ = run("mle --key data --axis 1 --plot curve.png", path)
    assert status == 0
    assert "dimension  9.449" in out
    assert "86,783 used, 85 repeats" in out
    assert imread("curve.png").std() > 0
