"""A report of one customer's decision, for the lender's file."""

from collections.abc import Iterator, Sequence

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.results import Z95
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.files.export import Worktable
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decision import Decision, Reason
from xai_desktop.lending.lines import changes_in_words
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.lending.policy_text import with_version
from xai_desktop.lending.screen_words import for_screen
from xai_desktop.messages import tr
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Manuscript,
    Paragraph,
    Segment,
    TextTable,
    named_values,
)
from xai_desktop.ui.documents.report_content import doubt_paragraph, notices, warned
from xai_desktop.wording import dated, listing, moment, percent

_PURPOSE = (
    "For the lender's file; the customer's notice is the letter. A weight above 0 counts against "
    "the application, and ± gives an estimate's 95\u00a0% interval."
)


def decision_report(work: Casework) -> Manuscript:
    decision = for_screen(work.decision, work.policy)
    doubt = decision.doubt
    title = tr("Application {reference}", reference=work.applicant.reference).strip()
    about = [(name, text) for name, text in _about(work) if text]
    opening: list[Element] = [
        Paragraph(tr("Decision").upper(), "kind"),
        Heading(tr("{label}: {value}", label=title, value=PHRASES[work.outcome]), 0),
        Paragraph(tr(_PURPOSE), "quiet"),
        *([doubt_paragraph(doubt.text)] if doubt else []),
        named_values(about, 26),
        *notices(each.text for each in decision.notices if each is not doubt),
    ]
    summary = _sheet(decision, tr("Decision"), [(tr("Item"), tr("Value")), *about])
    parts = [
        Segment(opening, [summary]),
        _weighed(tr("Main reasons"), decision.reasons, decision),
        _weighed(tr("In favour"), decision.strengths, decision),
        _options(decision),
        _data(decision),
    ]
    return Manuscript(title, [part for part in parts if part])


def _about(work: Casework) -> Iterator[tuple[str, str]]:
    applicant, decision, review, stamp = work.applicant, work.decision, work.review, work.package
    yield tr("Application"), applicant.reference
    yield tr("Applicant"), applicant.name
    yield tr("Co-applicant"), applicant.co_name
    yield tr("Applied on"), applicant.date and dated(applicant.date)
    yield tr("Outcome"), PHRASES[work.outcome].text
    yield (
        tr("Before the review"),
        PHRASES[decision.decision].text * (work.outcome != decision.decision),
    )
    yield tr("Price tier"), decision.tier
    yield tr("Risk"), tr("Not scored") if decision.score is None else percent(decision.score)
    yield tr("Cutoff"), percent(decision.cutoff)
    yield tr("Missing"), listing([decision.fact(name).label for name in decision.missing], 99)
    yield tr("Reviewer"), review.reviewer
    yield tr("Reviewer's reason"), review.reason
    yield tr("Reviewer's note"), review.note
    yield tr("Signed off"), moment(review.signed) if review.signed else tr("Not yet")
    yield tr("Policy"), with_version(work.policy.name, work.policy.version)
    yield (
        tr("Package"),
        tr(
            "{name}, version {version}, signed by {signer}",
            name=stamp.name,
            version=stamp.version,
            signer=stamp.signer,
        )
        if stamp
        else "",
    )


def _weighed(title: str, reasons: Sequence[Reason], decision: Decision) -> Segment | None:
    if not reasons:
        return None
    head = (tr("Reason"), tr("Value"), tr("Weight ({units})", units=units_words(decision.units)))
    lines = [(each.text, decision.values_of(each), _weight(each)) for each in reasons]
    figures = [(each.text, decision.values_of(each), each.weight, each.stderr) for each in reasons]
    return Segment(
        [Heading(title), TextTable(lines, (44, 34, 22), head, frozenset({2}))],
        [_sheet(decision, title, [(*head, tr("Standard error")), *figures])],
    )


def _weight(reason: Reason) -> str:
    if reason.weight is None:
        return tr("By rule")
    margin = Z95 * reason.stderr
    weight = localize_digits(f"{reason.weight:+.3f}".replace("-", "−"))
    return weight + f" ± {localize_digits(f'{margin:.3f}')}" * bool(margin)


def _options(decision: Decision) -> Segment | None:
    if not decision.options:
        return None
    title, head = tr("What could change the outcome"), (tr("Change"), tr("Risk"))
    moves = [(changes_in_words(decision, each), each.score) for each in decision.options]
    lines = [(words, percent(score)) for words, score in moves]
    return Segment(
        [Heading(title), TextTable(lines, (85, 15), head, frozenset({1}))],
        [_sheet(decision, title, [head, *moves])],
    )


def _data(decision: Decision) -> Segment:
    title, facts = tr("The information used"), decision.data
    return Segment(
        [Heading(title), named_values([(each.label, each.shown) for each in facts], 55, 2)],
        [
            _sheet(
                decision, title, [(tr("Column"), tr("Value")), *((f.name, f.value) for f in facts)]
            )
        ],
    )


def _sheet(decision: Decision, title: str, rows: Sequence[Sequence[object]]) -> Worktable:
    return Worktable(title, warned(rows, str(decision.doubt or "")))
