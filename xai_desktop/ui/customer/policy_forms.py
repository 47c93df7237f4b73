"""A form for every key of a policy, with what the data says about each choice."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.files.declared import keys_of
from xai_desktop.lending.policy import (
    Bureau,
    Denial,
    Feature,
    Lender,
    LendersSystem,
    Periods,
    Policy,
    ReasonGroup,
    Tier,
)
from xai_desktop.lending.proofing.tally import Wording
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.lending.terms import Terms, adverse_index
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer import policy_words as says
from xai_desktop.ui.customer.forms import Browser, Choices, Form, Table
from xai_desktop.ui.customer.parts import keep_saying, words
from xai_desktop.ui.customer.policy_notes import ComparisonNote
from xai_desktop.ui.customer.wording_form import WordingForm
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import InlineMessage, button, column, isolate
from xai_desktop.ui.widgets.frames import scrolled
from xai_desktop.wording import cell, plain, quoted
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.tables.pairing import TablePairing

TABS = {
    "Decision": Phrase("Decision"),
    "Columns": Phrase("Columns"),
    "Groups": Phrase("Groups"),
    "Automatic denials": Phrase("Automatic denials"),
    "Outcomes": Phrase("Outcomes"),
    "Day's file": Phrase("Day's file"),
    "Lender": Phrase("Lender"),
    "Letters": Phrase("Letters"),
}
_LISTS = {  # each one's name, and its button
    "groups": (Phrase("Groups"), Phrase("Add a group")),
    "denials": (Phrase("Rules"), Phrase("Add a rule")),
    "tiers": (Phrase("Tiers"), Phrase("Add a tier")),
}
_FEATURE_KEYS = keys_of(Feature)
_MOST_LEVELS = 12
_DECLINES = (
    "A risk of {cutoff:percent} or more declines {declined:,} of the file's {count:,} application.",
    "A risk of {cutoff:percent} or more declines {declined:,} of the file's {count:,} "
    "applications.",
)
_DECLINES_BY_RISK = (
    "A risk of {cutoff:percent} or more declines {declined:,} of the file's {count:,} application, "
    "not counting automatic denials.",
    "A risk of {cutoff:percent} or more declines {declined:,} of the file's {count:,} "
    "applications, not counting automatic denials.",
)


class PolicyForms:
    """They edit `table` in place. `sheets` has one widget for each of `TABS`."""

    def __init__(
        self, table: Table, pairing: TablePairing, shelf: TemplateShelf, edited: Callable[[], None]
    ) -> None:
        self.table, self._pairing, self._edited = table, pairing, edited
        self._names = pairing.domain.schema.names
        self._inputs = {name: name for name in self._names}
        in_file = {str(key): str(key) for key in pairing.table.columns}
        choices: dict[str, Choices] = {
            f"{each}_column": in_file for each in ("id", "name", "address")
        }
        choices["adverse_class"] = self._outcomes()
        self.decision = Form(Policy, table, edited, says.DECISION, choices)
        self.effect, self.unmarked = InlineMessage(), InlineMessage()
        self._wanting: dict[str, list[str]] = {}  # by column, the titles of fields
        self.columns = Browser(tr("Columns"), self._column_form, self._about_column)
        self.columns.show_items(self._names)
        table.setdefault("groups", {})
        table.setdefault("denials", [])
        table.setdefault("tiers", [])
        self.groups = self._list("groups", self._group_form, lambda _: says.ABOUT_GROUPS.text)
        self.denials = self._list("denials", self._rule_form, self._about_rule)
        self.tiers = self._list("tiers", self._tier_form, lambda _: says.ABOUT_TIERS.text)
        self.referral = Form(Policy, table, edited, says.REFERRAL)
        self.periods = Form(Periods, table.setdefault("periods", {}), edited, says.PERIODS)
        self.details = Form(Policy, table, edited, says.DETAILS, suggested=list(in_file))
        system = table.setdefault("system", {})
        self.system = Form(LendersSystem, system, edited, says.SYSTEM, suggested=list(in_file))
        self.naming = Form(Policy, table, edited, says.NAMING)
        self.comparison = ComparisonNote()
        self.lender = Form(Lender, table.setdefault("lender", {}), edited, says.LENDER)
        self.letter = WordingForm(table.setdefault("letter", {}), shelf, edited, self._names)
        self.bureau = Form(Bureau, table.setdefault("bureau", {}), edited, says.BUREAU)
        self.columns.setFocusProxy(self.columns.list)
        self.sheets = [
            _sheet(self.decision, self.comparison, self.effect, self.unmarked),
            *(self.columns, self.groups, self.denials),
            _sheet(self.referral, self.periods, words(tr("Price tiers"), 1, "heading"), self.tiers),
            _sheet(self.details, self.system),
            _sheet(self.naming, self.lender, self.bureau),
            self.letter,
        ]

    def place_of(self, key: str) -> tuple[str, Form | None, str]:
        """The tab, the form and the field of a key such as "features.LOAN.reason"."""
        table, _, rest = key.partition(".")
        item, _, name = rest.rpartition(".")
        if table == "features":
            self.columns.list.setCurrentRow(self._names.index(item))
            return "Columns", self.columns.form, name
        if table == "groups":
            self.groups.list.setCurrentRow(list(self.table["groups"]).index(item))
            return "Groups", self.groups.form, name
        places: dict[str, tuple[str, Form | None]] = {
            "system": ("Day's file", self.system),
            "lender": ("Lender", self.lender),
            "bureau": ("Lender", self.bureau),
            "letter": ("Letters", None),
        }
        return *places.get(table, ("Decision", self.decision)), name or key

    def show_effects(
        self, terms: Terms | None, scored: Scored | None, wanting: Collection[Wording] = ()
    ) -> None:
        """`terms` is None while the policy has a fault. A check found `wanting` neutral."""
        self.denials.tell_about()
        keep_saying(self.effect, _effect(terms.policy, scored) if terms and scored else "")
        if terms is None:
            return
        self._wanting = {}
        for each in (each for each in wanting if not each.is_group):
            unset = each.unset(terms.features[self._names.index(each.name)])
            for name in unset:
                self._wanting.setdefault(each.name, []).append(str(_FEATURE_KEYS[name].title))
        self.columns.tell_about()
        for at, name in enumerate(self._names):
            mark = tr("needs wording") if name in self._wanting else _mark(terms, at)
            self.columns.list.item(at).setText(f"{isolate(name)} · {mark}" if mark else name)
        suspect = [name for at, name in enumerate(self._names) if terms.looks_personal(at)]
        text = tr(
            "The model uses {columns:quoted}, which may be protected by law. Ask compliance, "
            "and give the answer under Columns.",
            columns=suspect,
        )
        keep_saying(self.unmarked, text if suspect else "", "warning")

    def _outcomes(self) -> Choices:
        """A code such as 2 says little, so each comes with how common it is."""
        pairing = self._pairing
        classes, names = plain(pairing.model.classes), pairing.model.class_names
        if pairing.outcome is None:
            return dict(zip(classes, map(cell, names), strict=True))
        truth = truth_of(pairing.model, pairing.table[pairing.outcome])
        return {
            each: tr(
                "{outcome} is {level} ({share:percent} of the file)",
                outcome=isolate(pairing.outcome),
                level=isolate(cell(names[at])),
                share=float(np.mean(truth == at)),
            )
            for at, each in enumerate(classes)
        }

    def _holds(self, at: int) -> str:
        of, domain = self._pairing.columns[at], self._pairing.domain
        name = isolate(of.name)
        if not isinstance(of, OrderedColumn):
            levels = quoted(map(cell, of.levels), _MOST_LEVELS)
            return tr("In the file, “{column}” holds {levels}.", column=name, levels=levels)
        held = domain.select(self._pairing.table)[of.key][~domain.refused]
        cells = pd.Series(of.encode(held)).dropna()
        if cells.empty:
            return tr("In the file, “{column}” holds no values.", column=name)
        return tr(
            "In the file, “{column}” holds numbers from {lowest} to {highest}."
            if of.numeric
            else "In the file, “{column}” holds dates from {lowest} to {highest}.",
            column=name,
            lowest=of.text(cells.min(), 6),
            highest=of.text(cells.max(), 6),
        )

    def _about_column(self, at: int) -> str:
        titles = self._wanting.get(self._names[at], ())
        advice = Phrase("To word its reasons, fill in {fields:quoted}.", fields=titles)
        return joined(self._holds(at), advice if titles else None).text

    def _column_form(self, at: int) -> Form:
        features, of = self.table.setdefault("features", {}), self._pairing.columns[at]
        listed = {name: key for key, name in match_columns(features, self._names).items()}
        keys = features.setdefault(listed.get(of.name, of.name), {})
        unfit = (set() if of.numeric else says.FOR_NUMBERS) - keys.keys()
        sections = {
            heading: {name: text for name, text in helps.items() if name not in unfit}
            for heading, helps in says.COLUMN.items()
        }
        return Form(Feature, keys, self._edited, sections, lists_numbers=lambda: of.numeric)

    def _list(
        self, key: str, form_at: Callable[[int], Form], about: Callable[[int], str]
    ) -> Browser:
        """Groups are a table by name, and rules and tiers a list."""
        items = self.table[key]

        def show(current: int) -> None:
            numbered = (tr(says.NUMBERED[key], number=at + 1) for at in range(len(items)))
            browser.show_items(list(items if isinstance(items, dict) else numbered), current)
            remover.setEnabled(bool(items))

        def add() -> None:
            if isinstance(items, dict):
                # A key of the file, so it does not follow the window's language.
                names = (f"Group {at}" for at in range(1, len(items) + 2))
                items[next(name for name in names if name not in items)] = {}
            else:
                items.append({})
            show(len(items))
            browser.form.setFocus()
            self._edited()

        def remove() -> None:
            at = browser.list.currentRow()
            del items[list(items)[at] if isinstance(items, dict) else at]
            show(at)
            self._edited()

        remover = button(tr("Remove"), remove)
        title, adding = _LISTS[key]
        adder = button(adding.text, add, icon_name="plus")
        browser = Browser(title.text, form_at, about, adder, remover)
        show(0)
        return browser

    def _group_form(self, at: int) -> Form:
        group = list(self.table["groups"].values())[at]
        return Form(ReasonGroup, group, self._edited, says.GROUP, {"columns": self._inputs})

    def _rule_form(self, at: int) -> Form:
        rule = self.table["denials"][at]
        numeric = [each.name for each in self._pairing.columns if each.numeric]
        form = Form(
            Denial,
            rule,
            self._edited,
            says.DENIAL,
            {"column": self._inputs},
            lists_numbers=lambda: bool(match_columns([rule.get("column", "")], numeric)),
        )
        # The values may have been typed before their column was chosen.
        form.inputs["column"].currentIndexChanged.connect(form.inputs["among"].textChanged)
        return form

    def _tier_form(self, at: int) -> Form:
        return Form(Tier, self.table["tiers"][at], self._edited, says.TIER)

    def _about_rule(self, at: int) -> str:
        rules = self.table["denials"]
        name = rules[at].get("column") if 0 <= at < len(rules) else None
        if name in self._names:
            return self._holds(self._names.index(name))
        return says.ABOUT_DENIALS.text


def _sheet(first: Form, *others: QWidget) -> QWidget:
    sheet = scrolled(column(first, *others, None, spacing=14, margins=(0, 0, GRID, 0)))
    sheet.setFocusProxy(first)
    return sheet


def _effect(policy: Policy, scored: Scored) -> str:
    risks = scored.scores[:, adverse_index(policy, scored.model)]
    declined = risks >= policy.cutoff
    text = tr(
        _DECLINES_BY_RISK if policy.denials else _DECLINES,
        cutoff=policy.cutoff,
        declined=declined.sum(),
        count=len(declined),
    )
    if policy.refer_from:
        count = ((risks >= policy.refer_from) & ~declined).sum()
        referred = tr(("{count:,} more is referred.", "{count:,} more are referred."), count=count)
        text = joined(text, referred).text
    if unscored := int((~scored.taken).sum()):
        text = joined(text, tr("The model cannot score {unscored:,}.", unscored=unscored)).text
    return text


def _mark(terms: Terms, at: int) -> str:
    feature = terms.features[at]
    if feature.is_protected:
        return tr("protected")
    if terms.looks_personal(at):
        return tr("protected?")
    return "" if feature.change == "never" else tr("may change")
