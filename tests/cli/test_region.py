import json
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from matplotlib.image import imread
from suns import region_pair

from fastid import regions


@pytest.fixture(autouse=True)
def images(run):
    for name, image in zip(("c.fits", "m.fits"), region_pair(), strict=True):
        image.writeto(name)


def test_json_is_the_result(run):
    status, out, err = run("region c.fits m.fits --json --edges open --field-unit 250")
    expected = regions.analyze("c.fits", "m.fits", edges="open", field_unit=250).to_dict()
    assert (status, json.loads(out), err) == (0, json.loads(json.dumps(expected)), "")


def test_figure_file_and_text(run):
    Path("c.fits").rename("$^ä$.fits")
    status, out, _ = run(
        "region $^ä$.fits m.fits --plot r.png --output r.fits --plot-correlations p.png"
    )
    assert status == 0
    assert "sunspot" in out
    assert imread("r.png").std() > 0
    assert imread("p.png").std() > 0
    names = [hdu.name for hdu in fits.open("r.fits")]
    assert names == ["DIMENSION", "MASK", "NUMBERS", "REGIONS", "PARTS"]
    own_masks = "--sunspot-mask r.fits[MASK] --region-mask r.fits[MASK]"
    assert out.startswith(run(f"region $^ä$.fits m.fits {own_masks}")[1])


def test_arrays_masks_and_extensions(run):
    continuum, field = region_pair()
    np.savez("both.npz", continuum=continuum.data, field=field.data)
    np.save("dark.npy", continuum.data < 0.5)
    _, out, err = run("region both.npz[continuum] both.npz[field] --sunspot-mask dark.npy --json")
    assert json.loads(out)["regions"][0]["sunspot"]["n_pixels"] == (continuum.data < 0.5).sum()
    assert "0.504 arcsec is assumed" in err
    assert "choose one with FILE[NAME]: continuum" in run("region both.npz m.fits")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m.fits c.fits", "continuum first"),
        ("c.fits none.fits", "no such file"),
        ("c.fits m.fits --output m.fits --overwrite", "it is an input"),
        ("c.fits m.fits --output r.txt", "must end in .fits"),
        ("c.fits m.fits --edges ajar", "edges must be"),
    ],
)
def test_errors_are_one_line(run, line, message):
    status, out, err = run("region " + line)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_every_real_pair_is_lower_in_its_spots(run, data):
    pairs = [(data / "hmi_enhance/hmi.fits", data / "hmi_enhance/blos.fits")]
    for continuum in sorted(data.glob("hmi_sharp/*continuum.fits")):
        pairs.append((continuum, str(continuum).replace("continuum", "Br")))
    found = [json.loads(run("region --json", *pair)[1])["regions"] for pair in pairs]
    spotted = [region for (region,) in found if region["sunspot"]["n_pixels"]]
    assert (len(found), len(spotted)) == (7, 5)
    assert all(r["sunspot"]["knn_mean"] + 2.5 < r["fragments"]["knn_mean"] for r in spotted)


def test_frames_of_different_days_are_refused(run, data):
    name = "hmi_sharp/hmi.sharp_cea_720s.2875.{}_TAI.{}.fits"
    files = name.format("20130620_103600", "continuum"), name.format("20130622_084800", "Br")
    assert "2,772 minutes apart" in run("region", *(data / file for file in files))[2]
