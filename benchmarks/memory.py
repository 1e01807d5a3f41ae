"""Prints the peak extra memory of one `mle` call and its budget, in MB. Linux only.

python -m benchmarks.memory WORKLOAD DTYPE K
"""

import ctypes
import re
import sys
from pathlib import Path

import fastid

from .suite import workloads


def resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def peak_extra_bytes(call):
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = resident_bytes("VmRSS")
    call()
    return resident_bytes("VmHWM") - before


if __name__ == "__main__":
    name, dtype, k = sys.argv[1:]
    try:
        X = workloads.load(name)[0].astype(dtype)
    except workloads.NoData:
        sys.exit(0)
    extra = peak_extra_bytes(lambda: fastid.mle(X, int(k)))
    print(f"{extra / 1e6:.1f} {(1.5 * X.nbytes + 64 * len(X)) / 1e6:.1f}")
