import re
import shlex
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits

import fastid
from fastid.cli import main

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text("utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
EXAMPLES = {
    path.name: "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    for path, text in PAGES.items()
}
BLOCKS = re.findall(r"```(?:sh|console)\n(.*?)```", "".join(PAGES.values()), re.DOTALL)
COMMANDS = re.findall(r"^(?:\$ )?fastid (?!.*--scheduler)(.*)", "".join(BLOCKS), re.MULTILINE)


@pytest.mark.parametrize("page", [name for name, code in EXAMPLES.items() if code])
def test_the_examples_run(page):
    exec(EXAMPLES[page], {})


@pytest.mark.parametrize("line", COMMANDS)
def test_the_commands_run_on_files_of_their_names(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stokes = fastid.datasets.stokes_profiles(300, n_wavelengths=30, noise=1e-3, rng=0).stokes
    Path("hinode_slits").mkdir()
    fits.writeto("hinode_slits/slit.fits", stokes)
    np.savez("hinode_data.npz", data=stokes[:, 0])
    images = fastid.datasets.active_region(pixel_scale=4, rng=0)
    for name in ("continuum", "magnetogram"):
        fits.writeto(f"{name}.fits", getattr(images, name), fits.Header({"CDELT1": 4}))
    Path("regions.csv").write_text("continuum,magnetogram\ncontinuum.fits,magnetogram.fits")
    assert main(shlex.split(line)) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_calls_of_the_papers_exist():
    names = re.findall(r"`([a-zA-Z_.]+)`", PAGES[ROOT / "docs/papers.md"])
    assert names and all(callable(reduce(getattr, name.split("."), fastid)) for name in names)
