"""Chooses the vector kernels that the whole process uses."""

import os


def available():
    """Names of the instruction sets that this processor can run, best first."""
    names = []
    while supported_kernels(len(names)) != NULL:
        names.append(supported_kernels(len(names)).name.decode())
    return names


def current():
    return simd.name.decode()


def use(name):
    global simd
    names = available()
    if name not in names:
        raise ValueError(
            f"FASTID_SIMD is {name!r}, but this processor offers {', '.join(names)}"
        )
    simd = supported_kernels(names.index(name))


use(os.environ.get("FASTID_SIMD", "").lower() or available()[0])
