"""What the app prints reads back, and what people type means what they think, in any notation."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date
from babel.numbers import format_decimal

from tests.languages import install
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.data.columns.dates import DateColumn
from xai_desktop.engine.data.columns.numbers import read_number
from xai_desktop.language import use_language
from xai_desktop.wording import exact_number, whole

NOTATIONS = ["en", "de", "de_CH", "de_AT", "es", "es_MX", "zh", "fr", "pt_BR", "ja"]


def use(tag):
    install(tag[:2], {})
    use_language([tag])


@pytest.mark.parametrize("tag", NOTATIONS)
def test_a_printed_number_reads_back(tag):
    use(tag)
    random = np.random.default_rng(19)
    sizes = random.normal(size=1500) * 10.0 ** random.integers(-10, 19, 1500)
    short = random.integers(-(10**7), 10**7, 1500) // 10 ** random.integers(0, 6, 1500) / 1000
    for value in (*sizes.tolist(), *short.tolist(), 0.0, 1.234, 1234.0, 12345.0):
        assert read_number(exact_number(value)) == value
    for value in short.tolist():
        assert read_number(format_decimal(value, locale=tag)) == value
        assert read_number(whole(round(value * 1000))) == round(value * 1000)


@pytest.mark.parametrize(
    ("tag", "meanings"),
    [
        ("en", {"1,234": 1234, "1.234": 1.234, "0,5": 0.5, "1,234.5": 1234.5, "1.234,5": None}),
        ("de", {"1.234,5": 1234.5, "0,5": 0.5, "0.5": 0.5, "0.125": 0.125, "12.5": 12.5}),
        ("de", {"1.234": 1234, "1,234": 1.234, "50.000": 50_000, "1.23,4": None, "1,2,3": None}),
        ("de_CH", {"1'234.5": 1234.5, "0,5": 0.5, "1.234": 1.234, "1,234": None}),
        ("fr", {"1 234,5": 1234.5, "1,234": 1.234, "0.5": 0.5, "1.234": None}),
        ("es_MX", {"1,234": 1234, "1.234": 1.234}),
        ("zh", {"１２．５": 12.5, "1,234": 1234, "10²": None}),
    ],
)
def test_a_typed_number_means_what_it_does_in_the_language(tag, meanings):
    use(tag)
    assert {text: read_number(text) for text in meanings} == meanings


@pytest.mark.parametrize("tag", NOTATIONS)
def test_a_printed_date_reads_back_and_a_bound_stays_iso(tag):
    use(tag)
    column = Column.of("When", pd.Series(pd.to_datetime(["2021-03-01 09:30", "2022-01-01 00:00"])))
    for day in (date(2020, 1, 1) + timedelta(17 * step) for step in range(25)):
        for iso in (day.isoformat(), f"{day} 09:30:05"):
            shown = column.typed_text(iso)
            assert tag == "en" or shown.replace("1er", "1").startswith(format_date(day, locale=tag))
            assert column.typed(shown) == column.typed(iso) == column.parse(shown) == iso
            assert (column.bound(column.cut(iso)), column.cut_text(column.cut(iso))) == (iso, shown)


@pytest.mark.parametrize(
    ("tag", "text", "meant"),
    [
        ("en", "01/02/2021", None),
        ("es", "1/2/2021", "2021-02-01"),
        ("es", "1 de marzo de 2021", "2021-03-01"),
        ("es", "2/13/2021", None),
        ("de", "1. Mai 2021", "2021-05-01"),
        ("de", "31.2.2021", None),
        ("de", "1.2.20", None),
        ("zh", "2021/2/1", "2021-02-01"),
    ],
)
def test_a_typed_date_is_in_the_order_of_the_language(tag, text, meant):
    use(tag)
    assert DateColumn.parse(text) == meant


def test_ticks_are_dates_of_the_language():
    use("es")
    first, last = map(DateColumn.cut, ("2021-01-15", "2021-04-15"))
    assert [text for _, text in DateColumn.ticks(first, last, 4)][:2] == ["feb 2021", "mar 2021"]
