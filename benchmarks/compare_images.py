"""The parts of `benchmarks.compare` for patches, graph lengths and masks."""

import sys
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import fastid
import fastid.io
from fastid import regions

from .memory import peak_extra_bytes
from .suite import workloads
from .timing import print_header, print_row, timed


def compare_graphs(names):
    import skdim

    print_header("Estimate", "Rows", "fastid (s)", "Beside", "Its time (s)", "Ratio", "Target")
    small, X = workloads.sharp_patches(5000), workloads.sharp_patches()
    peer = skdim.id.KNN(k=5, ps=np.array([50, 62, 75, 87, 99]), M=10, gamma=1)
    a_point = min(timed(partial(peer.fit_pw, small[:600], n_jobs=n))[0] for n in (1, 2)) / 600
    for rows in (small, X):
        closed = timed(partial(fastid.local_dimension, rows, edges="closed"))[0]
        theirs = a_point * len(rows)
        print_row("Closed form", f"{len(rows):,}", f"{closed:.3g}", "`KNN.fit_pw`",
                  f"~{theirs:.3g}", f"**{theirs / closed:,.0f}**", 500)  # fmt: skip
    for rows in (small, X):
        calls = partial(fastid.local_dimension, rows), partial(fastid.knn, rows, 100)
        ours, bare = np.min([[timed(call, 1)[0] for call in calls] for _ in range(3)], axis=0)
        print_row("Open form", f"{len(rows):,}", f"{ours:.3g}", "`fastid.knn`, k = 100",
                  f"{bare:.3g}", f"**{ours / bare:.2f}** times as long", 1.3)  # fmt: skip
    for sizes in ([2500, 3125, 3750, 4375, 4999], [50, 100, 200, 400]):
        peer = skdim.id.KNN(k=5, ps=np.array(sizes), M=10, gamma=1)
        theirs = timed(partial(peer.fit, small))[0]
        ours = timed(partial(fastid.graph_length, small, sizes=sizes, replicates=10, rng=0))[0]
        print_row(f"Bootstrap, {sizes[0]:,} to {sizes[-1]:,}", "5,000", f"{ours:.3g}", "`KNN.fit`",
                  f"{theirs:.3g}", f"**{theirs / ours:,.0f}**", 50)  # fmt: skip
    print_header("Bootstrap of a 5-cube, rows", "Seconds", "Peak extra (bytes a row)")
    for n_rows in (50_000, 200_000, 800_000):
        call = partial(fastid.graph_length, fastid.datasets.cube(n_rows, 5, rng=0), replicates=10)
        print_row(f"{n_rows:,}", f"{timed(call)[0]:.3g}", f"{peak_extra_bytes(call) / n_rows:.0f}")


def numpy_patches(images, size, mask):
    inner = mask[size // 2 : -(size // 2), size // 2 : -(size // 2)]
    windows = (sliding_window_view(image, (size, size))[inner] for image in images)
    return np.hstack([window.reshape(-1, size * size) for window in windows])


def compare_patches(names):
    print_header("Two images", "dtype", "Size", "In the mask", "fastid (ms)", "NumPy (ms)", "Ratio")
    rng = np.random.default_rng(0)
    for side, dtype, size, share in [
        (64, "float64", 3, 0.5), (512, "float64", 3, 0.5), (512, "float32", 5, 1),
        (2048, "float64", 3, 1), (2048, "float32", 3, 0.02), (512, "float64", 11, 0.5),
    ]:  # fmt: skip
        images = list(rng.random((2, side, side), dtype))
        away = np.hypot(*(np.indices((side, side)) - side / 2))
        mask = away <= np.quantile(away, share)
        ours, rows = timed(partial(fastid.extract_patches, images, size, mask), 1)
        theirs, expected = timed(partial(numpy_patches, images, size, mask), 1)
        if not np.array_equal(rows, expected):
            sys.exit("the patches differ from NumPy's")
        print_row(f"{side} x {side}", dtype, size, f"{share:.0%}", f"{ours * 1e3:.3g}",
                  f"{theirs * 1e3:.3g}", f"**{theirs / ours:.1f}**")  # fmt: skip


def compare_masks(names):
    import sunpy.map
    from astropy import units
    from sunkit_image.stara import stara

    pairs = {"SHARP 377": list(map(workloads.sharp_file, ("continuum", "magnetogram")))}
    small = "hmi_sharp/hmi.sharp_cea_720s.3700.20140131_024800_TAI.{}.fits"
    pairs["SHARP 3700"] = [workloads.real_file(small.format(s)) for s in ("continuum", "Br")]
    pairs["MDI"] = [workloads.real_file(f"mdi/fd_{s}.fits") for s in ("Ic_6h_01d", "M_96m_01")]
    print_header("Pair", "STARA (ms)", "SMART (ms)", "Whole analysis (ms)", "Masks' share")
    for name, paths in pairs.items():
        continuum, field = (sunpy.map.Map(*fastid.io.read_image(path)) for path in paths)
        spots = timed(partial(regions.sunspot_masks, continuum), 1)[0]
        active = timed(partial(regions.magnetic_mask, field), 1)[0]
        whole = timed(partial(regions.analyze, continuum, field))[0]
        print_row(name, *(f"{1e3 * s:.3g}" for s in (spots, active, whole)),
                  f"{(spots + active) / whole:.0%}")  # fmt: skip

    # sunkit-image needs a frame on the sky.
    image = fastid.io.read_image(pairs["SHARP 377"][0])[0]
    sky = {"cdelt1": 0.504, "cdelt2": 0.504, "cunit1": "arcsec", "cunit2": "arcsec"}
    frame = sunpy.map.Map(image, {**sky, "ctype1": "HPLN-TAN", "ctype2": "HPLT-TAN"})
    ours, masks = timed(partial(regions.sunspot_masks, frame))
    theirs, found = timed(partial(stara, frame, 100 * units.arcsec, 10 * units.arcsec))
    overlap = (masks.sunspot & found).sum() / (masks.sunspot | found).sum()
    print_header("STARA, 744 x 377", "fastid", "sunkit-image", "Ratio", "Intersection over union")
    print_row(
        "seconds", f"{ours:.3g}", f"{theirs:.3g}", f"**{theirs / ours:,.0f}**", f"{overlap:.2f}"
    )


def tiled_pair(side):
    """A mosaic of SHARP 377 in its 8 orientations and 2 polarities, so that no patch repeats."""
    result = regions.analyze(*map(workloads.sharp_file, ("continuum", "magnetogram")))
    pair = np.stack([result.continuum, result.magnetogram / 500]).astype(float)
    tiles = [
        np.rot90(flipped, turns, (1, 2)) * np.reshape([1, polarity], (2, 1, 1))
        for polarity in (1, -1)
        for turns in range(4)
        for flipped in (pair, pair[:, ::-1])
    ]
    # Bands of 93 rows are laid end to end, and the strip is folded into a square.
    strip = np.dstack([band for t in tiles for band in np.hsplit(t, np.arange(93, 745, 93))
                       if band.shape[1] == 93])  # fmt: skip
    return list(np.hstack(np.dsplit(strip[:, :, : 23 * 2048], 23))[:, :side, :side])


def compare_frames(names):
    print_header("Pair", "Patches", "Seconds", "Microseconds a patch", "Peak extra (GB)")
    for side in (512, 1024, 2048):
        images, seconds = tiled_pair(side), []

        def whole_map(images=images):
            patches, grid = fastid.extract_patches(images, return_grid=True)
            return grid.to_image(fastid.local_dimension(patches).local)

        peak = peak_extra_bytes(
            lambda run=whole_map, s=seconds: s.append(timed(run, most_runs=1)[0])
        )
        count = (side - 2) ** 2
        print_row(f"{side} x {side}", f"{count:,}", f"{seconds[0]:.3g}",
                  f"{1e6 * seconds[0] / count:.1f}", f"{peak / 1e9:.2f}")  # fmt: skip
