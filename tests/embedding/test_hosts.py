"""fastid within programs that know nothing of Python."""

import json
import re
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastid
from fastid.cli import main

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="programs link only on Linux")


def test_the_host_is_left_as_it_was(build, tmp_path):
    run = build("cc", HERE / "host.c", "-fopenmp")
    # Settings for the user's own Python must not reach this one.
    printed = run(LANG="C.UTF-8", PYTHONHOME="/nowhere", PYTHONVERBOSE="1")
    X = np.fromfile(tmp_path / "x.bin").reshape(-1, 6)
    assert float.fromhex(printed) == fastid.mle(X, 10).dimension


def test_a_failure_to_start_is_a_status_with_its_reason(build, tmp_path):
    source = tmp_path / "start.c"
    source.write_text(
        "#include <fastid.h>\n#include <stdio.h>\n"
        "int main(void) { double d = 0; int status = fastid_mle(&d, 1, 1, 3, &d);"
        'printf("%d %s", status, fastid_strerror(status)); }'
    )
    run = build("cc", source)
    assert run().startswith("5 too few rows")
    assert re.match(r"1 fastid could not start: .*FASTID_SIMD is 'mmx'", run(FASTID_SIMD="mmx"))


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
def test_every_fortran_function(build, tmp_path):
    rng = np.random.default_rng(0)
    X, images = rng.random((400, 5))[np.r_[:399, 7]], rng.normal(size=(2, 7, 9))
    np.concatenate([X, images], axis=None).tofile(tmp_path / "given.bin")
    run = build("gfortran", HERE / "calls.f90", "-std=f2008", "-fcheck=bounds,pointer")
    assert run() == "there is not enough memory; use fewer rows or a smaller k\n"
    estimate, curve = fastid.mle(X, 10), fastid.mle_curve(X, 30)
    patches, grid = fastid.extract_patches(images, 3, images[0] > 0, return_grid=True)
    distances, indices = fastid.Index(X).query(X[:4] + 0.1, 3)
    expected = [
        fastid.mle(X[:, ::2], 10).dimension, estimate.dimension, estimate.stderr, 1, estimate.local,
        curve.inverse[7], curve.direct, fastid.graph_length(X).dimension, patches, grid.centers,
        distances, indices + 1,
    ]  # fmt: skip
    assert_array_equal(np.fromfile(tmp_path / "found.bin"), np.concatenate(expected, axis=None))


def test_the_three_languages_have_the_same_statuses():
    include = Path(fastid.get_include())
    files = include / "fastid.h", include / "fastid.f90", include.parent / "capi.pxd"
    first, *others = (re.findall(r"FASTID_\w+ = \d+", file.read_text()) for file in files)
    assert len(first) == 11 and others == [first, first]


def test_config_says_what_to_install(monkeypatch, capsys):
    real = sysconfig.get_config_var
    monkeypatch.setattr(
        sysconfig, "get_config_var", lambda n: "3.99" if n == "LDVERSION" else real(n)
    )
    assert main(["config", "--cflags", "--libs"]) == 1
    out, error = capsys.readouterr()
    assert not out and "cannot be embedded" in error and "Install libpython3.99" in error
    assert main(["config", "--cflags", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"cflags": [f"-I{fastid.get_include()}"]}
    assert main(["config"]) == 1
