import inspect
from importlib import import_module
from pathlib import Path

import fastid
from fastid import cli, datasets, regions, skdim, spectra, stats, synthesis

ROOT = Path(__file__).parent.parent


def test_the_suite_names_every_public_function_and_command(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for path in ROOT.glob("benchmarks/suite/*.py"):
        import_module(f"suite.{path.stem}")
    groups = import_module("suite.cases").Cases.__subclasses__()
    covered = {word for group in groups for call in group.CALLS for word in call.split()[:2]}
    covered |= {
        name.removeprefix("timeraw_") for name in dir(import_module("suite.commands").Start)
    }
    public = {"Index", "Database", *skdim.id.__all__, *cli.COMMANDS}
    for module in (fastid, datasets, regions, skdim, spectra, stats, synthesis):
        public |= {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}
    assert public - covered == {"get_include"}  # which `fastid config` calls
