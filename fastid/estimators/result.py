"""What the results of all estimators share."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    n_samples: int  # distinct, valid rows
    n_duplicates: int
    n_invalid: int

    def to_dict(self) -> dict[str, Any]:
        """Every field but the arrays."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}

    def _repr(self, summary: str) -> str:
        return (
            f"{type(self).__name__}({summary}, n_samples={self.n_samples}, "
            f"n_duplicates={self.n_duplicates}, n_invalid={self.n_invalid})"
        )
