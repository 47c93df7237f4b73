"""The page for a package whose signer this computer does not know."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from xai_desktop import faults
from xai_desktop.errors import XaiError
from xai_desktop.lending.casework import Stamp
from xai_desktop.lending.signing import trust, typed_fingerprint
from xai_desktop.messages import tr
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row
from xai_desktop.workspace.disk import DISK

_WIDTH = 620


class SignerPage(QWidget):
    """It never shows the package's fingerprint: typing in a copy of that would prove nothing."""

    trusted = Signal()

    def __init__(self, stamp: Stamp) -> None:
        super().__init__()
        self._stamp, self._jobs = stamp, jobs_of(self)
        self.fingerprint = QLineEdit(placeholderText=tr("8 groups of 4 characters"), maxLength=200)
        self.fingerprint.returnPressed.connect(self._check)
        self.message = InlineMessage()
        self.fingerprint.textEdited.connect(self.message.clear)
        self.confirm = button(tr("Trust and open"), self._check, kind="primary")
        self.cancel = button(tr("Cancel"))
        name, version, signer = (text[:80] for text in (stamp.name, stamp.version, stamp.signer))
        card = panel(
            words(tr("This package is from an unknown signer"), 1.0, "title"),
            Label(
                tr(
                    "It calls itself “{name}”, version {version}, from “{signer}”. Anyone "
                    "can write those names, so it has not been opened.",
                    name=name,
                    version=version,
                    signer=signer,
                ),
                wrap=True,
            ),
            Label(
                tr(
                    "Ask head office for its key's fingerprint, by phone or in another way "
                    "that you already rely on. Do not use one that came with the package. "
                    "You need to do this only once."
                ),
                wrap=True,
            ),
            titled(tr("Head office's fingerprint"), self.fingerprint),
            self.message,
            row(self.confirm, self.cancel, None),
            spacing=16,
            margins=28,
        )
        card.setFixedWidth(_WIDTH)
        self.setLayout(column(row(None, card, None), None, margins=(16, 72, 16, 16)))
        self.setFocusProxy(self.fingerprint)

    def _check(self) -> None:
        try:
            if typed_fingerprint(self.fingerprint.text()) != self._stamp.fingerprint:
                raise XaiError(
                    "The package was not signed with that key. Check what you typed. If it is "
                    "right, do not use the package, and tell head office."
                )
        except XaiError as error:
            self._fail(error)
            return
        save = partial(trust, self._stamp.fingerprint, self._stamp.signer)
        self._jobs.call("trust", save, lambda _: self.trusted.emit(), self._fail, lane=DISK)

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(faults.problem(error), "error")
        self.fingerprint.setFocus(Qt.FocusReason.OtherFocusReason)
