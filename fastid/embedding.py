"""Where compiled programs find fastid, and the Python that it needs."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).absolute().parent


def get_include() -> str:
    """The folder of fastid.h and fastid.f90, as for an Extension's `include_dirs`."""
    return str(PACKAGE / "include")


def compile_flags() -> list[str]:
    return [f"-I{get_include()}"]


def fortran_sources() -> list[str]:
    return [str(Path(get_include(), "fastid.f90"))]


def _libpython() -> Path:
    from sysconfig import get_config_var

    version = get_config_var("LDVERSION")
    # A Python that was moved after it was built may still give its old folder.
    folders = [Path(sys.base_prefix, sys.platlibdir), Path(get_config_var("LIBDIR") or "")]
    for folder in [*folders, folders[0] / (get_config_var("MULTIARCH") or "")]:
        for suffix in (".so.1.0", ".so"):
            if (library := folder / f"libpython{version}{suffix}").is_file():
                return library
    raise ValueError(
        f"this Python ({sys.executable}) cannot be embedded, as it has no libpython{version}.so. "
        f"Install libpython{version} (Debian, Ubuntu), python{version}-libs (Fedora, Red Hat) or "
        "conda's python; or build Python with --enable-shared. Then install fastid in that Python"
    )


def link_flags() -> list[str]:
    if sys.platform != "linux":
        raise ValueError("programs can be linked to fastid only on Linux; extensions need no link")
    libpython, folder = _libpython(), PACKAGE / "_ext"
    return [
        f"-L{folder}", "-lfastid", f"-Wl,-rpath,{folder}",
        str(libpython), f"-Wl,-rpath,{libpython.parent}",
    ]  # fmt: skip
