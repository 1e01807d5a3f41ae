from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastid import spectra
from fastid.io import numbers

VALUES = np.random.default_rng(0).normal(size=(12, 9)).round(4)
NAMES = [f"w{i}" for i in range(9)]
GRID = 6301 + 0.02 * np.arange(9)


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "table.csv").write_bytes(content.encode())
        return spectra.read(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        text(VALUES),
        text(VALUES, ", ").replace("\n", "\r\n"),
        text(VALUES, "   "),
        text([NAMES, *VALUES], "\t"),
        text([NAMES, *VALUES], ";").replace(".", ","),
        text(VALUES, " ").replace(".", ","),
        text([[f'"{v}"'.replace(".", ",") for v in row] for row in VALUES]),
        "\ufeffSlit 3, of 2012\n\n# 12 profiles\n" + text([NAMES, *VALUES]).replace("\n", ",\n\n"),
        text([["name", *NAMES], *([f"p{i}", *row] for i, row in enumerate(VALUES))]),
        text([["", *NAMES], *([i, *row] for i, row in enumerate(VALUES))]),
        text([["", *range(9)], *([i, *row] for i, row in enumerate(VALUES))]),
        text([range(9), *VALUES]),
        text([GRID, *VALUES]),
        text([["wavelength", *"abcdefghijkl"], *np.c_[GRID, VALUES.T]]),
        text([[f"{v:.4E}".replace("E", "D") for v in row] for row in VALUES], " "),
    ],
)
def test_the_same_table_saved_otherwise(read, content):
    found = read(content)
    assert np.array_equal(found.values[:, 0], VALUES)
    assert found.wavelengths is None or found.notes


def test_gaps_are_missing_values(read):
    found = read(text(VALUES).replace(str(VALUES[3, 2]), "").replace(str(VALUES[0, 0]), "NA"))
    assert np.argwhere(np.isnan(found.values[:, 0])).tolist() == [[0, 0], [3, 2]]


def test_an_unnamed_first_column_of_wavelengths_needs_an_axis(read):
    content = text(np.c_[GRID, VALUES.T])
    with pytest.raises(ValueError, match="--axis 0"):
        read(content)
    assert np.array_equal(read(content, axis=0).values[:, 0], VALUES)
    assert read(content, axis=1).values.shape == (9, 1, 13)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no numbers"),
        (text([NAMES]), "no rows of numbers"),
        (text(VALUES) + "1,2,3\n", "line 13 has 3 cells"),
        (text(VALUES).replace(str(VALUES[0, 1]), "oops"), "line 1 has 'oops'"),
        (text(VALUES, ";").replace(str(VALUES[5, 1]), "1,234"), "thousands"),
        (text(VALUES).replace(str(VALUES[4, 0]), "#DIV/0!"), "line 5 has '#DIV/0!'"),
        (text([["1,500", 2, 3]] * 5, ";"), "thousands"),
        (text([NAMES, *VALUES]).replace(".", ","), "decimal ones"),
        (
            text(
                [[name, *row] for name, row in zip([*"abcdefghijk", "Total"], VALUES, strict=True)]
            ),
            "sums up",
        ),
    ],
)
def test_what_is_ambiguous_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@given(
    st.integers(5, 30),
    st.integers(1, 12),
    st.sampled_from(",;\t |"),
    st.booleans(),
    st.integers(0, 99),
)
def test_any_table_reads_back(tmp_path_factory, n_rows, n_columns, separator, has_header, seed):
    values = np.random.default_rng(seed).normal(size=(n_rows, n_columns)) * 10.0 ** (seed % 13 - 6)
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text([*[[f"c{i}" for i in range(n_columns)]] * has_header, *values], separator))
    assert np.array_equal(spectra.read(path).values[:, 0], values)


ODD_LINES = [
    "", "  ", "# a note,1,2,3", "#p,1,2,3", "p,1,,3", "p,1,NA,3", "p,1,2", "p,1,2,3,4", "7,1,2,3",
    "Total,1,2,3", ' "Total",1,2,3',
    "name,a,b,c", '"p,q",1,2,3', '"p,1,2,3', 'p,"1,5",2,3', "p,1D2,2,3", "-,-,-,-",
]  # fmt: skip


@given(
    st.sampled_from(",;\t "),
    st.booleans(),
    st.dictionaries(st.integers(1, 119), st.sampled_from(ODD_LINES), max_size=2),
)
def test_a_long_table_reads_as_it_does_line_by_line(tmp_path_factory, separator, labelled, odd):
    rows = [",".join(["p", *map(str, row)]) for row in np.random.default_rng(0).random((120, 3))]
    lines = ["name,a,b,c", *(odd.get(i, row) for i, row in enumerate(rows))]
    lines = [line if labelled else line.partition(",")[2] for line in lines]
    path = tmp_path_factory.getbasetemp() / "long.txt"
    path.write_text("\n".join(lines).replace(",", separator))

    def outcome(head):
        with mock.patch.object(numbers, "HEAD", head):
            try:
                return numbers.read_numbers(path)
            except ValueError as error:
                return str(error)

    np.testing.assert_equal(outcome(50), outcome(1000))


def test_a_negative_axis_is_the_same_axis(read):
    assert np.array_equal(read(text(np.c_[GRID, VALUES.T]), axis=-2).values[:, 0], VALUES)
