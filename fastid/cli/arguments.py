"""The options that several commands have."""

from argparse import ArgumentParser, Namespace

from ..options import whole_number

SHARED = {
    "seed": {"type": int, "default": 0, "metavar": "N", "help": "for what is drawn (default: 0)"},
    "threads": {"type": int, "metavar": "N", "help": "default: all usable cores"},
    "overwrite": {"action": "store_true", "help": "replace existing output files"},
}
LEAST = {"seed": 0, "threads": 1, "k": 3, "k_max": 3, "parameters": 1}


def add_shared(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **SHARED[name])  # type: ignore[arg-type]


def check_counts(options: Namespace) -> None:
    """Before any file is read, and under the names that the user typed."""
    for name, least in LEAST.items():
        if getattr(options, name, None) is not None:
            whole_number("--" + name.replace("_", "-"), getattr(options, name), least)
