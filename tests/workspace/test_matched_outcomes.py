"""Labels such as 0 and 1, for a model whose classes have names."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.model import Model
from xai_desktop.workspace.images.pairing import ImagePairing
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.text.pairing import TextPairing

SIDES = ("NEGATIVE", "POSITIVE")


def two_classes(kind, is_second, classes):
    def predict(batch):
        return [0.1 + 0.8 * is_second(each) for each in batch]

    return Model(predict=predict, kind=kind, output="probability", classes=classes, network=True)


def texts(labels, count, classes=SIDES):
    good = np.arange(count) % 2
    table = pd.DataFrame(
        {
            "review": [f"Film {at} was {('dull', 'good')[each]}." for at, each in enumerate(good)],
            "label": np.array(labels)[good],
        }
    )
    model = two_classes("text", lambda text: "good" in text, classes)
    return TextPairing.of_files(Source(model="m"), model, table)


def pictures(root, names, count, classes=SIDES):
    for at in range(count):
        (root / names[at % 2]).mkdir(exist_ok=True)
        Image.new("L", (8, 8), 200 * (at % 2)).save(root / names[at % 2] / f"{at}.png")
    (root / names[0] / "damaged.png").write_bytes(b"no")
    model = two_classes("image", lambda picture: picture.mean() > 100, classes)
    return ImagePairing.of_files(Source(model="m", data=str(root)), model, None)


def classes_of(pairing, values):
    return truth_of(pairing.model, pd.Series(values)).tolist()


CASES = pytest.mark.parametrize(
    ("labels", "classes", "count", "words"),
    [
        ((0, 1), SIDES, 30, "by the meaning of the words.*AUC 1"),
        ((0, 1), SIDES, 4, "too few rows to check"),
        ((1, 0), SIDES, 30, "as the scores show.*AUC 1"),
        ((0, 1), ("spam", "ham"), 30, "AUC 1"),
        ((2, 10), ("cat", "dog"), 30, "“2” as class cat"),
    ],
)


@CASES
def test_texts_are_matched_and_it_is_said_how(labels, classes, count, words):
    pairing = texts(labels, count, classes)
    assert (pairing.outcome, classes_of(pairing, labels)) == ("label", [0, 1])
    said = pd.Series([each.text for each in pairing.notices if each.code == "outcome-classes"])
    assert said.str.contains(words).tolist() == [True]


@CASES
def test_so_are_folders(tmp_path, labels, classes, count, words):
    names = list(map(str, labels))
    pairing = pictures(tmp_path, names, count, classes)
    assert (pairing.outcome, classes_of(pairing, names)) == ("Folder", [0, 1])
    assert pd.Series([each.text for each in pairing.notices]).str.contains(words).tolist() == [True]
    *_, scored = pairing.score_steps()
    assert len(scored.mistakes()) == 0


def test_what_the_scores_cannot_settle_is_asked(tmp_path):
    pairing = texts((0, 1), 4, ("spam", "ham"))
    assert "outcome-unclear" in [each.code for each in pairing.model.feeding.evidence]
    assert np.isnan(classes_of(pairing, (0, 1))).all()
    pairing = pictures(tmp_path, "01", 4, ("cat", "dog"))
    assert pairing.outcome is None
    assert "Name the folders “cat” and “dog”" in pairing.notices[0].text


def test_the_classes_themselves_need_no_word(tmp_path):
    assert pictures(tmp_path, ("negative", "positive"), 4).notices == ()
    assert texts(SIDES, 4).notices == ()
