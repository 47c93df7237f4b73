"""What the customer reads: the decision, why, what could change it, and the data used."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from xai_desktop.catalogue import current_language, localize_percent, speaking
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.deadlines import notice_due
from xai_desktop.lending.decider import Trial
from xai_desktop.lending.decision import Option
from xai_desktop.lending.outcomes import ADVERSE, approval_limit, price
from xai_desktop.lending.review import offers
from xai_desktop.lending.screen_words import ScreenWords, for_screen
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.customer.audience import Audience
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.facts_card import facts_card
from xai_desktop.ui.customer.parts import (
    CutoffMeter,
    Disc,
    panel,
    reading_area,
    words,
)
from xai_desktop.ui.customer.what_if import WhatIf
from xai_desktop.ui.theme import GRID, Tone, restyle
from xai_desktop.ui.widgets import InlineMessage, Label, NoticeList, button, column, isolate, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.layout import Item, discard
from xai_desktop.wording import listing
from xai_desktop.workspace.lending import LendingSession

_AT_THE_DESK, _PRESENTED = 1.1, 1.2  # how much larger the type is than in the other tabs
_OR_SUPPLY = "It could also pass if you give us what is missing: {labels:listing,12}."
_HEADLINES = {
    "declined": Phrase("We cannot approve this application"),
    "approved": Phrase("This application passes our assessment"),
    "referred": Phrase("This application needs a further review"),
    "counteroffer": Phrase("We can offer you other terms"),
    "incomplete": Phrase("We need more information to decide"),
}
_COULD_APPROVE = {
    True: Phrase("With that, the application could pass our assessment. This is no promise."),
    False: Phrase(
        "That may not be enough: the application did not pass with any value that we tried."
    ),
}


class DecisionPage(QWidget):
    actionable_wanted = Signal()  # the policy lets nothing change
    offered = Signal()  # an option has been made a counteroffer

    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending, self._size, self._presenting = lending, 1.0, False
        self.audience, self._language = Audience(self), current_language()
        self.try_buttons: list[QPushButton] = []
        self.offer_buttons: list[QPushButton] = []
        self.what_if: WhatIf | None = None
        self.hint: InlineMessage | None = None
        self.alarm, self.notices = InlineMessage(), NoticeList()
        self._figures = Label("", "caption", "muted")
        self._scroll = reading_area(tr("The decision"))
        self._officer = holder(row(self._figures, self.notices, None, margins=(6, 0, 6, 0)))
        self._officer.layout().setStretch(1, 1000)  # type: ignore[union-attr]
        self.setLayout(column(self.alarm, self._scroll, self._officer))
        self.setFocusProxy(self._scroll)
        lending.dockets.entered.connect(self._show_figures)
        lending.tried.connect(self._show_trial)
        self.audience.arrived.connect(self._follow_audience)

    def refresh(self, presenting: bool) -> None:
        self._size, self._presenting = _PRESENTED if presenting else _AT_THE_DESK, presenting
        self.try_buttons, self.offer_buttons, self.what_if, self.hint = [], [], None, None
        if old := self._scroll.takeWidget():
            old.deleteLater()
        self.alarm.clear()
        restyle(self._scroll, kind="" if presenting else "list")  # no focus ring for the customer
        if not (work := self._lending.work):
            return
        theirs = self.audience.language(work)  # also at the desk, so that it is read in time
        self._language = theirs if presenting else current_language()
        with speaking(self._language):
            self._show(replace(work, decision=for_screen(work.decision, work.policy)))

    def _show(self, work: Casework) -> None:
        decision, outcome, presenting = work.decision, work.outcome, self._presenting
        stop = decision.stop if outcome in ADVERSE else None
        # Of a live model's doubt, the window tells.
        doubt = decision.doubt if self._lending.is_record else None
        alarm = stop or (None if work.review.override else decision.disagreement) or doubt
        if alarm and not presenting:
            self.alarm.show_message(alarm.text, "error")
        self._officer.setVisible(not presenting)
        self._show_figures()
        self.notices.set_notices(each for each in decision.notices if each is not alarm)
        page = column(self._headline(work, bool(stop)), self._cards(work))
        page.setStretch(1, 1)
        self._scroll.setWidget(holder(page))

    def _follow_audience(self) -> None:
        if self._presenting:
            self.refresh(True)

    def _show_figures(self) -> None:
        if not (work := self._lending.work):
            return
        decision, entry = work.decision, self._lending.entry
        is_owed = not (self._lending.is_record or work.review.signed) and (entry or work.package)
        due = notice_due(work.policy, work.applicant, self._lending.received) if is_owed else None
        risks = (
            (Phrase("risk {risk:percent}"), decision.score),
            (Phrase("your system's {risk:percent}"), decision.system_score),
            (Phrase("referral from {risk:percent}"), work.policy.refer_from),
            (Phrase("cutoff {risk:percent}"), decision.cutoff),
        )
        said = [tr(figure, risk=risk) for figure, risk in risks if risk is not None]
        said += [tr("notice due by {due:day}", due=due)] if due else []
        if work.review.signed:
            said.append(tr("letter signed off on {day}", day=stored_day(work.review.signed)))
        said += [tr("entry {number:,}", number=entry.number)] if entry else []
        self._figures.setText(tr("For the officer: {figures}", figures=" · ".join(said)))

    def _cards(self, work: Casework) -> QLayout:
        decision, outcome = work.decision, work.outcome
        if outcome == "approved":
            return self._approved(work)
        if outcome == "incomplete":
            return self._above_data(
                work, self._title(tr("What we still need")), *self._needed(work)
            )
        if outcome == "referred" and (self._presenting or decision.stop or not decision.reasons):
            told = tr("A member of our staff will look at it, and we will write to you.")
            return self._above_data(work, self._title(tr("What happens next")), self._remark(told))
        return column(self._data(work, across=3)) if decision.stop else self._explained(work)

    def _above_data(self, work: Casework, *items: Item) -> QLayout:
        return column(panel(*items), (self._data(work, across=3), 1))

    def _needed(self, work: Casework) -> list[Item]:
        decision = work.decision
        labels = (decision.fact(name).label for name in decision.missing)
        items: list[Item] = [self._point("?", "warn", label, "", 1.15) for label in labels]
        if decision.could_approve is not None:
            items.append(self._remark(_COULD_APPROVE[decision.could_approve].text))
        return items

    def _explained(self, work: Casework) -> QLayout:
        decision, why, cards = work.decision, self._why(work), row()
        points = self._strengths(work)
        favour: list[Item] = [self._title(tr("In your favour")), *points] if points else []
        middle: list[Item] = []
        if work.outcome == "counteroffer" and work.review.offer is not None:
            middle.append(self._counteroffer(work, decision.options[work.review.offer]))
        elif decision.could_approve and not decision.options:
            middle.append(
                panel(self._title(tr("What could change the outcome")), *self._needed(work), None)
            )
        elif decision.options or decision.decision == "declined":
            middle.append(self._options(work))
        if work.outcome != "counteroffer" and len(decision.options) + len(decision.missing) > 1:
            why += [holder(row()), *favour]  # the options fill their column
        elif favour:
            middle.append(panel(*favour, None))
        cards.addWidget(panel(*why, None, spacing=16 if len(why) < 8 else 8), 9)
        if middle:
            cards.addLayout(column(*middle), 9)
        cards.addWidget(self._data(work, across=1), 7)
        return cards

    def _counteroffer(self, work: Casework, option: Option) -> QWidget:
        terms = panel(self._changes(work, option), kind="well", margins=14)
        return panel(self._title(tr("Our offer")), terms, *self._terms(work), None)

    def _approved(self, work: Casework) -> QLayout:
        tiles = row(spacing=12)
        for point in self._strengths(work):
            tiles.addWidget(panel(None, point, None, kind="well", spacing=0, margins=16), 1)
        favour = tiles if tiles.count() else self._remark(tr("No single item stands out."))
        return self._above_data(work, self._title(tr("In your favour")), favour, *self._terms(work))

    def _terms(self, work: Casework) -> list[Item]:
        caution = self._remark(
            tr("This is not yet a credit agreement. Any terms are sent separately.")
        )
        if not (tier := price(work.policy, work.decision, work.review)):
            return [caution]
        name = isolate(ScreenWords(work.policy).phrase(tier.name))
        if tier.rate is None:
            text = tr("Price tier {name}", name=name)
        else:
            rate = localize_percent(f"{tier.rate:g}").replace(" ", "\u00a0")
            text = tr("Price tier {name}: {rate} a year", name=name, rate=rate)
        return [words(text, 1.15 * self._size, "strong"), caution]

    def _title(self, text: str) -> Label:
        return words(text, self._size, "title")

    def _remark(self, text: str) -> Label:
        return words(text, self._size, tone="muted")

    def _headline(self, work: Casework, stopped: bool) -> QWidget:
        applicant, decision = work.applicant, work.decision
        outcome, lending = work.outcome, self._lending
        reference = isolate(applicant.reference)
        is_corrected = applicant.corrects is not None or lending.original(applicant)
        about = [
            listing(isolate(name) for name in (applicant.name, applicant.co_name) if name),
            tr("Application {reference}", reference=reference) if applicant.reference else "",
            tr("Typed in") if applicant.place is None else "",
            tr("Corrected") if is_corrected else "",
            tr("Decided by a reviewer") if outcome != decision.decision else "",
            tr("Provisional: our model's set-up is being checked") if decision.doubt else "",
            tr("Saved record") if lending.is_record and not lending.entry else "",
        ]
        text = _HEADLINES["referred" if stopped else outcome].text
        if outcome == "approved" and decision.decision != outcome:  # it may not have passed
            text = tr("We have approved this application")
        tone: Tone = "good" if outcome == "approved" and not decision.doubt else "text"
        self.headline = words(text, self._size, "display", tone)
        who = words(" · ".join(filter(None, about)), 1.1 * self._size, tone="muted")
        line = row(column(who, self.headline, spacing=2), spacing=32)
        line.setStretch(0, 1)
        score, limit = decision.score, approval_limit(work.policy)
        is_final = outcome in ("approved", "declined") and not stopped
        if is_final and score is not None and (score >= limit) == (outcome == "declined"):
            meter = CutoffMeter(limit, score, self._size)
            meter.setFixedWidth(328)
            line.addWidget(meter)
        return panel(line)

    def _point(self, sign: str, tone: Tone, text: str, detail: str, scale: float) -> QLayout:
        lines = column(words(text, scale * self._size, "strong"), spacing=2)
        if detail:
            lines.addWidget(words(detail, 1.05 * self._size, tone="muted"))
        line = row(spacing=12)
        line.addWidget(Disc(sign, tone, self._size), 0, Qt.AlignmentFlag.AlignTop)
        line.addLayout(lines, 1)
        return line

    def _why(self, work: Casework) -> list[Item]:
        points = [
            (each.text, work.decision.values_of(each, "\n")) for each in work.decision.reasons
        ]
        if added := work.review.reason.strip():
            points.append((added, tr("The reviewer's own reason")))
        numbered: list[Item] = [
            self._point(str(at), "accent", *each, 1.15) for at, each in enumerate(points, 1)
        ]
        nothing = self._remark(
            tr("No single item stands out. Your loan officer can tell you more.")
        )
        title = tr("Why it was referred") if work.outcome == "referred" else tr("The main reasons")
        return [self._title(title), *(numbered or [nothing])]

    def _strengths(self, work: Casework) -> list[Item]:
        decision, items = work.decision, list[Item]()
        for each in decision.strengths:
            values = decision.values_of(each, "\n")
            text, detail = (each.text, values) if each.columns[1:] else (values, "")
            items.append(self._point("✓", "good", text, detail, 1.1))
        return items

    def _options(self, work: Casework) -> QWidget:
        options = [self._option(work, at) for at in range(len(work.decision.options))]
        if options[1:]:
            remark = tr(
                "Any one of these would have passed our assessment, with all else the same."
            )
        elif options:
            remark = tr("This would have passed our assessment, with all else the same.")
        else:
            remark = tr(
                "We found no change that we could reasonably suggest and that would alter it."
            )
        gaps: list[Item] = []
        if work.decision.could_approve:
            labels = [isolate(work.decision.fact(name).label) for name in work.decision.missing]
            gaps.append(self._remark(tr(_OR_SUPPLY, labels=labels)))
        self._listed = holder(column(self._remark(remark), *options, *gaps, spacing=10))
        self._room = column(self._listed)
        caution = tr("This is not an offer or a promise. A new application is assessed afresh.")
        foot: list[Item] = [words(caution, self._size, "small", "faint")] if options else []
        self.hint = InlineMessage()
        card = panel(
            self._title(tr("What could change the outcome")), self._room, self.hint, None, *foot
        )
        is_fixed = all(each.change == "never" for each in work.policy.features.values())
        if is_fixed and self._lending.application and not (self._presenting or work.package):
            choose = (tr("Choose what may change…"), self.actionable_wanted.emit)
            text = tr("For the officer: the policy lets nothing change.")
            self.hint.show_message(text, actions=[choose])
        return card

    def _option(self, work: Casework, at: int) -> QWidget:
        option, buttons = work.decision.options[at], column(None, spacing=4)
        if self._lending.application:
            self.try_buttons.append(button(tr("Try it"), partial(self._try, work, option)))
            buttons.addWidget(self.try_buttons[-1])
            if at in offers(work.policy, work.decision) and not self._presenting:
                self.offer_buttons.append(button(tr("Offer it…"), partial(self._offer, at)))
                buttons.addWidget(self.offer_buttons[-1])
        buttons.addStretch()
        line = row((self._changes(work, option), 1), buttons)
        return panel(line, kind="well", margins=14)

    def _changes(self, work: Casework, option: Option) -> QLayout:
        lines = column(spacing=2)
        for name in sorted(option.shown, key=option.follows.__contains__):
            fact = work.decision.fact(name)
            move = f"{isolate(fact.shown)}\u00a0→ {isolate(option.shown[name])}"
            if name in option.follows:
                text = tr("As a result · {label}: {new}", label=isolate(fact.label), new=move)
                lines.addWidget(words(text, self._size, "small", "muted"))
            elif len(option.shown) - len(option.follows) == 1:
                lines.addWidget(words(fact.label, 1.05 * self._size, tone="muted"))
                lines.addWidget(words(f"\u200e{move}", 1.35 * self._size, "strong"))
            else:  # side by side, so that three options still fit a laptop's screen
                new = words(f"\u200e{move}", self._size, "strong")
                both = row(spacing=GRID, margins=(0, 2, 0, 2))
                both.addWidget(words(fact.label, self._size, tone="muted"), 4)
                both.addWidget(new, 5)
                lines.addLayout(both)
        return lines

    def _data(self, work: Casework, across: int) -> QWidget:
        return facts_card(work.decision.data, across, self._size)

    def _offer(self, at: int, _checked: bool = False) -> None:
        self._lending.revise(override="counteroffer", offer=at)
        self.offered.emit()

    def _try(self, work: Casework, option: Option, _checked: bool = False) -> None:
        assert self._lending.application is not None
        with speaking(self._language):
            said, limit = ScreenWords(work.policy), approval_limit(work.policy)
            choices = {
                name: [(value, said.value(name, value, shown)) for value, shown in each]
                for name, each in self._lending.application.choices().items()
            }
            self.what_if = WhatIf(work.decision, limit, choices, option, self._size)
        self.what_if.moved.connect(self._lending.try_out)
        self.what_if.back.clicked.connect(self._leave_what_if)
        self._listed.hide()
        self._room.addWidget(self.what_if)
        self.what_if.controls[next(iter(option.chosen))].setFocus()

    def _leave_what_if(self) -> None:
        assert self.what_if is not None
        discard(self.what_if)
        self.what_if = None
        self._listed.show()
        self.try_buttons[0].setFocus()

    def _show_trial(self, trial: Trial) -> None:
        if self.what_if and (work := self._lending.work):
            with speaking(self._language):
                option = ScreenWords(work.policy).option(trial.option)
                self.what_if.show_trial(Trial(option, trial.approved))
