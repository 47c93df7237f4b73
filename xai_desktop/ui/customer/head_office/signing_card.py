"""The steps to a signed package: its name, the previous one, the key, and saving it."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFrame, QLayout, QLineEdit

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.package import version_notice
from xai_desktop.lending.policy import Policy, parse_policy
from xai_desktop.lending.policy_text import next_version, with_key
from xai_desktop.lending.proofing import PolicyProof
from xai_desktop.messages import tr
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.head_office.key_box import KeyBox
from xai_desktop.ui.customer.head_office.previous_box import PreviousBox
from xai_desktop.ui.customer.parts import Disc
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, isolate, row
from xai_desktop.ui.widgets.frames import scrolled
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.packaging import package_bytes
from xai_desktop.workspace.workspace import Workspace


class SigningCard(QFrame):
    def __init__(self, lending: LendingSession, workspace: Workspace) -> None:
        super().__init__()
        assert lending.pairing is not None
        self.setProperty("kind", "card")
        self._lending, self._pairing, self.jobs = lending, lending.pairing, jobs_of(self)
        self._proof: PolicyProof | None = None  # once the check has ended, or has been stopped
        self._named = ("", "")  # as the policy has it
        self.name, self.version = QLineEdit(placeholderText=tr("Home loans")), QLineEdit("1")
        self.previous = PreviousBox(workspace, self._pairing.source.python)
        self.keys = KeyBox(workspace.preferences, self._owner)
        self.message, self.next_step = InlineMessage(), Label("", "caption", "muted", wrap=True)
        self.despite = QCheckBox()
        self.sign = button(tr("Sign and save…"), self._sign, kind="primary")
        naming = row((titled(tr("Name"), self.name), 3), (titled(tr("Version"), self.version), 1))
        steps = column(
            _step(1, tr("Name it"), naming),
            _step(2, tr("Previous version (optional)"), column(self.previous)),
            _step(3, tr("Your key"), column(self.keys)),
            None,
            spacing=16,
        )
        foot = self.message, self.despite, self.next_step, self.sign
        self.setLayout(column((scrolled(steps), 1), *foot, margins=20))
        self.setFocusProxy(self.name)
        for signal in (self.name.textChanged, self.version.textChanged, self.despite.toggled):
            signal.connect(self._show_next_step)
        self.keys.changed.connect(self.message.clear)
        self.keys.changed.connect(self._show_next_step)
        self.keys.failed.connect(lambda text: self.message.show_message(text, "error"))
        self.previous.changed.connect(self._follow_previous)

    def follow_policy(self, policy: Policy) -> None:
        named = policy.name, policy.version
        for field, old, new in zip((self.name, self.version), self._named, named, strict=True):
            if new and new != old:
                field.setText(new)
        self._named = named

    def show_check(self, proof: PolicyProof | None) -> None:
        """None while it runs."""
        self._proof = proof
        if proof is None:  # what was saved is no longer what is checked
            self.message.clear()
        is_grave = bool(proof and any(each.gravity == "bad" for each in proof.concerns))
        is_partial = bool(proof and proof.is_partial)
        self.despite.setChecked(False)
        self.despite.setText(
            tr("Sign, though the check is partial")
            if is_partial
            else tr("Sign despite the red findings")
        )
        self.despite.setVisible(is_grave or is_partial)
        self._show_next_step()

    def _owner(self) -> str:
        return self._lending.policy.lender.name if self._lending.policy else ""

    def _follow_previous(self) -> None:
        if (old := self.previous.package) and not self._named[0]:
            self.name.setText(self.name.text() or old.stamp.name)
        if old and (self.name.text(), self.version.text()) == (old.stamp.name, old.stamp.version):
            self.version.setText(next_version(old.stamp.version))

    def _show_next_step(self) -> None:
        needs = {
            tr("Signing…"): self.jobs.running("sign"),
            tr("Give it a name and a version."): not (
                self.name.text().strip() and self.version.text().strip()
            ),
            tr("Make or choose your key."): not self.keys.key,
            tr("You can sign when the check has ended."): not self._proof,
            tr("Mend what the check found, or tick the box."): not self.despite.isHidden()
            and not self.despite.isChecked(),
        }
        step = next((text for text, is_needed in needs.items() if is_needed), "")
        self.next_step.setText(step)
        self.next_step.setVisible(bool(step))
        self.sign.setEnabled(not step)

    def _sign(self) -> None:
        assert self._proof is not None
        assert self.keys.key is not None
        name, version = self.name.text().strip(), self.version.text().strip()
        checked, pairing, previous = self._proof.decider, self._pairing, self.previous.package
        key, key_file = self.keys.key, str(self.keys.path)
        file = f"{name} {version}.xaipack"
        if not (path := ask_where(self, tr("Save the package"), file, tr("Package"))):
            return

        def make() -> None:
            spare_inputs([key_file, *pairing.source.files], [path])
            policy = replace(checked.policy, name=name, version=version)
            decider = Decider(checked.model, policy, checked.comparison)
            content = package_bytes(pairing, decider, key)
            if previous and (clash := version_notice(content, previous.content)):
                raise XaiError(clash)
            write_file(path, content)

        def saved(_: None) -> None:
            self._name_policy(name, version)
            self._show_next_step()
            self.message.show_message(
                tr(
                    "Saved as “{name}”. Send that one file to the branches.",
                    name=isolate(path.name),
                )
            )

        def failed(error: BaseException) -> None:
            self._show_next_step()
            self.message.show_message(problem(error), "error")

        self.message.clear()
        self.jobs.call("sign", make, saved, failed, lane=self._lending.lane)
        self._show_next_step()

    def _name_policy(self, name: str, version: str) -> None:
        """So that its next change asks for another version."""
        file = self._lending.policy_file
        if file and (kept := file.kept) and (name, version) != self._named:
            text = with_key(with_key(kept.text, "version", version), "name", name)
            self._lending.use_policy(parse_policy(text, file.path), text, file.path, kept.file_text)


def _step(number: int, title: str, content: QLayout) -> QLayout:
    return column(row(Disc(str(number), "accent", 0.85), Label(title, "heading"), None), content)
