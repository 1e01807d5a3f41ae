from dataclasses import replace

import pandas as pd
import pytest
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st

import fastid
from fastid.regions.surveys.classes import parse_class
from fastid.regions.surveys.entries import read_entries

CLEAN = """continuum,magnetogram,class,pixel_scale
a c.fits,a m.fits,beta-gamma,1.98
b.fits,bm.fits,,2
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_entries(tmp_path / "table.csv")

    return read


def meanings(entries):
    return [replace(entry, row=0) for entry in entries]


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["beta-gamma", "BG", "βγ", "Beta Gamma", "b-g", "β–γ", "betagamma", "ßγ"], "beta-gamma"),  # noqa: RUF001
        (["alpha", "A", "α", "αp", " Alpha "], "alpha"),
        (["BGD", "βγδ", "Beta_Gamma_Delta", "β/γ/δ"], "beta-gamma-delta"),
        (["beta-delta", "BD"], "beta-delta"),
        (["", "?", "-", "n/a", None], "unclassified"),
    ],
)
def test_classes_as_people_write_them(texts, name):
    assert {parse_class(text) for text in texts} == {name}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.rstrip(),
        CLEAN.replace(",", ";").replace("1.98", "1,98"),
        "sep=;\n" + CLEAN.replace(",", " ; "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", ",,\n") + ",,,,,\n",
        "Continuum and magnetogram pairs\n\n# by hand\n" + CLEAN.replace("\n", "\n\n"),
        "Continuum, magnetogram and class of 2 regions\n" + CLEAN,
        CLEAN.replace("continuum,magnetogram,class", 'CONTINUUM,"Magnetogram",Mt. Wilson class'),
        "Continuum, magnetogram, and what they show\n" + CLEAN,
        "# continuum, magnetogram: paths\n" + CLEAN,
        "Files, continuum, magnetogram, 2002\none\ntwo\nthree\n" + CLEAN,
        CLEAN.replace("\nb.fits", "\n\ufeffContinuum,Magnetogram,Class,Pixel_Scale,\nb.fits"),
        CLEAN.replace(",,", ",NA,"),
        "# " + CLEAN + CLEAN.split("\n")[0],
        "# continuum magnetogram class pixel_scale\n"
        '"a c.fits"  "a m.fits" BG 1.98\nb.fits bm.fits - 2',
        "| continuum | magnetogram | class | pixel scale (arcsec) |\n|---|---|---|---|\n"
        "| a c.fits | a m.fits | βγ | 1.98 |\n| b.fits | bm.fits | | 2 |",
    ],
)
def test_the_same_table_saved_otherwise(read, text):
    assert meanings(read(text)) == meanings(read(CLEAN))


def test_tables_in_memory_and_ecsv(read, tmp_path):
    expected = meanings(read(CLEAN))
    assert (expected[0].mount_wilson, expected[0].source.pixel_scale) == ("beta-gamma", 1.98)
    assert expected[0].source.paths()["continuum"] == tmp_path / "a c.fits"
    frame, table = pd.read_csv(tmp_path / "table.csv"), Table.read(tmp_path / "table.csv")
    table.write(tmp_path / "table.ecsv")
    for given_table in (frame, table, frame.to_dict("records"), tmp_path / "table.ecsv"):
        assert meanings(read_entries(given_table)) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,m,betta,,", "not a Mount Wilson class"),
        ("c,,beta,,", "names no magnetogram"),
        ("c,m,beta,1,98,1 2 3 4", "has 6 cells"),
        ("c,m,beta,wide,", "not a number"),
        ("c,m,beta,,1 2 3", "needs the whole numbers"),
        ("c,m,beta,,0 1.024 0 9", "ambiguous"),
        ('c,m,beta,,"[0:9, 0:9]"', "four numbers"),
    ],
)
def test_a_bad_row_is_told_by_its_line(read, row, message):
    bad, good = read(
        f'title\ncontinuum,magnetogram,class,pixel_scale,cutout\n\n{row}\nc,m,,,"(1,2,3,4)"'
    )
    assert (bad.row, bad.source) == (4, None)
    assert message in bad.error
    assert good.source.cutout == (1, 2, 3, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no line of"),
        ("c.fits,m.fits,beta", "is a header"),
        ("continuum,magnetogram\n", "no rows"),
        ("continuum,magnetogram,class,Hale\nc,m,a,b", "both give the class"),
        ("continuum magnetogram class pixel_scale\nc m 2", "write - for"),
        ('continuum,magnetogram,class,name\na,b,b,"x\nc,d,b', "line 2 is never closed"),
        ("continuum,magnetogram\nc,m\nmagnetogram,continuum\nm,c", "lines 1 and 3 are different"),
        ("name,continuum,magnetogram\n#A,c,m", "starts with #"),
        ('continuum,magnetogram\n"c,m\nd,n\n', "never closed"),
    ],
)
def test_a_bad_table_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_other_encodings_and_unknown_columns(read):
    with pytest.raises(ValueError, match="not UTF-8"):
        read(CLEAN, "utf-16")
    with pytest.warns(fastid.FastidWarning, match=r"\['clas'\] are not used"):
        read(CLEAN.replace("class", "clas"))


@given(st.text('cm,;\t |"\n\r#-1.β\0', max_size=40))
def test_any_text_gives_entries_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("continuum,magnetogram,class,cutout\n" + text, "utf-8")
    try:
        assert all((entry.source is None) != (entry.error is None) for entry in read_entries(path))
    except ValueError as error:
        assert "any.csv" in str(error) or "no rows" in str(error)
