"""A language changes words and notation. It changes nothing that a program reads."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tests.hue_network import hue_network
from tests.languages import install_bracketed
from tests.saved_work import VERSION_1, write_case, write_files
from xai_desktop import Explainer
from xai_desktop.cli import main
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.feeding.pairing import paired
from xai_desktop.files.preparations import parse_preparation, preparation_text
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.language import use_language

PROSE = {"text", "label", "rules"}


@pytest.fixture
def speak(monkeypatch):
    def speak(language):
        if language == "de":
            install_bracketed("de")
        monkeypatch.setenv("LANGUAGE", language)
        use_language([language])

    return speak


def without_prose(value):
    if isinstance(value, dict):
        return {key: key in PROSE or without_prose(each) for key, each in value.items()}
    return [without_prose(each) for each in value] if isinstance(value, list) else value


def two(second):
    return np.column_stack([1 - second, second])


def explained_in_every_way():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "pay": random.normal(30_000, 9000, 200).round(1),
            "since": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, 200), "D"),
            "rate": random.choice([0.5, 1.5, np.nan], 200),
        }
    )
    table.loc[0] = [41_234.5, pd.Timestamp("2022-03-01"), np.nan]
    picture = random.integers(0, 256, (24, 24, 3), dtype=np.uint8)

    def by_row(rows):
        return two(0.1 + 0.8 * ((rows["pay"] > 30_000) & (rows["since"] > "2021-01-01")).to_numpy())

    def by_words(texts):
        return two(np.array([0.1 + 0.8 * ("good" in each) for each in texts]))

    def by_pixels(pictures):
        return two(0.1 + 0.8 * (pictures[:, 2, 2] == picture[2, 2]).all(axis=1))

    rows = Explainer(by_row, table, classes=[0.5, 1.5])
    texts = Explainer(by_words, kind="text", classes=["no", "yes"])
    cases = (
        (rows, table.iloc[0]),
        (texts, "a good film"),
        (Explainer(by_pixels, kind="image"), picture),
    )
    found = [getattr(by, how)(case) for by, case in cases for how in ("shap", "lime", "anchor")]
    found += [by.counterfactual(case) for by, case in cases[:2]]
    found += [rows.lime(table.iloc[0], surrogate="tree"), rows.shap(table.iloc[0], target="0.5")]
    network = Explainer(hue_network(), kind="image")
    found += [network.gradcam(picture), network.integrated_gradients(picture)]
    return [each.to_dict() for each in found]


def test_results_differ_only_in_their_prose(speak):
    english = explained_in_every_way()
    speak("de")
    german = explained_in_every_way()
    assert without_prose(german) == without_prose(english)
    assert {"pay = 41.234", "since = 01.03.2022"} < {each["label"] for each in german[0]["parts"]}
    assert re.fullmatch(
        r"⟦IF .*\d\d\.\d\d\.2021.* THEN ⟦the prediction is 1,5⟧⟧", german[2]["text"]
    )
    assert german[6]["parts"][0]["label"] == "⟦region 0, ⟦top left⟧⟧"


def test_classes_and_targets_are_matched_as_in_english(speak):
    speak("de")
    model = as_model(lambda rows: two(np.zeros(len(rows))), [0.5, 1234.5])
    model.aliases, model.renamed = {"2.5": 1}, {"0.5": "low"}
    assert [model.class_index(each) for each in ("0.5", 2.5)] == [0, 1]
    assert model.class_names == ("low", 1234.5)
    assert truth_of(model, pd.Series(["0.5", "2.5"])).tolist() == [0, 1]
    table = pd.DataFrame({"x": np.linspace(0, 2, 50)})
    found = Explainer(lambda rows: rows["x"], table).counterfactual(table.iloc[0], "1.234..1,500")
    assert found.target == (1.234, 1500)


def test_a_preparation_is_stored_in_english_and_shown_in_the_language(speak):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"pay": random.normal(size=200), "home": random.choice([*"abc"], 200)})
    fitted = LogisticRegression().fit(pd.get_dummies(table), table["pay"] > 0)
    table.loc[:9, "pay"] = np.nan
    english = paired(as_model(fitted), table).feeding.preparation
    reasons = [each.reason for each in english.inputs]
    speak("de")
    german = paired(as_model(fitted), table).feeding.preparation
    assert preparation_text(german) == preparation_text(english)
    assert [each.why for each in german.inputs] == reasons
    assert all(each.reason.startswith("⟦") for each in german.inputs)
    assert re.search(r"a gap becomes −?0,\d", german.inputs[0].text)
    stored = parse_preparation(preparation_text(german)).inputs[1]
    assert "⟦The model's name for it is that of a dummy.⟧" in stored.reason


def test_files_for_programs_are_the_same(tmp_path, speak, capsys):
    source, found = write_files(tmp_path), {}
    flags = ["--model", source.model, "--data", source.data]
    for language in ("en", "de"):
        speak(language)
        files = [tmp_path / f"{language}{name}" for name in ("1.csv", "2.csv", ".toml")]
        scores, shap, steps = map(str, files)
        assert main(["score", *flags, "--out", scores, "--save-preparation", steps]) == 0
        assert main(["explain", *flags, "--rows", "all", "--out", shap]) == 0
        assert ("⟦Verdict: " in capsys.readouterr().out) == (language == "de")
        assert main(["score", *flags, "--json"]) == 0
        found[language] = [capsys.readouterr().out, *(each.read_bytes() for each in files)]
    assert found["de"] == found["en"]


def test_work_that_was_stored_in_german_opens_whole_in_english():
    case = read_work(path := VERSION_1.parent / "saved-in-german" / "table.xai").case
    assert (case.language, {*case.results}) == ("de", {"shap", "lime", "anchor"})
    assert any(part.label.endswith("= 1,4") for part in case.results["shap"].parts)
    assert "1.234,5" in case.results["shap"].notices[-1].text
    assert main(["verify", str(path)]) == 0


@pytest.mark.parametrize(
    ("saver", "reader", "example"), [("de", "en", "1.234,5"), ("en", "de", "1,234.5")]
)
def test_saved_work_verifies_in_another_language_and_names_its_notation(
    tmp_path, speak, saver, reader, example
):
    def notations(path):
        results = read_work(path).case.results.values()
        found = (notice for each in results for notice in each.notices)
        return [each.values["example"] for each in found if each.code == "other-notation"]

    speak(saver)
    write_case(path := tmp_path / "case.xai", write_files(tmp_path))
    assert notations(path) == []
    speak(reader)
    assert notations(path) == [example] * 3
    assert main(["verify", str(path)]) == 0
    write_work(again := tmp_path / "again.xai", read_work(path))
    assert notations(again) == [example] * 3
    speak(saver)
    assert notations(again) == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["table", "text", "image", "decision"])
def test_released_files_verify_as_they_do_in_english(speak, kind):
    english = main(command := ["verify", str(VERSION_1 / f"{kind}.xai")])
    speak("de")
    assert main(command) == english != 2
