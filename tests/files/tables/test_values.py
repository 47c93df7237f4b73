"""Numbers, dates and gaps, as people write them."""

import numpy as np
import pandas as pd
import pytest

from xai_desktop import XaiError, read_table
from xai_desktop.engine.data.roles import unfit_reason
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions, import_table

NAN = np.nan


@pytest.fixture
def column(saved):
    """A semicolon file whose column `x` holds the given cells."""

    def save(*cells, beside="word"):
        return saved("x;other\n" + "".join(f"{cell};{beside}\n" for cell in cells))

    return save


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["12,34,567", "1"], [1234567, 1]),
        (["1\u00a0234,5", "1\u202f000", "2 000"], [1234.5, 1000, 2000]),
        (["1'234.50", "7"], [1234.5, 7]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["950", "1,200"], [950, 1200]),
        (["$1,200", "$3,500"], [1200, 3500]),
        (["$1,200.50", "-$3", "$-4", "($5)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["EUR 12", "EUR 7"], [12, 7]),
        (["12%", "0.7 %", "0", ""], [0.12, 0.007, 0, NAN]),
        (["12,5%", "-3%"], [0.125, -0.03]),
        (["−5", "(6)", "7-", "+8"], [-5, -6, -7, 8]),
        (["１２", "3"], [12, 3]),
        (["1,5E+03", "2e-2"], [1500, 0.02]),
        (["+1", "+2"], [1, 2]),
        (["1", "?", "NA", "n/a", "-", "#DIV/0!", " ", "None"], [1] + [NAN] * 7),
    ],
)
def test_numbers(column, cells, expected):
    values = read_table(column(*cells))["x"]
    pd.testing.assert_series_equal(values, pd.Series(expected, name="x"), check_exact=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "45678"],
        ["12345678901234567890123", "1"],
        ["0x1F", "2"],
        ["1.2.3", "1.10.2"],
        ["10.0.0.1", "192.168.100.200"],
        ["1,5", "2.5"],
        ["$5", "€6"],
        ["5%", "6"],
        ["1-2", "3-4"],
        ["0", "1", "2", "3+"],
        ["None", "NA", "Some"],
        ["None", "None"],
        ["yes", "no"],
        ["2024-02-30", "2024-02-01"],
        ["13/01/2024", "01/13/2024"],
        ["12 Market 20"],
        ["=1+1", "<b>x</b>"],
    ],
)
def test_cells_that_stay_text(column, cells):
    assert list(read_table(column(*cells))["x"]) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03"],
        ["2024/1/31", "2024/2/3"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/24", "2/3/24"],
        ["31.01.2024", "3.2.2024"],
        ["31-01-2024", "03-02-2024"],
        ["31 Jan 2024", "3-Feb-24"],
        ["January 31, 2024", "Feb 3 2024"],
        ["2024年1月31日", "2024年2月3日"],
    ],
)
def test_dates(column, cells):
    expected = pd.Series(["2024-01-31", "2024-02-03", None], dtype="datetime64[us]", name="x")
    pd.testing.assert_series_equal(read_table(column(*cells, ""))["x"], expected)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-01-31T14:05:06.5", "2024-01-31 14:05:06.5"),
        ("1/31/2024 2:05 PM", "2024-01-31 14:05"),
        ("31.01.2024 9:05", "2024-01-31 09:05"),
        ("2024-01-31 14:05:00+01:00", "2024-01-31 13:05Z"),
    ],
)
def test_times(column, cell, expected):
    assert read_table(column(cell))["x"][0] == pd.Timestamp(expected)


@pytest.mark.parametrize(
    ("cells", "message", "meanings"),
    [
        (["7", "1.234"], "line 3, “1.234” in “x” can mean 1.234 or 1234", [1.234, 1234]),
        (["7", "1,234"], "line 3, “1,234” in “x” can mean 1234 or 1.234", [1234, 1.234]),
        (
            ["01/01/2024", "01/02/2024"],
            "line 3, “01/02/2024” in “x” can mean 1 February 2024 or 2 January 2024",
            [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-02")],
        ),
    ],
)
def test_a_doubt_is_put_to_the_user(column, cells, message, meanings):
    path = column(*cells)
    with pytest.raises(AmbiguousTableError, match=message) as raised:
        read_table(path)
    doubt = raised.value
    for (answer, value), meaning in zip(doubt.choices.items(), meanings, strict=True):
        assert f"{doubt.option}={value!r}" in str(doubt)
        assert read_table(path, **{doubt.option: value})["x"][1] == meaning
        assert answer.startswith(f"“{cells[1]}” means ")


def test_another_column_settles_a_doubt(column, saved):
    assert read_table(column("1.234", beside="0,5"))["x"][0] == 1234
    assert read_table(column("1.234", beside="0.5"))["x"][0] == 1.234
    assert read_table(column("01/02/2024", beside="12/31/2024"))["x"][0].month == 1
    assert read_table(saved("x,y\n1.234,a\n"))["x"][0] == 1.234


def test_na_is_missing_in_a_file_that_writes_it_among_numbers(saved):
    assert read_table(saved("x,n\nNA,1\nb,NA\nc,2\n"))["x"].isna().tolist() == [True, False, False]
    assert read_table(saved("x,n\nNA,1\nb,\nc,2\n"))["x"][0] == "NA"
    assert read_table(saved("x,n\nNone,-99\nb,2\n"), missing=["None", "-99"]).iloc[0].isna().all()


def test_the_type_text_keeps_cells_as_written(column):
    cells = [" ?", "2024-01-31", "1,50 ", "N/A", "007"]
    assert list(read_table(column(*cells), types={"x": "text"})["x"]) == cells


def test_a_stray_word_is_named_and_can_be_overruled(column):
    path = column("1,5", "2", "about 3", "4")
    table = import_table(path)
    assert table.types["x"] == "category"
    assert "line 4, “about 3” in “x” is not a number" in table.notices[0].text
    forced = import_table(path, ImportOptions(types={"x": "number"}))
    np.testing.assert_array_equal(forced.frame["x"], [1.5, 2, NAN, 4])
    assert "read as missing" in forced.notices[0].text


def test_near_twins_among_categories_are_pointed_out(column):
    for twins in (["Paris", "PARIS."], ["1 - 4", "1 – 4"], ["a b", "a\u00a0b"]):
        assert [notice.code for notice in import_table(column(*twins, *twins)).notices] == [
            "spelling"
        ]


def test_other_chosen_types(column):
    assert list(read_table(column("007", "010"), types={"x": "number"})["x"]) == [7, 10]
    assert list(read_table(column("1", "2"), types={"x": "category"})["x"]) == ["1", "2"]
    assert list(read_table(column("Yes", "no"), types={"x": "boolean"})["x"]) == [True, False]
    dates = read_table(column("31/01/2024", "soon", "1/2/2024"), types={"x": "date"})["x"]
    assert list(dates.dt.month.fillna(0)) == [1, 0, 2]
    for kind in ("number", "date", "boolean"):
        with pytest.raises(XaiError, match=f"“word” in “other” is not a {kind}"):
            read_table(column("1"), types={"other": kind})
    with pytest.raises(XaiError, match="given for “y”"):
        read_table(column("1"), types={"y": "text"})


def test_the_table_can_be_edited(saved):
    table = read_table(saved("a,b,c,d\n1,2.5,x,2024-01-31\n3,4.5,y,2024-02-01\n"))
    table.iloc[0] = table.iloc[1]
    assert len(table.drop_duplicates()) == 1


@pytest.mark.parametrize("cells", [["1", "2-", "3"], ["1-", "2-", "3"], ["-1.5", "2.5-"], ["2-"]])
def test_a_dash_after_a_number_is_text(column, cells):
    table = import_table(column(*cells, beside="7"))
    assert list(table.frame["x"]) == cells
    assert "ends in a dash" in table.notices[0].text


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["1.234,50-", "2,00"], [-1234.5, 2]), (["120-", "7-", "30"], [-120, -7, 30])],
)
def test_a_dash_after_a_number_is_a_minus_in_accounts(column, cells, expected):
    assert list(read_table(column(*cells))["x"]) == expected


MANY = [str(number) for number in range(30)]


@pytest.mark.parametrize(
    ("cells", "word"),
    [(MANY, "unknown"), (MANY, "refused"), (["0", "1", "2"], "Unknown"), (["1", "2"], "n.d.")],
)
def test_a_word_for_unknown_among_numbers_is_a_gap(column, cells, word):
    table = import_table(column(cells[0], word, *cells[1:]))
    np.testing.assert_array_equal(table.frame["x"], [int(cells[0]), NAN, *map(int, cells[1:])])
    (notice,) = table.notices
    assert f"line 3, “{word}” in “x” is not a number. It was read as missing" in notice.text
    assert word in list(read_table(column(word, *cells), types={"x": "category"})["x"])


def test_unknown_among_dates_and_decimal_commas(column):
    assert read_table(column("31/01/2024", "unknown"))["x"].dt.day.fillna(0).tolist() == [31, 0]
    np.testing.assert_array_equal(read_table(column("1,5", "missing"))["x"], [1.5, NAN])


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2"] * 20 + ["3+"],
        ["2", "4"] * 20 + ["more"],
        [*MANY, "30+"],
        [*MANY, *["free"] * 9],
        ["00123", "45678", "unknown"],
        ["1", "2", "2-", "unknown"],
    ],
    ids=range(6),
)
def test_a_word_that_says_something_stays_a_category(column, cells):
    assert list(read_table(column(*cells))["x"]) == cells


@pytest.mark.parametrize(
    ("cells", "units", "expected"),
    [
        (["1197 CC", "998 cc", "", "1,498 CC", "1,500 CC"], ("CC",), [1197, 998, NAN, 1498, 1500]),
        (["23.4 kmpl", "17 kmpl", "26.6 km/kg"], ("kmpl", "km/kg"), [23.4, 17, 26.6]),
        (["74 bhp", "88.5bhp", "0", "60 bhp", "null bhp"], ("bhp",), [74, 88.5, 0, 60, NAN]),
        (["10+ years", "3 years", "< 1 year"], ("years",), [10, 3, 1]),
        (["1,5 m²", "-2 m²", "7"], ("m²", "no unit"), [1.5, -2, 7]),
        (["5 ms", "6 ms", "7 m"], ("ms", "m"), [5, 6, 7]),
    ],
)
def test_numbers_with_a_unit_are_offered(column, cells, units, expected):
    path = column(*cells)
    table = import_table(path)
    assert list(table.frame["x"].fillna("")) == cells
    assert table.units == {"x": units}
    read = import_table(path, ImportOptions(types={"x": "number"}))
    np.testing.assert_array_equal(read.frame["x"], expected)
    assert not read.units
    for notice in (table.notices[0], read.notices[0]):
        assert all(unit in notice.text for unit in units)
        assert ("mixed units" in notice.text) == (len(units) > 1)


@pytest.mark.parametrize(
    "cells",
    [["1st", "2nd", "3rd"], ["1A", "2B", "3C", "4D", "5E"], ["190Nm@ 2000rpm"], ["1", "2", "3+"]],
)
def test_other_texts_with_digits_are_not_offered(column, cells):
    assert not import_table(column(*cells)).units


def test_numbers_with_a_unit_are_no_id():
    assert unfit_reason(pd.Series([f"{n / 3:.1f} kmpl" for n in range(40)])) == "numbers as text"
    for form in ("A{}", "{:05}", "{}"):
        assert unfit_reason(pd.Series([form.format(n) for n in range(40)])) == "an ID"
