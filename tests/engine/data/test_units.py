import numpy as np
import pytest

from xai_desktop.engine.data.units import leading_number

NUMBERS = {
    "3+": 3,
    "23.4 kmpl": 23.4,
    "$1,200": 1200,
    " 36 months": 36,
    "< 1 year": 1,
    "74bhp": 74,
    "-5 °C": -5,
    "−$2.50": -2.5,
    "A-4": 4,
    "No.4": 4,
    ".5 in": 0.5,
    "10-20": 10,
    "12%": 12,
    "1,5 kg": 1.5,
    "1.200,50 €": 1200.5,
    "1.200.000": 1.2e6,
    "12,34,567": 1234567,
    "1\xa0200 m²": 1200,
    "1,234.5": 1234.5,
    "0,125": 0.125,
    "1,2345": 1.2345,
    "1.200": 1.2,
    "1e3 Hz": 1000,
    "5 eggs": 5,
    "１２kg": 12,
    "2019 500cc": 2019,
    7: 7,
    np.float32(0.5): 0.5,
}


@pytest.mark.parametrize("text", NUMBERS)
def test_the_number_is_taken_out(text):
    assert leading_number(text) == NUMBERS[text]


@pytest.mark.parametrize("text", ["", "null bhp", "m²", "-", None, np.nan])
def test_no_number_is_nan(text):
    assert np.isnan(leading_number(text))
