"""The settings of a region's analysis. The command line and output files are made from these."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from ..estimators.local_dimension import EDGES, MOST_VOTES
from ..options import one_of, real_number, whole_number
from ..patches import check_size
from ..stats.images import MOST_SHIFTS, check_shifts


def in_arcsec(value: Any) -> Any:
    """A number as it is, or an angle with a unit, perhaps per pixel."""
    if not hasattr(value, "to_value"):
        return value
    return value.to_value("arcsec / pix" if value.unit.is_equivalent("arcsec / pix") else "arcsec")


def _setting(default: Any, kind: type, check: Callable[[str, Any], Any], meaning: str) -> Any:
    return field(default=default, metadata={"kind": kind, "check": check, "meaning": meaning})


def _flag(name: str, value: Any) -> None:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")


def _whole(default: int, least: int, most: int, meaning: str) -> Any:
    return _setting(default, int, partial(whole_number, least=least, most=most), meaning)


def _real(default: float | None, most: float, meaning: str) -> Any:
    return _setting(default, float, partial(real_number, above=0, most=most), meaning)


def _choice(default: str, choices: tuple[str, ...], meaning: str) -> Any:
    return _setting(default, str, partial(one_of, choices=choices), meaning)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Sizes are physical, so that they suit any instrument. docs/regions.md lists them."""

    size: int = _whole(3, 1, 31, "pixels across a patch; odd")
    neighborhood: int = _whole(100, 12, 10**5, "patches in each local estimate")
    edges: str = _choice("closed", EDGES, "closed, as in the paper, or open: less biased")
    votes: int = _whole(1, 0, MOST_VOTES, "rounds of majority voting")
    field_unit: float = _real(500.0, 1e9, "the field, in G, that weighs as the quiet continuum")
    signed: bool = _setting(
        False, bool, _flag, "correlate with the signed field, not its magnitude"
    )
    shifts: int = _whole(99, 19, MOST_SHIFTS, "random shifts in the test of the correlations")
    alpha: float = _real(0.05, 0.5, "the false-alarm rate of that test")
    seed: int = _whole(0, 0, 2**62, "from which the shifts are drawn")
    rebin: float | None = _real(None, 1e3, "first rebin to this many arcsec a pixel")

    max_longitude: float | None = _real(
        None, 180, "keep regions within these degrees of the meridian (paper: 30)"
    )
    min_width: float | None = _real(
        None, 180, "keep regions whose spots span these degrees (paper: 4)"
    )
    limb_angle: float = _real(80.0, 89, "leave out what is more degrees from disc centre")

    contrast: float = _real(0.1, 0.9, "STARA: a spot is darker than the quiet Sun by this share")
    umbra_contrast: float | None = _real(None, 1, "STARA: and an umbra (default: from the image)")
    median_box: float = _real(10.0, 100, "STARA: the median filter's side, in arcsec")
    largest_spot: float = _real(200.0, 600, "STARA: the closing disc's diameter, in arcsec")

    smoothing: float = _real(16.0, 200, "SMART: the Gaussian's half width at half maximum, in Mm")
    seed_field: float | None = _real(None, 1e4, "SMART: in G (default: 20 for MDI, 15 for HMI)")
    fragment_field: float | None = _real(
        None, 1e4, "SMART: in G (default: 200 for MDI, 350 for HMI)"
    )
    dilation: float = _real(8.0, 100, "SMART: the radius that fragments grow by, in Mm")

    @property
    def field_name(self) -> str:
        """What the continuum is correlated with."""
        return "B" if self.signed else "|B|"

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            value = (
                in_arcsec(value) if entry.name in ("rebin", "median_box", "largest_spot") else value
            )
            if value is not None or entry.default is not None:
                entry.metadata["check"](entry.name, value)
                object.__setattr__(self, entry.name, entry.metadata["kind"](value))
        check_shifts(self.shifts, self.alpha)
        check_size(self.size)
