"""The work on one row, which may run on another machine. It reads files, and writes none."""

from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from typing import Any

from ...io import hash_file
from ...options import Progress
from ...samples import collected_warnings
from ..analysis import analyze
from ..scene import check_cutout, load_scene
from .entries import Source

MOST_NOTE = 900  # characters kept in a header


@dataclass(frozen=True)
class Inspection:
    digest: str  # of the files' contents
    pixel_scale: float  # before any rebinning


def digest_of(*things: object) -> str:
    return sha256(repr(things).encode()).hexdigest()[:32]


def inspect(source: Source, known: Inspection | None) -> Inspection:
    """Opens the images only if they are not the `known` ones."""
    paths = source.paths()
    digest = digest_of(*map(hash_file, paths.values()))
    if known and known.digest == digest:
        return known
    with collected_warnings():  # the analysis gives them again
        scene = load_scene(paths, source.pixel_scale, source.radial, source.aligned)
    if source.cutout:
        check_cutout(scene, source.cutout)
    return Inspection(digest, scene.geometry.pixel_scale)


def analyse_to_fits(
    source: Source,
    settings: dict[str, Any],
    cards: dict[str, Any],
    n_threads: int,
    progress: Progress,
) -> bytes:
    options: dict[str, Any] = {**source.paths(), **settings}
    for name in ("cutout", "pixel_scale", "radial", "aligned"):
        options[name] = getattr(source, name)
    with collected_warnings() as notes:
        result = analyze(**options, n_threads=n_threads, progress=progress)
    file = BytesIO()
    result.to_fits({**cards, "notes": ascii("; ".join(notes))[1:-1][:MOST_NOTE]}).writeto(file)
    return file.getvalue()
