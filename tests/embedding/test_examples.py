"""The examples are built, run with no environment, and must give Python's numbers."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastid

EXAMPLES = Path(__file__).parents[2] / "examples" / "embedding"
TRAPS = "-ffpe-trap=invalid,zero,overflow"


@pytest.fixture(scope="module")
def lines():
    """The examples' parameters and profiles."""
    uniform = np.array([pow(48271, i + 1, 2**31 - 1) for i in range(21_000)]) / (2**31 - 1)
    parameters = [0.2, -0.5, 0.4] + [0.6, 1, 0.4] * uniform.reshape(-1, 3)
    depth, shift, width = parameters.T[..., None]
    return parameters, 1 - depth * np.exp(-(((0.1 * np.arange(40) - 2 - shift) / width) ** 2))


def numbers(text):
    return list(map(float, re.findall(r"-?[\d.]*\d", text)))


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_c(build, lines, compiler, standard):
    run = build(compiler, EXAMPLES / "dimension.c", "-pedantic", f"-std={standard}")
    profiles = lines[1]
    distances, indices = fastid.Index(profiles[:5000]).query(profiles[5000], 1)
    expected = fastid.mle(profiles[:5000]).dimension, indices[0], distances[0]
    assert_allclose(numbers(run()), expected, rtol=0, atol=2e-12)


def check_inversion(output, lines):
    parameters, profiles = lines
    best = fastid.Index(profiles[:5000]).query(profiles[5000:], 1).indices[:, 0]
    error = np.abs(parameters[best] - parameters[5000:]).mean()
    assert_allclose(numbers(output), [fastid.mle(profiles[5000:]).dimension, error], 0, 2e-12)
    assert "the data can constrain the model" in output


def test_fortran(build, lines):
    run = build("gfortran", EXAMPLES / "inversion.F90", "-fopenmp", "-std=f2008", TRAPS)
    check_inversion(run(OMP_NUM_THREADS="3"), lines)


def test_fortran_under_mpi(build, lines):
    run = build("mpif90", EXAMPLES / "inversion.F90", "-fopenmp", "-DUSE_MPI")
    allowed = ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"]
    variables = dict.fromkeys([*allowed, "OMPI_MCA_rmaps_base_oversubscribe"], "1")
    check_inversion(run(shutil.which("mpirun"), "-n", "2", **os.environ | variables), lines)


def python(folder, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | environment,
        capture_output=True, text=True,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_cython(tmp_path, lines):
    shutil.copy(EXAMPLES / "guesses.pyx", tmp_path)
    np.save(tmp_path / "profiles.npy", lines[1])
    python(tmp_path, "-m", "Cython.Build.Cythonize", "-i", "guesses.pyx", CFLAGS="-O0")
    code = """if True:
        import fastid, guesses, numpy, pytest
        X = numpy.load("profiles.npy")
        assert guesses.dimension(X) == fastid.mle(X).dimension
        expected = fastid.Index(X[:5000]).query(X[5000:], 1).indices[:, 0]
        assert (guesses.best_matches(X[:5000], X[5000:]) == expected).all()
        pytest.raises(ValueError, guesses.dimension, X[:9]).match("too few rows")
    """
    python(tmp_path, "-c", code)


def test_a_c_extension_needs_only_the_include_folder(tmp_path):
    shutil.copy(Path(__file__).with_name("extension.c"), tmp_path)
    code = """if True:
        import fastid, setuptools
        module = setuptools.Extension("extension", ["extension.c"], [fastid.get_include()])
        setuptools.setup(ext_modules=[module], script_args=["-q", "build_ext", "-i"])
        import extension
        X = fastid.datasets.swiss_roll(3000, rng=0)
        assert extension.dimension(X.tobytes()) == fastid.mle(X).dimension
    """
    python(tmp_path, "-c", code, CFLAGS="-Wall -Werror")


def test_the_look_up_saves_iterations_on_a_real_sunspot(tmp_path, data):
    slits = sorted(data.glob("hinode_sp/SP3D*"))
    output = python(tmp_path, EXAMPLES / "milne_eddington.py", *slits, "--pixels", "25")
    fixed, looked_up, saved = (numbers(line.replace("look-up", "")) for line in output.splitlines())
    assert saved[0] == fixed[0] - looked_up[0] > 0.1 * fixed[0] and looked_up[1] <= 1


def test_the_inversion_runs_without_files(tmp_path):
    assert "failed fits of 3" in python(tmp_path, EXAMPLES / "milne_eddington.py", "--pixels", "3")
