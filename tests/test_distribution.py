"""What the sdist and the wheel hold. `make test-wheel` builds them, and names their folder."""

import os
import tarfile
import zipfile
from pathlib import Path, PurePosixPath

import pytest

import fastid

ROOT = Path(__file__).parent.parent
BUILT = (".so", ".o", ".pyc", ".html", ".mod")


def sources(*patterns):
    found = (path for pattern in patterns for path in (ROOT / "fastid").rglob(pattern))
    return {path.relative_to(ROOT).as_posix() for path in found}


def archive(pattern):
    if "FASTID_DIST" not in os.environ:
        pytest.skip("run by make test-wheel")
    (path,) = Path(os.environ["FASTID_DIST"]).glob(pattern)
    return path


def test_the_wheel_holds_what_users_need_and_no_more():
    with zipfile.ZipFile(archive("*.whl")) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    compiled = {name for name in names if name.endswith(".so")}
    modules = {name.removesuffix(".pyx") for name in sources("*.pyx")} | {"fastid/_ext/libfastid"}
    assert {name.partition(".")[0] for name in compiled} == modules
    assert names - compiled == sources(
        "*.py", "*.pyi", "py.typed", "*.npz", "capi.pxd", "include/*"
    )
    assert ROOT not in Path(fastid.__file__).parents[:2]


def test_the_sdist_holds_every_source_and_nothing_built():
    with tarfile.open(archive("*.tar.gz")) as sdist:
        paths = [PurePosixPath(one.name.partition("/")[2]) for one in sdist if one.isfile()]
    kinds = "*.py", "*.pyi", "*.pyx", "*.pxd", "*.[ch]", "*.f90", "*.npz", "py.typed"
    assert {str(path) for path in paths if path.parts[0] == "fastid"} == sources(*kinds)
    assert not [path for path in paths if path.suffix in BUILT or path.parts[0] == "build"]
    assert {"LICENSE", "README.md", "tests/conftest.py"} <= set(map(str, paths))


def test_the_citation_has_this_version():
    assert f"\nversion: {fastid.__version__}\n" in (ROOT / "CITATION.cff").read_text()
