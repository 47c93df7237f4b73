"""The choice of a model for a photo or a sentence."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QButtonGroup, QLineEdit, QRadioButton, QWidget

from xai_desktop.examples.ready_made import ReadyMade
from xai_desktop.files.models import hub_extra
from xai_desktop.files.models.hub_download import is_hub_name
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.widgets import InlineMessage, Label, column, no_mnemonic
from xai_desktop.workspace.state import Source

_NETWORK = "A model is downloaded from huggingface.co the first time, and kept."
_INDENT = (24, 0, 0, 8)


class ModelChoice(QWidget):
    changed = Signal()

    def __init__(self, offer: ReadyMade) -> None:
        super().__init__()
        self._offer, self._open = offer, Source()
        self.current = QRadioButton()
        self.built_in = QRadioButton(tr("A small built-in model, with no download"))
        self.hub = QRadioButton(tr("A model from Hugging Face, a public library of models"))
        self.name = QLineEdit(offer.hub_name)
        self.name.setAccessibleName(tr("Model name"))
        self.missing = InlineMessage()
        self._about_hub = Label("", "small", "muted", wrap=True)
        about = Label(offer.about_example.text, "small", "muted", wrap=True)
        self.setLayout(
            column(
                self.current,
                self.built_in,
                column(about, margins=_INDENT),
                self.hub,
                column(self.name, self._about_hub, self.missing, spacing=4, margins=_INDENT),
                None,
                spacing=4,
            )
        )
        self.current.setStyleSheet("margin-bottom: 8px;")
        group = QButtonGroup(self)
        for each in (self.current, self.built_in, self.hub):
            group.addButton(each)
        self.built_in.setChecked(True)
        group.buttonToggled.connect(self.changed)
        self.name.textEdited.connect(self._name_edited)
        self._describe_hub()
        if offer.needs_pytorch and not hub_extra.is_installed():
            self._explain_the_lack()

    @property
    def source(self) -> Source | None:
        if self.hub.isChecked():
            name = self.name.text().strip()
            return Source(model=f"hf:{name}") if is_hub_name(name) else None
        return self._open if self.current.isChecked() else Source(example=self._offer.example)

    def show_open(self, source: Source | None) -> None:
        """Offers the model that is open, unless it is the built-in one."""
        other = source if source and source.example != self._offer.example else None
        self.current.setVisible(other is not None)
        if other:
            self._open = other
            text = tr("The open model, {name}", name=other.model_name or other.title)
            self.current.setText(no_mnemonic(text))
            self.current.setChecked(True)
        elif self.current.isChecked():
            self.built_in.setChecked(True)

    def _name_edited(self) -> None:
        self.hub.setChecked(True)
        self._describe_hub()
        self.changed.emit()

    def _describe_hub(self) -> None:
        usual = self.name.text().strip() == self._offer.hub_name
        about = [
            self._offer.about_hub if usual else Phrase("Give a classifier's name, as owner/name.")
        ]
        if not usual and not hub_extra.is_installed():
            about.append(Phrase("Without PyTorch, choose one of timm's or an ONNX export."))
        self._about_hub.setText(joined(*about, tr(_NETWORK)).text)

    def _explain_the_lack(self) -> None:
        self.hub.setEnabled(False)
        self.name.hide()
        self._about_hub.hide()
        command = hub_extra.install_command()
        copy = (tr("Copy the command"), lambda: QApplication.clipboard().setText(command))
        self.missing.show_message(str(hub_extra.not_installed()), "info", [copy] if command else [])
