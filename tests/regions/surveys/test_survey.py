import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import reference
from astropy.table import Table
from distributed import Client, LocalCluster
from matplotlib.image import imread
from suns import full_disc, hdu, sky_header

import fastid
from fastid import datasets
from fastid.cli import main
from fastid.regions import analyze, survey

CLASSES = ["alpha", "B", "beta", "β", "BG", "βγ", "beta-gamma", "BGD", ""]


def write_pair(folder, name, pixel_scale=4, seed=0):
    region = datasets.active_region(pixel_scale=pixel_scale, spot_radius=25 + seed, rng=seed)
    for kind, image in zip("cm", region, strict=False):
        header = sky_header(image.shape, pixel_scale)
        hdu(image, header).writeto(folder / f"{name}{kind}.fits", overwrite=True)
    return f"{name}c.fits,{name}m.fits"


def tables_in(folder):
    return {path.name: path.read_text("utf-8") for path in folder.glob("*.ecsv")}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    rows = [f"{write_pair(folder, i, seed=i)},{name}" for i, name in enumerate(CLASSES)]
    (folder / "table.csv").write_text("\n".join(["continuum,magnetogram,class", *rows]), "utf-8")
    return folder, survey(folder / "table.csv", folder / "out")


@pytest.fixture
def folder(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "copy")


def rerun(folder, **options):
    return survey(folder / "table.csv", folder / "out", figures=False, **options)


def cell(table, **where):
    (line,) = (row for row in table if all(row[key] == value for key, value in where.items()))
    return line


def test_the_tables_are_those_of_the_regions_one_by_one(first_run):
    folder, result = first_run
    each = [analyze(folder / f"{i}c.fits", folder / f"{i}m.fits") for i in range(9)]
    table1, table2 = (Table.read(folder / f"out/table{n}.ecsv") for n in (1, 2))
    assert list(table1["count"]) == [1, 3, 3, 1, 1, 4, 4, 9]
    assert (table2.meta["pixel_scale"], table2.meta["format_version"]) == (4, 1)
    spots = [one.dimension[one.sunspot_mask].astype(float) for one in each[1:4]]
    for measure, values in {
        "knn_pooled": np.concatenate(spots),
        "knn_means": [values.mean() for values in spots],
        "pca98": [one.regions[0].sunspot.pca98 for one in each[1:4]],
    }.items():
        line = cell(table2, part="sunspot", measure=measure, group="beta")
        assert (line["mean"], line["std"]) == pytest.approx(
            (np.mean(values), np.std(values, ddof=1))
        )
    bins = cell(
        result.tables["histograms"], part="sunspot", measure="knn_pooled", group="beta", low=3.5
    )
    assert bins["count"] == np.sum(np.concatenate(spots) == 4)

    images = [
        ([one.continuum, np.abs(one.magnetogram) / 500], one.fragments_mask) for one in each[4:8]
    ]
    patches = np.vstack([reference.patches(pair, 3, mask) for pair, mask in images])
    line = cell(
        Table.read(folder / "out/partial.ecsv"), part="fragments", group="complex", size=3, column=4
    )
    np.testing.assert_allclose(
        line["correlations"][:18], fastid.partial_correlation(patches).matrix[4], atol=1e-8
    )
    line = cell(
        Table.read(folder / "out/canonical.ecsv"), part="fragments", group="complex", pair=1
    )
    assert line["correlation"] == pytest.approx(fastid.cca(*np.hsplit(patches, 2)).correlations[0])
    rho1 = [one.regions[0].sunspot.rho1 for one in each]
    assert result.tables["hellinger"]["squared"][0] == fastid.hellinger(rho1[:4], rho1[4:8]).squared


def test_every_figure_is_drawn(first_run):
    figures = list((first_run[0] / "out/figures").iterdir())
    assert len(figures) == 10
    assert all(imread(path).std() > 0 for path in figures)


def test_a_rerun_redoes_only_what_changed(folder, first_run):
    assert (rerun(folder).n_analyzed, tables_in(folder / "out")) == (
        0,
        tables_in(first_run[0] / "out"),
    )
    stored = [folder / "out" / name for name in first_run[1].tables["regions"]["file"]]
    stored[0].write_bytes(stored[0].read_bytes()[:-9000])
    stored[1].unlink()
    before = (folder / "2c.fits").stat()
    write_pair(folder, 2, seed=20)
    os.utime(folder / "2c.fits", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "3c.fits").touch()
    text = (folder / "table.csv").read_text("utf-8")
    (folder / "table.csv").write_text("A title\n" + text.replace("BGD", "alpha"), "utf-8")
    result = rerun(folder)
    assert (result.n_analyzed, result.n_reused, result.tables["table1"]["count"][0]) == (3, 6, 2)
    assert rerun(folder, field_unit=250).n_analyzed == 9


def test_bad_rows_are_reported_and_the_rest_finish(folder, capsys):
    (folder / "1m.fits").write_bytes((folder / "1m.fits").read_bytes()[:5000])
    with (folder / "table.csv").open("a") as table:
        table.write("\nnone.fits,0m.fits,beta\n0c.fits,0m.fits,omega\n0m.fits,0c.fits,beta")
    status = main(["survey", str(folder / "table.csv"), "--output", str(folder / "out"), "--json"])
    out, err = capsys.readouterr()
    assert (status, json.loads(out)["n_regions"]) == (1, 8)
    assert re.findall(r"^fastid: error: row (\d+)", err, re.MULTILINE) == ["3", "11", "12", "13"]
    assert list(Table.read(folder / "out/failures.ecsv")["row"]) == [3, 11, 12, 13]


def test_a_survey_in_which_every_row_fails(tmp_path, capsys):
    (tmp_path / "table.csv").write_text("continuum,magnetogram\na.fits,b.fits")
    assert main(["survey", str(tmp_path / "table.csv"), "--output", str(tmp_path)]) == 1
    assert "1 failed" in capsys.readouterr().out
    assert len(Table.read(tmp_path / "regions.ecsv")) == 0


def test_finer_regions_are_rebinned_to_the_coarsest(folder):
    with (folder / "table.csv").open("a") as table:
        table.write(f"\n{write_pair(folder, 'fine', 1)},beta\n{write_pair(folder, 'near', 4.05)},B")
    result = rerun(folder)
    assert (result.pixel_scale, result.n_analyzed) == (pytest.approx(4.05), 2)
    np.testing.assert_allclose(result.tables["regions"]["pixel_scale"], [4] * 10 + [4.05])
    assert len(rerun(folder, rebin=2).failures) == 10


def test_a_failed_row_does_not_set_the_scale_and_a_repeat_is_noted(folder):
    (folder / "table.csv").write_text(
        "continuum,magnetogram,cutout\n0c.fits,0m.fits\n0c.fits,0m.fits\n"
        f"{write_pair(folder, 'a', 8)},0 900 0 9\n{write_pair(folder, 'b', 10)},0 3 0 3"
    )
    result = rerun(folder)
    assert (result.pixel_scale, [failure.row for failure in result.failures]) == (4, [4, 5])
    assert list(result.tables["regions"]["pixel_scale"]) == [4, 4]
    assert "repeats row 2" in result.notes[3]
    assert rerun(folder).n_analyzed == 0


def test_a_full_disc_and_names_that_stay_text(tmp_path):
    paths = [tmp_path / "c.fits", tmp_path / "m.fits"]
    for image, path in zip(full_disc(), paths, strict=False):
        hdu(image, sky_header(image.shape, 4)).writeto(path)
    row = {"continuum": paths[0], "magnetogram": paths[1], "class": "beta", "name": '# "$β", x'}
    result = survey([row, row | {"cutout": (130, 230, 280, 360)}], tmp_path, figures=False)
    table = Table.read(tmp_path / "regions.ecsv", encoding="utf-8")
    assert list(table["class"]) == ["unclassified", "unclassified", "beta"]
    assert set(table["name"]) == {row["name"]}
    assert "cannot fit its 2 regions" in result.notes[1]


def test_other_peoples_files_are_kept(folder):
    (folder / "table1.ecsv").write_text("mine")
    with pytest.raises(ValueError, match="not a survey's"):
        survey(folder / "table.csv", folder)
    (folder / "table.csv").rename(folder / "regions.ecsv")
    with pytest.raises(ValueError, match="own table"):
        survey(folder / "regions.ecsv", folder, overwrite=True)
    assert (folder / "table1.ecsv").read_text() == "mine"


def test_any_executor_gives_the_same(folder, first_run):
    shutil.rmtree(folder / "out")
    shares = []
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        rerun(folder, executor=executor, progress=shares.append)
    assert tables_in(folder / "out") == tables_in(first_run[0] / "out")
    assert (shares, shares[-1]) == (sorted(shares), 1)


def real_table(data, path):
    sharp, mdi = data / "hmi_sharp", f"{data}/mdi/fd_Ic_6h_01d.fits,{data}/mdi/fd_M_96m_01.fits"
    rows = [f"{mdi},BGD,305 470 600 760", f"{mdi},beta,515 660 340 460"]
    rows.append(f"{data}/hmi_enhance/hmi.fits,{data}/hmi_enhance/blos.fits,BG,")
    for continuum, name in zip(
        sorted(sharp.glob("*continuum*")), ["a", "b", "bg", "", "b", "bg"], strict=True
    ):
        rows.append(f"{continuum},{str(continuum).replace('continuum', 'Br')},{name},")
    path.write_text("\n".join(["continuum,magnetogram,class,cutout", *rows]))
    return path


@pytest.fixture(params=["synthetic", "real"])
def table(request, folder):
    if request.param == "synthetic":
        return folder / "table.csv"
    return real_table(request.getfixturevalue("data"), folder / "real.csv")


def test_a_cluster_gives_the_same_even_if_a_worker_or_the_survey_is_killed(table, tmp_path):
    survey(table, tmp_path / "local", figures=False)
    expected = tables_in(tmp_path / "local")
    where = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster,
        Client(cluster) as client,
    ):
        survey(table, tmp_path / "cluster", executor=client, figures=False)
        assert tables_in(tmp_path / "cluster") == expected

        victims = list(client.run(os.getpid).values())[:1]

        def kill_a_worker(share):
            if share > 0.15 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        survey(table, tmp_path / "hurt", executor=client, figures=False, progress=kill_a_worker)
        assert (victims, tables_in(tmp_path / "hurt")) == ([], expected)

        command = [sys.executable, "-m", "fastid", "survey", table, "--no-figures", "--json"]
        command += ["--scheduler", cluster.scheduler_address, "--output", tmp_path / "cut"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not any(tmp_path.glob("cut/regions/*.fits")):
                time.sleep(0.002)
            process.kill()
        resumed = subprocess.run(command, capture_output=True, text=True)
    assert resumed.returncode == 0, resumed.stderr
    assert json.loads(resumed.stdout)["n_reused"] > 0
    assert tables_in(tmp_path / "cut") == expected
