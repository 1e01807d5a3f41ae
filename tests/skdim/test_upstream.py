"""scikit-dimension's installed tests, run on the adapter."""

import os
import re
import subprocess
import sys
from pathlib import Path

# Each is in docs/skdim.md.
DIFFERENCES = {
    # They call private methods.
    "test_reference.py::test_danco[ball5_in10]",
    "test_reference.py::test_danco[sphere4_in5]",
    "test_dancofit.py::test_table_rows_reproduced_at_grid_cardinalities",
    # They ask for the noise model's value with the error of a rough quadrature.
    "test_reference.py::test_intrinsicDimension[ball5_in10]",
    "test_reference.py::test_intrinsicDimension[sphere4_in5]",
    "test_results.py::test_mle_results",
    # It keeps repeated rows as neighbours.
    "test_reference.py::test_matlab[ball5_dups]",
}


def test_only_the_listed_differences_fail(original, tmp_path):
    tests = Path(original.__file__).with_name("tests")
    (tmp_path / "pytest.ini").touch()
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--disable-warnings",
        "--tb=line",
        "-c",
        "pytest.ini",
    ]
    command += ["-p", "swap_in_adapter", "-p", "no:cacheprovider", f"--rootdir={tests}", str(tests)]
    command += [f"--ignore={tests / 'test_fork_datasets.py'}"]
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "MPLBACKEND": "Agg"}
    output = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    failed = set(
        re.findall(r"^(?:FAILED|ERROR) \S*?(test_\w+\.py\S*)", output.stdout, re.MULTILINE)
    )
    assert failed == DIFFERENCES, output.stdout
    assert int(re.search(r"(\d+) passed", output.stdout)[1]) > 120
