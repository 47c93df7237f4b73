"""The word picker: a text shaded by weight, whose parts can be removed, held and joined."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QWidget

from xai_desktop.engine.input_settings import TEXT_CONTROLS
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.words import Span
from xai_desktop.engine.results import Attribution, Part, Result
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.settings import Setting
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.labels import Amounts, weighing_methods
from xai_desktop.ui.editors.text.export import ShadedText
from xai_desktop.ui.editors.text.legend import TextLegend
from xai_desktop.ui.editors.text.selecting import SelectingPage
from xai_desktop.ui.theme import icon
from xai_desktop.ui.widgets import (
    IconButton,
    InlineMessage,
    Segmented,
    SettingsButton,
    button,
    column,
    row,
    tooltip,
)
from xai_desktop.ui.widgets.settings_form import SettingsForm
from xai_desktop.workspace.text.passage import Passage, Spans, moved, touching

# For each of `Passage`'s commands: its name on the button, its icon and what it does.
_FACES = {
    "remove": (
        Phrase("Remove"),
        "text-strikethrough",
        Phrase("See the prediction without these words (Delete)"),
    ),
    "restore": (
        Phrase("Restore"),
        "arrow-counter-clockwise",
        Phrase("Put these words back (Delete)"),
    ),
    "hold": (
        Phrase("Hold", context="keep in a rule"),
        "push-pin",
        Phrase("Test whether these words alone keep the prediction (H)"),
    ),
    "release": (
        Phrase("Release", context="from a rule"),
        "push-pin-slash",
        Phrase("Take these words out of your rule (H)"),
    ),
    "join": (
        Phrase("Join", context="columns or words"),
        "link",
        Phrase("Weigh these words as one phrase (J)"),
    ),
    "unjoin": (
        Phrase("Split", context="a phrase"),
        "link-break",
        Phrase("Weigh the words of this phrase one by one (J)"),
    ),
    "open": (
        Phrase("Words"),
        "arrows-out-line-horizontal",
        Phrase("Open this sentence into its words (Enter)"),
    ),
    "close": (
        Phrase("Close", context="a sentence's words"),
        "arrows-in-line-horizontal",
        Phrase("Weigh this sentence as a whole (Enter)"),
    ),
}
_OPPOSITES = {"remove": "restore", "hold": "release", "join": "unjoin", "open": "close"}
_SHORT = {"integrated_gradients": Phrase("Gradients")}
_SETTINGS = tuple(Setting(key, None, control, False) for key, control in TEXT_CONTROLS.items())


class WordPicker(QWidget):
    """Shows a `Passage` and the results about it. It never calls a model, and keeps no history.

    Give it a passage with `show_passage`, and each snapshot of `passage.case(explainer)`'s methods
    with `show_result`. `scale` enlarges the type, for a projector.
    """

    changed = Signal(object, object)  # the new Passage, and the gesture that it belongs to
    part_hovered = Signal(object)  # a Part, or None
    typing_changed = Signal(bool)
    method_chosen = Signal()

    def __init__(self, scale: float = 1.0, model: Model | None = None) -> None:
        super().__init__()
        self.page, self.legend = SelectingPage(scale), TextLegend()
        self.message = InlineMessage()
        self.mode = Segmented(
            tr("What the pointer does"), [(False, tr("Select")), (True, tr("Edit text"))]
        )
        titles = weighing_methods("text", model).items()
        self._methods = [(key, tr(_SHORT.get(key, each))) for key, each in titles]
        self.method = Segmented(tr("Shade by"), self._methods)
        self.form = SettingsForm(tr("Text settings"), _SETTINGS)
        self.settings_button = SettingsButton(self.form, tr("Text settings"))
        self.save_button = IconButton("export", tr("Save the shaded text"), self._ask_and_save)
        self.save_button.setEnabled(False)
        self.buttons = {name: button("", partial(self._command, name)) for name in _OPPOSITES}
        self._does = dict.fromkeys(_OPPOSITES, "")
        self._results: dict[str, Attribution] = {}
        self.preferred = self.method.value()
        self._anchor: Spans = ()
        self._typing: Hashable = object()
        self._pointed_at: Span | None = None
        self._lay_out()
        self.mode.changed.connect(self.set_typing)
        self.method.changed.connect(self._prefer)
        self.form.changed.connect(self._settings_edited)
        self.page.typed.connect(
            lambda text: self._change(self.passage.with_text(text), self._typing)
        )
        self.page.refused.connect(lambda why: self.message.show_message(why, "warning"))
        self.page.picked.connect(self._offer)
        self.page.hovered.connect(self._hover)
        self.page.commanded.connect(self._command)
        self.page.set_typing(False)

    @property
    def passage(self) -> Passage:
        return self.page.passage

    def show_passage(self, passage: Passage) -> None:
        old, shading = self.passage, self.page.shading
        if replace(old, held=None) != replace(passage, held=None):
            # The old weights stay, faded, so that typing does not make the text flicker.
            places = moved(shading.weights, old.text, passage.text)
            kept = {now: shading.weights[was] for was, now in places.items()}
            shading.weights = {
                span: part for span, part in kept.items() if passage.owners.get(span)
            }
            shading.stale, shading.lit, self._results, self._anchor = True, (), {}, ()
        shading.ruled = set(self._anchor if passage.held is None else passage.held)
        self.page.show_passage(passage)
        self.message.clear()
        self.save_button.setEnabled(self.shaded is not None)
        self.form.set_options(passage.to_json())
        self.settings_button.set_modified(bool(self.form.options()))
        if not passage.text and self.page.isReadOnly():
            self.set_typing(True, focus=False)
        if not passage.parts or not shading.stale:
            self._show_legend()

    def show_result(self, result: Result) -> None:
        decides = result.settings.get("punctuation") == "split"
        if decides != self.passage.punctuation_decides:
            self.page.show_passage(replace(self.passage, punctuation_decides=decides))
        if isinstance(result, Attribution) and result.parts:
            self._results[result.method] = result
            self._shade()
        elif isinstance(result, AnchorResult) and self.passage.held is None:
            found = result.clauses if result.done and result.holds else ()
            self._anchor = tuple(span for each in found for span in self.passage.places(each.part))
            self.page.shading.ruled = set(self._anchor)
            self._show_legend()
            self.page.viewport().update()

    @property
    def shaded(self) -> ShadedText | None:
        """What is on view, unless that is out of date."""
        result, ruled = self._shown_result(), tuple(self.page.shading.ruled)
        return ShadedText(self.passage, result, ruled) if result else None

    def withdraw(self, name: str) -> None:
        self._results.pop(name, None)
        if name == self.preferred:
            self.page.shading.weights = {}
        self._shade()

    def highlight(self, part: Part | None) -> None:
        places = self.passage.places(part) if part else ()
        self.page.shading.lit = set(places)
        if places and self._pointed_at is None:
            self.page.reveal(places[0])
        self.page.viewport().update()

    def set_typing(self, typing: bool, focus: bool = True) -> None:
        self._typing = object()  # each spell of typing is one undo step
        self.mode.set_value(typing)
        self.page.set_typing(typing)
        self.typing_changed.emit(typing)
        if focus:
            self.page.setFocus()

    def _lay_out(self) -> None:
        top = row(self.mode, None, self.method, self.save_button, self.settings_button, spacing=4)
        actions = row(*self.buttons.values(), spacing=6)
        for each in self.buttons.values():
            each.setStyleSheet("padding-left: 6px; padding-right: 6px;")
        self.setLayout(column(top, self.page, self.legend, self.message, actions))
        self.setFocusProxy(self.page)

    def offer_only(self, names: Collection[str]) -> None:
        """Of the methods to shade by."""
        offered = [(key, title) for key, title in self._methods if key in names]
        self.method.setVisible(len(offered) > 1)
        if offered:
            self.method.set_choices(offered)
            self.preferred = self.method.value()

    def _shown_result(self) -> Attribution | None:
        """The chosen method's or, until then, another's. Gradients answer another question."""
        if self.preferred in self._results or METHODS[self.preferred].needs:
            return self._results.get(self.preferred)
        return next((each for key, each in self._results.items() if not METHODS[key].needs), None)

    def _prefer(self, method: str) -> None:
        self.preferred = method
        self._shade()
        self.method_chosen.emit()

    def _shade(self) -> None:
        result, shading, places = self._shown_result(), self.page.shading, self.passage.places
        if result:
            self.method.set_value(result.method)
            shading.weights = {span: part for part in result.parts for span in places(part)}
            shading.amounts = Amounts.of(result)
        shading.stale = result is None
        self.save_button.setEnabled(result is not None)
        self._show_legend()
        self.page.viewport().update()

    def _show_legend(self) -> None:
        result, span = self._shown_result(), self._pointed_at
        if result and span and (part := self.passage.owners.get(span)):
            weighed = self.page.shading.weights.get(span)
            self.legend.show_part(result, weighed or part, weighed is not None)
        else:
            rule = (
                tr("anchor") if self.passage.held is None else tr("held", context="kept in a rule")
            )
            self.legend.show_key(result, rule if self.page.shading.ruled else "")

    def _hover(self, span: Span | None) -> None:
        self._pointed_at = span
        part = self.passage.owners.get(span) if span else None
        self.highlight(part)
        self._show_legend()
        self.part_hovered.emit(part)

    def _live(self) -> Spans:
        return tuple(span for span in self.page.selected if self.passage.owners.get(span))

    def _offer(self) -> None:
        """Each button undoes its own work where all that is selected has had it."""
        passage, selected, live = self.passage, self.page.selected, self._live()
        done = {
            "remove": bool(selected) and not live,
            "hold": bool(live) and touching(live, passage.held or ()) == live,
            "join": len(live) == 1 and bool(touching(live, passage.phrases)),
            "open": bool(live) and touching(live, passage.opened) == live,
        }
        possible = {"remove": bool(selected), "join": len(live) > 1 or done["join"]}
        for name, each in self.buttons.items():
            each.setEnabled(possible.get(name, bool(live)))
            if (does := _OPPOSITES[name] if done[name] else name) != self._does[name]:
                self._does[name] = does
                text, sign, about = _FACES[does]
                each.setText(tr(text))
                each.setIcon(icon(sign))
                each.setToolTip(tooltip(tr(about)))
        self.buttons["open"].setVisible(passage.in_sentences)

    def _command(self, name: str) -> None:
        if name in ("type", "select") or (name == "open" and not self.passage.in_sentences):
            self.set_typing(name != "select")
        elif name == "paste":
            text = QApplication.clipboard().text()
            if text and self.page.accepts(len(text)):
                self._change(self.passage.with_text("").with_text(text))
        elif self.buttons[name].isEnabled():
            does = self._does[name]
            spans = self.page.selected if does == "restore" else self._live()
            self._change(getattr(self.passage, does)(spans))
            if does == "open":
                self.page.select(())
            self.page.setFocus()

    def _ask_and_save(self) -> None:
        if shaded := self.shaded:
            shaded.ask_and_save(self, self.message)

    def _settings_edited(self) -> None:
        chosen = {each.key: getattr(Passage, each.key) for each in _SETTINGS} | self.form.options()
        self._change(replace(self.passage, **chosen))

    def _change(self, passage: Passage, gesture: Hashable = None) -> None:
        if passage != self.passage:
            self.show_passage(passage)
            self.changed.emit(passage, gesture)
