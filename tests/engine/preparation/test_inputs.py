import numpy as np
import pandas as pd
import pytest

from xai_desktop import XaiError
from xai_desktop.engine.preparation import Input, Preparation

nan = np.nan
TABLE = pd.DataFrame(
    {
        "Income": [100.0, 0.0, nan],
        "Co-income": [20, 0, 5],
        "Area [old]": ["Urban", None, "Rural"],
        "Size": ["23.4 kmpl", "3+", "none"],
    }
)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({"formula": "log([Income] + [Co-income])"}, [np.log(120), nan, nan]),
        ({"formula": "log1p([Income])", "fill": 3}, np.log1p([100, 0, 3])),
        ({"formula": "-[Co-income] ** 2 / 5"}, [-80, 0, -5]),
        ({"formula": "where([Income] > 50, 1, sqrt([Co-income]))"}, [1, 0, nan]),
        ({"formula": "0 < [Co-income] <= 5"}, [0, 0, 1]),
        ({"formula": '[Area [old]]] == "Urban"'}, [1, 0, 0]),
        ({"formula": "number([Size])"}, [23.4, 3, nan]),
        ({"column": "Area [old]", "equals": "Urban", "fill": "Urban"}, [1, 1, 0]),
        ({"column": "Area [old]", "codes": {"Urban": 4}}, [4, nan, nan]),
        ({"column": "Area [old]", "codes": {"Urban": 4, "nan": 9}, "other": -1}, [4, 9, -1]),
        ({"column": "Income", "missing": (0,), "fill": 7, "center": 1, "scale": 3}, [33, 2, 2]),
    ],
)
def test_steps(steps, expected):
    np.testing.assert_allclose(np.asarray(Input(name="x", **steps).values(TABLE), float), expected)


def test_dummies_of_one_column_keep_their_own_fills():
    fills = {"a": None, "b": "Urban", "c": "Elsewhere"}
    inputs = [Input(name=n, column="Area [old]", equals="Urban", fill=f) for n, f in fills.items()]
    assert Preparation(inputs=tuple(inputs)).transform(TABLE).iloc[1].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "formula",
    ["open('x')", "[Income].real", "Income + 1", "log([Income]", "log(1, 2)", "lambda: 1"],
)
def test_only_arithmetic_is_a_formula(formula):
    with pytest.raises(XaiError, match="is not a formula"):
        Input(name="x", formula=formula)
