import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.real_data import shared
from xai_desktop import Explainer, XaiError, read_table
from xai_desktop.examples.baseline import train_baseline
from xai_desktop.examples.image_baseline import train_image_baseline
from xai_desktop.examples.text_baseline import train_text_baseline
from xai_desktop.files.texts import is_text_table


def messy_table(count=240):
    random = np.random.default_rng(0)
    size = random.normal(size=count)

    def some(*values):
        return [values[at] for at in random.integers(len(values), size=count)]

    table = pd.DataFrame(
        {
            "customer_id": random.permutation(count) + 1000,
            "size": size,
            "gaps": some(1.5, 2.5, np.nan, np.inf),
            "count": pd.array(some(1, 2, None), dtype="Int64"),
            "flag": some(True, False),
            "maybe": pd.array(some(True, False, None), dtype="boolean"),
            "kind": pd.Categorical(some("a", "b", None)),
            "mixed": some("x", 1, None),
            "day": pd.date_range("2024-01-01", periods=count),
            "remark": [f"called again about matter {at}" for at in range(count)],
            "empty": np.nan,
            "same": "yes",
            "result": ["rare", None, *np.where(size > 0, "big", "small")[2:]],
        }
    )
    return table.set_axis([7] * count)


def score(made):
    return float(made.notes[0][1].split()[0])


def test_any_table_trains_and_can_be_explained():
    table = messy_table()
    made = train_baseline(table, "Result")
    assert made.model.columns == ("size", "gaps", "count", "flag", "maybe", "kind", "mixed")
    assert made.model.classes == ("big", "rare", "small")
    assert [notice.code for notice in made.model.notices] == ["stand-in"]
    assert len(made.rows) == len(table)
    assert score(made) > 90
    assert dict(made.notes)["Left out"] == (
        "customer_id (an ID), day (dates), remark (free text), empty (empty) "
        "and same (always the same)"
    )
    row = made.rows.iloc[5].to_dict() | {"flag": None, "kind": "new"}
    lime = Explainer(made.model, made.rows).lime(row, samples=300)
    assert lime.to_dict()["parts"][0]["name"] == "size"


@pytest.mark.parametrize(
    ("outcome", "classes"),
    [
        ([0, 1], (0, 1)),
        ([1.0, 2.0, np.nan], (1, 2)),
        ([True, False, None], (False, True)),
        ([1, 2, 3, 4, 5], (1, 2, 3, 4, 5)),
        (range(30), None),
        ([0.5, 1.25, 2.0], None),
    ],
)
def test_classes_or_a_number(outcome, classes):
    values = list(outcome) * (60 // len(outcome))
    table = pd.DataFrame({"x": np.linspace(0, 1, 60), "y": values})
    assert train_baseline(table, "y").model.classes == classes


def test_noise_scores_as_noise():
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(800, 4))).assign(y=random.integers(2, size=800))
    assert score(train_baseline(table, "y")) < 0.6


@pytest.mark.parametrize(
    ("table", "outcome", "cause"),
    [
        (messy_table(), "nothing", "no column “nothing”"),
        (messy_table(), "same", "nothing to learn"),
        (messy_table(), "empty", "Only 0 rows"),
        (messy_table(), "remark", "240 different values"),
        (messy_table()[["day", "result"]], "result", r"No column .* day \(dates\)"),
        (messy_table()[["size", "size", "result"]], "result", "More than one column"),
    ],
)
def test_what_cannot_be_learnt(table, outcome, cause):
    with pytest.raises(XaiError, match=cause):
        train_baseline(table, outcome)


@pytest.mark.parametrize(
    ("name", "columns", "auc"),
    [
        ("zh/waimai_10k.csv", ("review", "label"), 0.92),
        ("sentences/yelp_labelled.txt", ("Column 1", "Column 2"), 0.85),
    ],
)
def test_real_texts(name, columns, auc):
    table = read_table(shared(f"data/{name}"))
    assert is_text_table(table)
    made = train_text_baseline(table)
    assert (made.text_column, made.outcome) == columns
    assert score(made) > auc
    assert made.model.scores([""]).shape == (1, 2)


def test_texts_need_words_and_labels():
    assert not is_text_table(messy_table())
    with pytest.raises(XaiError, match="no labels"):
        train_text_baseline(messy_table()[["remark"]])
    with pytest.raises(XaiError, match="holds no words"):
        train_text_baseline(pd.DataFrame({"text": ["..."] * 20, "label": [0, 1] * 10}))


def test_a_folder_of_classes(tmp_path):
    random = np.random.default_rng(0)
    for name, channel in (("red", 0), ("blue", 2)):
        (tmp_path / name).mkdir()
        for at in range(12):
            pixels = random.integers(120, size=(20 + at, 30, 3), dtype=np.uint8)
            pixels[..., channel] += 100
            Image.fromarray(pixels).save(tmp_path / name / f"{at}.png")
    (tmp_path / "red" / "broken.jpg").write_bytes(b"no picture")
    made = train_image_baseline(tmp_path)
    assert made.model.classes == ("blue", "red")
    assert score(made) > 0.99
    assert dict(made.notes)["Could not be read"] == "broken.jpg"
    assert made.model.scores(made.picture(0)[None])[0, 0] > 0.5
    with pytest.raises(XaiError, match="one subfolder for each class"):
        train_image_baseline(tmp_path / "red")
