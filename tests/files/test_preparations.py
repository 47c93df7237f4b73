from pathlib import Path

import pytest

from tests.damage import check_damaged
from xai_desktop import XaiError
from xai_desktop.engine.preparation import CompanionStep, Input, Preparation
from xai_desktop.files.preparations import parse_preparation, preparation_text, read_preparation

FORMAT_1 = Path(__file__).parent / "preparations" / "format-1.toml"  # never rewritten


def test_format_1_opens_whole():
    found = read_preparation(FORMAT_1)
    income = {"missing": (0,), "fill": 2500.5, "center": 8, "scale": 0.5}
    assert found == Preparation(
        inputs=(
            Input(
                name="Married", column="Married", fill="Yes", codes={"Yes": 1, "No": 0}, other=-1
            ),
            Input(name="Area_Urban", column="Area", equals="Urban"),
            Input(name="Income", formula="log([Income])", **income),
        ),
        steps=(CompanionStep("scaler.pkl", "StandardScaler", ("Income",)),),
        classes=("Repays", "Defaults"),
        outcomes={"N": 0, "Y": 1},
    )
    assert [each.source for each in found.inputs] == ["guessed", "matched", "stated"]
    assert parse_preparation(preparation_text(found)) == found


def test_odd_names_and_every_digit_come_back():
    odd = 'a "b"\n\\ ü = [c]'
    written = Preparation(inputs=(Input(name=odd, column=odd, codes={odd: 0.1 + 0.2}),), steps=())
    assert parse_preparation(preparation_text(written)) == written


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 2", "Update it"),
        ('format = 1\n[[inputs]]\nname = "a"\ncolum = "a"', "colum"),
        ('format = 1\n[[inputs]]\nname = "a"\ncolumn = "a"\nformula = "1"', "both"),
        ('format = 1\n[[inputs]]\nname = "a"\ncolumn = "a"\nscale = 0', "not 0"),
    ],
)
def test_mistakes_are_named(text, words):
    with pytest.raises(XaiError, match=words):
        parse_preparation(text)


def test_damage(tmp_path):
    check_damaged(tmp_path / "p.toml", FORMAT_1.read_bytes(), read_preparation, 60)
