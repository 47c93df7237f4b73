"""The policy's letters: template, language, logo and wording, beside a proof of each outcome."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.lending.letter_notes import model_made
from xai_desktop.lending.locales import language_name
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.lending.passages import (
    SOURCE,
    shipped_languages,
    shipped_passages,
    shipped_sections,
)
from xai_desktop.lending.policy import PAPERS, Policy
from xai_desktop.lending.specimen import specimen_letter
from xai_desktop.lending.templates import ANY, Template, TemplateShelf
from xai_desktop.lending.translation import own_words, untranslated
from xai_desktop.messages import joined, tr
from xai_desktop.notation import language_of
from xai_desktop.ui.customer.forms import Chooser, Table, titled
from xai_desktop.ui.customer.parts import keep_saying, outcome_names, reading_area
from xai_desktop.ui.customer.preview import LetterPreview
from xai_desktop.ui.customer.wording_editor import Wordable, WordingEditor
from xai_desktop.ui.widgets import IconButton, InlineMessage, Label, Segmented, button, column, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.ui.widgets.frames import holder

_OWN_TEMPLATE = "This template has its own words. Passages apply to the outcomes that it lacks."


class WordingForm(QWidget):
    """It edits the policy's `[letter]` table in place. `columns` are the model's."""

    def __init__(
        self,
        table: Table,
        shelf: TemplateShelf,
        edited: Callable[[], None],
        columns: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self._table, self._shelf, self._edited, self._columns = table, shelf, edited, columns
        self._policy: Policy | None = None
        self.template, self.language, self.paper = Chooser(), Chooser(), Chooser()
        self.logo = button("", self._choose_logo)
        self.no_logo = IconButton("x", tr("Remove the logo"), lambda: self._set("logo", ""))
        self.figures = QCheckBox(tr("Give the score, the cutoff and each reason's share"))
        self.figures.setChecked(bool(table.get("figures")))
        self.kind = Segmented(
            tr("What to edit"), [("wording", tr("Passages")), ("phrases", tr("Translations"))]
        )
        self.proof_language = Chooser()
        self.proof_language.setAccessibleName(tr("Language to edit"))
        self.editor = WordingEditor(table, edited)
        self.outcome = Segmented(tr("Outcome of the proof"), outcome_names().items())
        self.outcome.set_value("declined")
        self.preview, self.message = LetterPreview(), InlineMessage()
        self._lay_out()
        self._show_settings()
        self.template.activated.connect(lambda: self._set("template", self.template.currentData()))
        self.language.activated.connect(self._choose_language)
        self.paper.activated.connect(lambda: self._set("paper", self.paper.currentData()))
        self.figures.toggled.connect(lambda is_on: self._set("figures", is_on))
        for changed in (self.kind.changed, self.outcome.changed, self.proof_language.activated):
            changed.connect(self._show_proof)
        self.editor.chosen.connect(self._turn_to)

    def show_policy(self, policy: Policy, shelf: TemplateShelf) -> None:
        """`shelf` is stocked for it."""
        self._policy, self._shelf = policy, shelf
        if self.isVisible():
            self._show_proof()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_proof()

    def _lay_out(self) -> None:
        settings = row(
            (titled(tr("Template"), self.template), 3),
            (titled(tr("Usual language"), self.language), 2),
            (titled(tr("Paper"), self.paper), 2),
            spacing=12,
        )
        left = column(
            settings,
            row(self.logo, self.no_logo, None, self.figures),
            row(
                self.kind,
                Label(tr("in", context="before the name of a language"), tone="muted"),
                self.proof_language,
                None,
            ),
            (self.editor, 1),
            spacing=12,
        )
        side, pages = holder(left), reading_area(tr("Proof of the letter"))
        side.setMaximumWidth(max(580, side.minimumSizeHint().width()))
        pages.setWidget(self.preview)
        heading = row(
            Label(tr("Proof", context="a trial print of a letter"), "heading"), None, self.outcome
        )
        self.setLayout(row((side, 1000), (column(heading, self.message, pages), 1), spacing=20))
        self.setFocusProxy(self.template)

    def _show_settings(self) -> None:
        table, shelf = self._table, self._shelf
        name, tag = table.get("template", "plain"), table.get("language", "")
        names = dict.fromkeys([*shelf.files, name])
        titles = (Path(each).name if shelf.is_unread(each) else shelf.title(each) for each in names)
        offer_choices(self.template, zip(names, titles, strict=True), name)
        own = [*table.get("wording", ()), *table.get("phrases", ()), *filter(None, [tag])]
        tags = dict.fromkeys([*shipped_languages(shelf.shipped), *own])
        languages = [(each, _named(each)) for each in tags]
        offer_choices(self.language, [("", tr("The template's")), *languages], tag)
        edited = self.proof_language.currentData()
        offer_choices(self.proof_language, languages, edited if edited in tags else tag or SOURCE)
        papers = [("", tr("The template's")), *zip(PAPERS, PAPERS, strict=True)]
        offer_choices(self.paper, papers, table.get("paper", ""))
        self.logo.setText(tr("Change the logo…") if table.get("logo") else tr("Add a logo…"))
        self.no_logo.setVisible(bool(table.get("logo")))

    def _set(self, key: str, value: object) -> None:
        self._table[key] = value
        if not value:
            del self._table[key]
        self._show_settings()
        self._edited()

    def _choose_language(self) -> None:
        tag = self.language.currentData()
        self.proof_language.setCurrentIndex(self.proof_language.findData(tag or SOURCE))
        self._set("language", tag)

    def _choose_logo(self) -> None:
        pictures = f"{tr('Pictures')} (*.png *.jpg *.jpeg)"
        if path := QFileDialog.getOpenFileName(self, tr("Choose the logo"), "", pictures)[0]:
            self._set("logo", path)

    def _turn_to(self, section: str) -> None:
        if section in PHRASES and section != self.outcome.value():
            self.outcome.set_value(section)
            self._show_proof()

    def _show_proof(self) -> None:
        """While the wording has a fault, the last good proof stays."""
        policy, shelf = self._policy, self._shelf
        if policy is None or shelf.lacks(policy):
            return
        self._show_settings()
        tag = self.proof_language.currentData()
        try:
            template = shelf.template(policy.letter.template)
            self.figures.setVisible("with_shares" in template.body or policy.letter.figures)
            self.editor.show_items(self.kind.value(), tag, self._items(template, policy, tag))
            template = shelf.for_policy(policy)
            self.preview.show_letter(specimen_letter(template, policy, self.outcome.value(), tag))
        except XaiError as error:
            keep_saying(self.message, str(error), "error")
        else:
            keep_saying(self.message, self._remarks(template, policy, tag))

    def _items(self, template: Template, policy: Policy, tag: str) -> list[Wordable]:
        if self.kind.value() == "phrases":
            return [Wordable(text, "", text) for text in own_words(policy, self._columns)]
        shipped = shipped_passages(template.shipped, language_of(tag))
        layout = template.for_outcome("referred").body
        return [
            Wordable(key, shipped.get(key, ""), original, section)
            for section, passages in shipped_sections(template.shipped).items()
            if section not in ("us", "eu") or f'"{section}_' in layout
            for key, original in passages.items()
        ]

    def _remarks(self, template: Template, policy: Policy, tag: str) -> str:
        remarks = [tr(_OWN_TEMPLATE)] * (template.language != ANY)
        if language_of(tag) in shipped_languages(template.shipped)[1:]:
            remarks.append(model_made(tag).text)
        if left := untranslated(template, policy, tag, self._columns):
            remarks.append(
                tr("Of your own labels and reasons, still to translate: {left:,}.", left=len(left))
            )
        return joined(*remarks).text


def _named(tag: str) -> str:
    return language_name(tag) + (f" ({tag})" if tag != language_of(tag) else "")
