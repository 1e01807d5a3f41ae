"""Print the flags that build a C, C++ or Fortran program against this fastid."""

import shlex
from argparse import ArgumentParser, Namespace

from .. import embedding
from .report import report

PARTS = {
    "cflags": (embedding.compile_flags, "the compiler's flags, for C and C++"),
    "fortran": (embedding.fortran_sources, "the source of the Fortran module, to compile first"),
    "libs": (embedding.link_flags, "the linker's flags"),
}


def add_arguments(parser: ArgumentParser) -> None:
    for name, (_, meaning) in PARTS.items():
        parser.add_argument(f"--{name}", action="store_true", help=meaning)


def run(options: Namespace) -> None:
    asked = [name for name in PARTS if getattr(options, name)]
    if not asked and not options.json:
        raise ValueError("say which flags to print: --cflags, --libs or --fortran")
    fields = {name: PARTS[name][0]() for name in asked or PARTS}
    flags = [flag for name in asked for flag in fields[name]]
    # A shell's $(...) would keep quotes as they are, so only a path that needs them has them.
    line = " ".join(shlex.quote(flag) if len(flag.split()) > 1 else flag for flag in flags)
    report(fields, [line], options.json)
