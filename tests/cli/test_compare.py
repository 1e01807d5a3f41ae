import json

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from scipy.spatial.distance import cdist

import fastid
from fastid.cli import main


def run(capsys, *arguments):
    status = main(["compare", *map(str, arguments)])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
def test_it_prints_and_saves_the_functions_table(capsys, tmp_path, cube, metric):
    X = cdist(cube, cube) if metric == "precomputed" else cube
    np.savetxt(tmp_path / "rows.csv", X, delimiter=",")
    expected, saved = fastid.compare(X, metric=metric), tmp_path / "table.ecsv"
    arguments = tmp_path / "rows.csv", "--metric", metric
    status, out, _ = run(capsys, *arguments, "--output", saved)
    assert status == 0 and repr(expected) in out
    np.testing.assert_allclose(Table.read(saved)["dimension"], expected.to_table()["dimension"])
    assert json.loads(run(capsys, *arguments, "--json")[1])["estimators"] == expected.lines()
    assert "exists" in run(capsys, *arguments, "--output", saved)[2]


def test_each_stokes_parameter_gets_a_table(capsys, tmp_path):
    np.save(tmp_path / "profiles.npy", fastid.datasets.stokes_profiles(300, rng=0).stokes)
    _, out, _ = run(capsys, tmp_path / "profiles.npy", "--estimators", "mle, TWO_NN", "--json")
    tables = json.loads(out)
    assert list(tables) == list("IQUV")
    assert [line["estimator"] for line in tables["V"]["estimators"]] == ["mle", "two_nn"]
    status, _, error = run(capsys, tmp_path / "profiles.npy", "--estimators", "twonn")
    assert status == 1 and "two_nn" in error


@pytest.mark.parametrize(
    "labels", [7 + 3 * np.arange(60)[::-1], ["x", "y", *map("s{}".format, range(58))]]
)
@pytest.mark.parametrize("sides", [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize("missing", [[], [3]])
def test_a_matrix_may_have_labels(capsys, tmp_path, cube, labels, sides, missing):
    matrix = cdist(cube[:60], cube[:60])
    matrix[missing] = matrix[:, missing] = np.nan
    if all(sides):
        matrix[0, 0] = np.nan
    pd.DataFrame(matrix, labels, labels).to_csv(tmp_path / "d.csv", header=sides[0], index=sides[1])
    options = "--metric", "precomputed", "--estimators", "mle", "--json"
    (line,) = json.loads(run(capsys, tmp_path / "d.csv", *options)[1])["estimators"]
    assert line["dimension"] == pytest.approx(
        fastid.mle(np.delete(cube[:60], missing, 0)).dimension
    )
