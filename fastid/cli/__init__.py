"""The `fastid` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .. import FastidWarning, __version__
from .arguments import check_counts

COMMANDS = "mle", "compare", "region", "survey", "demo", "info", "config"


def _print_warning(message: object, *_: object, **__: object) -> None:
    print(f"fastid: warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="fastid", description="Measure how many parameters data really holds."
    )
    parser.add_argument("--version", action="version", version=f"fastid {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    arguments = sys.argv[1:] if arguments is None else arguments
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", FastidWarning)
            warnings.showwarning = _print_warning
            check_counts(options)
            return int(options.run(options) or 0)
    except (ValueError, OSError, MemoryError) as error:
        print("fastid: error:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
