"""A validator's job: a booster against a scorecard, later data, a Word report, and reopening."""

import docx
import joblib
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog
from sklearn.metrics import roc_auc_score

from tests import hmeq_models
from tests.ui import looks


def words_of(path):
    document = docx.Document(path)
    cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
    return " ".join(each.text for each in (*document.paragraphs, *cells))


@pytest.mark.slow
def test_from_two_models_to_a_report_and_back(start, tmp_path, monkeypatch):
    app, files = start(), hmeq_models.write(tmp_path)
    window, test = app.window, pd.read_csv(files / "test.csv")
    inputs = test.drop(columns="BAD")
    categories = inputs.astype(dict.fromkeys(hmeq_models.WORDS, "category"))
    booster = hmeq_models.booster().predict_proba(categories)[:, 1]
    scorecard = joblib.load(files / "scorecard.joblib").predict_proba(inputs)[:, 1]
    auc, other_auc = (roc_auc_score(test.BAD, each) for each in (booster, scorecard))

    def pin(tab, topic, exhibit, add=None):
        window.show_view(tab, topic)
        view = window.view(tab)
        if add:
            monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(add[1])], ""))
            app.click(view.bar.fields[add[0]].add)
            app.until(lambda: not app.opener.status and not view.page.obstacle.isVisible())
        app.until(lambda: not view.status().busy)
        app.qtbot.wait(50)  # for the page to be laid out
        assert looks.clipped(view) + looks.unreachable(view) + looks.unnamed(view) == []
        card = next(card for card in view.page.cards if card.exhibit.name == exhibit)
        card.pin.click()
        return card.chart.result

    app.drop(files / "booster.json", files / "test.csv")
    app.workspace.choose_cutoff(0.2)
    assert pin("validate", "quality", "metrics").json["metrics"]["auc"]["value"] == pytest.approx(
        auc
    )
    swaps = pin("compare", "models", "swaps", ("model", files / "scorecard.joblib")).json["swaps"]
    assert swaps["flagged_by_first_only"] == ((booster >= 0.2) & (scorecard < 0.2)).sum()
    pin("compare", "models", "model_metrics")
    psi = pin("compare", "data", "psi", ("data", files / "later.csv")).json["psi"]
    assert {name for name, each in psi.items() if each > 0.1} == {"JOB", "YOJ", "DEBTINC", "LOAN"}
    assert app.workspace.title(app.workspace.pairing) == "booster.json · test.csv"

    window.show_view("report")
    window.view("report").add_remark(False)
    app.qtbot.keyClicks(app.window.focusWidget(), "The booster ranks better, <b>but</b> drifts.")
    window.saving.report_to(files / "first.docx")
    app.until((files / "first.docx").exists)
    app.workspace.saver.save_to(files / "project.xai")
    app.until((files / "project.xai").exists)

    later = start()
    later.drop(files / "project.xai")
    later.until(lambda: len(later.workspace.pairings) == 3)
    assert later.workspace.document.outline == app.workspace.document.outline
    later.window.show_view("report")
    later.window.saving.report_to(files / "again.docx")
    later.until((files / "again.docx").exists)
    wanted = [f"{auc:.3f}", f"{other_auc:.3f}", f"{psi['DEBTINC']:.3f}", "<b>but</b>", "later.csv"]
    wanted += app.workspace.pairing.hashes.values()
    for name in ("first.docx", "again.docx"):
        text = words_of(files / name)
        assert [each for each in wanted if each not in text] == []
