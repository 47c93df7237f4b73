import os
import sys
import venv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from xai_desktop.files.models import VersionMismatch
from xai_desktop.files.models.host.pythons import interpreter
from xai_desktop.files.models.preparation import NORMALISATIONS, ImagePreparation
from xai_desktop.ui.opening.hub_name import HubNameDialog
from xai_desktop.ui.opening.image_preparation import ImagePreparationDialog
from xai_desktop.ui.opening.python_picker import PythonPicker


def shown(qtbot, dialog):
    """The dialog, and a list that gets what it emits."""
    qtbot.addWidget(dialog)
    dialog.show()
    choices = []
    dialog.chosen.connect(choices.append)
    return dialog, choices


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [
        (" microsoft/resnet-50 ", ["hf:microsoft/resnet-50"]),
        ("https://huggingface.co/microsoft/resnet-50/tree/main?x=1", ["hf:microsoft/resnet-50"]),
        ("resnet", []),
        ("../up", []),
        ("", []),
    ],
)
def test_hub_name(qtbot, typed, chosen):
    dialog, choices = shown(qtbot, HubNameDialog())
    assert "uses the network" in dialog.why.text()
    qtbot.keyClicks(dialog.name, typed)
    qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    assert choices == chosen


def environment(folder, version):
    venv.create(folder, symlinks=sys.platform != "win32")
    (next(folder.rglob("site-packages")) / f"scikit_learn-{version}.dist-info").mkdir()
    return interpreter(folder)


def picker(qtbot, folder, saved):
    mismatch = VersionMismatch("m.pkl", "scikit-learn", saved, "1.9.1")
    dialog, choices = shown(qtbot, PythonPicker(os.fspath(folder / "m.pkl"), mismatch))
    qtbot.waitUntil(lambda: not dialog.jobs.busy)
    return dialog, choices


def test_the_matching_python_is_offered_first(qtbot, tmp_path):
    environment(tmp_path / "a", "1.6.1")
    right = environment(tmp_path / "b", "1.3.0")
    dialog, choices = picker(qtbot, tmp_path, "1.3.2")
    assert all(version in dialog.why.text() for version in ("1.3.2", "1.9.1"))
    assert "scikit-learn 1.3.0  ·  matches" in dialog.list.item(0).text()
    dialog.confirm.click()
    assert choices == [right]


def test_without_a_match_the_user_finds_one(qtbot, tmp_path, monkeypatch):
    dialog, choices = picker(qtbot, tmp_path, "0.9.1")
    assert "scikit-learn==0.9.1" in dialog.message.text()
    assert not dialog.confirm.isEnabled()
    for program in (os.fspath(tmp_path / "absent"), environment(tmp_path / "new", "0.9.1")):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, p=program, **__: (p, ""))
        dialog.browse.click()
        qtbot.waitUntil(lambda: not dialog.jobs.busy)
        assert ("no Python at" in dialog.message.text()) == program.endswith("absent")
    dialog.confirm.click()
    assert choices == [program]


def preparation_dialog(qtbot, preparation):
    image = np.zeros((60, 120, 3), np.uint8)
    image[:, 25:95] = 255, 0, 0
    return shown(qtbot, ImagePreparationDialog(preparation, image, classes=2))


def test_an_untouched_preparation_comes_back_exactly(qtbot):
    given = ImagePreparation(crop=0.875, mean=(0.48145466, 0.4578275, 0.4), labels=("0 a", "1 b"))
    dialog, choices = preparation_dialog(qtbot, given)
    assert dialog.preset.currentText() == "Custom"
    dialog.confirm.click()
    assert choices == [given]


def test_the_preview_follows_each_edit(qtbot):
    given = ImagePreparation(height=16, width=16)
    dialog, choices = preparation_dialog(qtbot, given)

    def corner():
        return dialog.preview.pixmap().toImage().pixelColor(0, 0).name()

    assert (corner(), dialog.preset.currentText()) == ("#000000", "0 to 1")
    dialog.fit.findChildren(type(dialog.confirm))[1].click()
    assert corner() == "#ff0000"
    qtbot.keyClicks(dialog.preset, "Im")
    assert "from −2.04 to 2.25" in dialog.caption.text()
    dialog.labels.setPlainText("cat")
    assert "2 classes" in dialog.message.text()
    assert not dialog.confirm.isEnabled()
    dialog.labels.setPlainText("cat\n<b>dog</b>\n")
    dialog.confirm.click()
    assert choices == [
        replace(given, crop=1, labels=("cat", "<b>dog</b>"), **NORMALISATIONS["ImageNet"])
    ]
