"""What the check has found, on five tabs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from xai_desktop.faults import problem
from xai_desktop.lending.locales import language_name
from xai_desktop.lending.proofing import PolicyProof, sections
from xai_desktop.lending.proofing.approval import FOUR_FIFTHS
from xai_desktop.lending.proofing.samples import ProofLetter
from xai_desktop.lending.proofing.workbook import changed_rows
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.customer.head_office.tables import ConcernList, SectionTable
from xai_desktop.ui.customer.parts import reading_area
from xai_desktop.ui.customer.policy_words import field_title
from xai_desktop.ui.customer.preview import LetterPreview
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.chooser import chooser
from xai_desktop.ui.widgets.frames import holder, scrolled
from xai_desktop.ui.widgets.layout import Item
from xai_desktop.workspace.exhibits.display import IntervalPlot, Landmark, Ruler

TABS = (
    Phrase("Findings"),
    Phrase("Reasons"),
    Phrase("Groups"),
    Phrase("Changes"),
    Phrase("Letters"),
)
_MOST_LISTED = 200


class ProofTabs(QWidget):
    key_wanted = Signal(str)

    def __init__(self, columns: Sequence[str]) -> None:
        """`columns` are all of the file's."""
        super().__init__()
        self.proof: PolicyProof | None = None
        self.jobs = jobs_of(self)
        self.tabs, self._sheets = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName(tr("Parts of the check"))
        self.concerns, self.all_well = ConcernList(), Label("", tone="muted", wrap=True)
        shares = IntervalPlot((2,), Ruler(notation="percent", span=(0, 1)), as_bars=True)
        self.outcomes = SectionTable(Phrase("Outcomes"), shares)
        self.fallbacks = SectionTable(Phrase("Reasons in neutral wording"), whole=True)
        self.reasons = SectionTable(Phrase("Reasons"), IntervalPlot((2,), as_bars=True), True)
        four_fifths = [Landmark(FOUR_FIFTHS, Phrase("four fifths"))]
        self.approval = SectionTable(Phrase("Approval"), IntervalPlot((3,), Ruler(), four_fifths))
        self.changes = SectionTable(Phrase("Against the previous version"))
        self.changed_keys = SectionTable(Phrase("Changes to the policy"))
        self.changed_rows = SectionTable(Phrase("Applications that change"))
        self.by = chooser(tr("Column to group by"))
        self.no_groups = Label("", tone="muted", wrap=True)
        self.by.addItems([tr("Choose a column"), *columns])
        self.no_previous = Label(
            tr("Choose the previous package to see whose decision or reasons change."),
            tone="muted",
            wrap=True,
        )
        self.letter, self.preview = chooser(tr("Letter to show"), 360), LetterPreview()
        self.save_letters = button(tr("Save all for counsel…"), icon_name="floppy-disk")
        self._letters: Sequence[ProofLetter] = ()
        self._lay_out()
        for each in (self.concerns, self.fallbacks):
            each.key_wanted.connect(self.key_wanted)
        self.tabs.currentChanged.connect(self._sheets.setCurrentIndex)
        for signal in (self.tabs.currentChanged, self.by.activated):
            signal.connect(self._show_sheet)
        self.letter.activated.connect(self._show_letter)
        self.show_proof(None)

    @property
    def grouped_by(self) -> list[str]:
        return [self.by.currentText()] if self.by.currentIndex() else []

    def show_proof(self, proof: PolicyProof | None) -> None:
        if proof and proof.protected and not self.proof and not self.by.currentIndex():
            self.by.setCurrentText(proof.protected[0])
        self.proof = proof
        self.save_letters.setEnabled(bool(proof and proof.samples))
        self._show_sheet()

    def _lay_out(self) -> None:
        area = reading_area(tr("The letter"))
        area.setWidget(self.preview)
        made_up = Label(tr("For made-up applicants"), "small", "muted")
        sheets = (
            _sheet(self.all_well, self.concerns, self.outcomes, self.fallbacks),
            _sheet(self.reasons),
            _sheet(row(Label(tr("Group by")), self.by, None), self.no_groups, self.approval),
            _sheet(self.no_previous, self.changes, self.changed_keys, self.changed_rows),
            holder(column(row(self.letter, made_up, None, self.save_letters), area)),
        )
        for title, sheet in zip(TABS, sheets, strict=True):
            self.tabs.addTab(title.text)
            self._sheets.addWidget(sheet)
        self.setLayout(column(self._sheets))

    def _show_sheet(self) -> None:
        """Only the one on view is kept up."""
        shows = self._show_findings, self._show_reasons, self._show_groups, self._show_changes
        (*shows, self._show_letters)[self.tabs.currentIndex()](self.proof)

    def _show_findings(self, proof: PolicyProof | None) -> None:
        self.concerns.show_concerns(proof.concerns if proof else [])
        is_well = bool(proof and not proof.is_partial and not proof.concerns)
        self.all_well.setText(tr("The check found nothing to mend."))
        self.all_well.setVisible(is_well)
        self.outcomes.show_section(sections.outcomes(proof) if proof else None)
        found = sections.fallbacks(proof) if proof else None
        self.fallbacks.show_section(
            found
            and found._replace(
                header=found.header[:-1],
                rows=[line[:-1] for line in found.rows],
                note=tr("Click a line to give it your own words."),
            ),
            [line[-1] for line in found.rows] if found else (),
        )

    def _show_reasons(self, proof: PolicyProof | None) -> None:
        self.reasons.show_section(sections.reasons(proof) if proof else None)

    def _show_groups(self, proof: PolicyProof | None) -> None:
        def say(text: str) -> None:
            self.no_groups.setText(text)
            self.no_groups.setVisible(bool(text))
            if text:
                self.approval.hide()

        protected = Phrase(
            "Protected, or possibly so: {names:quoted,12}.", names=proof.protected if proof else ()
        )
        if not (proof and proof.done and self.grouped_by):
            self.jobs.cancel("groups")
            say(tr("Any column of the file will do, also one that the model does not use."))
            return
        say("")
        if len(proof.protected) > 1:
            self.no_groups.setText(protected.text)
            self.no_groups.show()
        rates = partial(proof.approval, *self.grouped_by)
        self.jobs.call("groups", rates, self.approval.show_section, lambda e: say(problem(e)))

    def _show_changes(self, proof: PolicyProof | None) -> None:
        def show_rows(found: sections.ProofSection) -> None:
            self.changed_rows.show_section(
                found._replace(
                    header=[*found.header[1:3], Phrase("Changed reasons, before"), Phrase("Now")],
                    rows=[[row[at] for at in (1, 2, 6, 10)] for row in found.rows[:_MOST_LISTED]],
                    note=tr(
                        "“Save the findings” lists them all, with every reason, in a spreadsheet."
                    ),
                )
            )

        proof = proof if proof and proof.previous else None
        self.no_previous.setVisible(proof is None)
        self.changes.show_section(sections.changed_decisions(proof) if proof else None)
        self.changed_keys.show_section(
            _in_form_words(sections.changed_policy(proof)) if proof else None
        )
        if proof:
            listing = partial(changed_rows, proof, brief=True)
            self.jobs.call("changes", listing, show_rows, lambda _: self.changed_rows.hide())
        else:
            self.jobs.cancel("changes")
            self.changed_rows.hide()

    def _show_letters(self, proof: PolicyProof | None) -> None:
        if (letters := proof.samples if proof else ()) is self._letters:
            return
        self._letters, chosen = letters, self.letter.currentText()
        self.letter.clear()
        for each in letters:
            language = language_name(each.language)
            self.letter.addItem(f"{each.kind} · {language}" if each.language else each.kind.text)
        self.letter.setCurrentText(chosen)
        self._show_letter()

    def _show_letter(self) -> None:
        shown = self._letters[self.letter.currentIndex()].letter if self._letters else None
        self.preview.show_letter(shown)


def _in_form_words(keys: sections.ProofSection) -> sections.ProofSection:
    rows = [[field_title(str(key)), *values] for key, *values in keys.rows]
    return keys._replace(header=[Phrase("Field"), *keys.header[1:]], rows=rows)


def _sheet(*items: Item) -> QWidget:
    return scrolled(column(*items, None, spacing=2 * GRID, margins=(0, 0, GRID, 0)))
