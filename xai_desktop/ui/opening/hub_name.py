"""Asking for a Hugging Face model by name."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from xai_desktop.files.models.hub_download import is_hub_name
from xai_desktop.messages import tr
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, column

_ABOUT = (
    "This uses the network: it downloads the model from huggingface.co, once, and keeps it on this "
    "computer. Models are often several hundred megabytes. None of your data is sent."
)
_HINT = "A text or image classifier, as owner/name or the address of its page."
_PREFIXES = ("hf:", "https://", "http://", "www.", "huggingface.co/", "hf.co/")


class HubNameDialog(QuestionDialog):
    chosen = Signal(str)  # "hf:owner/name", for `load_model`

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(
            tr("Open a model from Hugging Face"), tr(_ABOUT), tr("Download and open"), parent
        )
        self.name = QLineEdit(placeholderText="timm/resnet50.a1_in1k")
        self.name.setAccessibleName(tr("Model name"))
        self.name.textChanged.connect(self._check)
        hint = Label(tr(_HINT), "small", "faint", wrap=True)
        self.set_content(column(self.name, hint, spacing=GRID // 2), 500)
        self.accepted.connect(self._choose)
        self.name.setFocus()
        self._check()

    def _typed(self) -> str:
        text = self.name.text().strip()
        for prefix in _PREFIXES:
            text = text.removeprefix(prefix)
        return "/".join(text.partition("?")[0].split("/")[:2])

    def _check(self) -> None:
        self.confirm.setEnabled(is_hub_name(self._typed()))

    def _choose(self) -> None:
        self.chosen.emit(f"hf:{self._typed()}")
