"""A check as a spreadsheet: its tables, and each application that needs a look or has changed."""

from collections.abc import Iterator, Sequence
from typing import Any

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.files.export import Percentage, Worktable, workbook
from xai_desktop.lending.decision import Reason
from xai_desktop.lending.proofing.changes import KINDS
from xai_desktop.lending.proofing.proof import PolicyProof
from xai_desktop.lending.proofing.sections import ProofSection, change_words, outcome_words
from xai_desktop.lending.proofing.verdicts import RowVerdict
from xai_desktop.lending.screen_words import ScreenWords
from xai_desktop.messages import Message, Phrase, joined

_WHO = (Phrase("Row"), Phrase("ID"))
_TOLD = (Phrase("Outcome"), Phrase("Risk"), Phrase("Tier"), Phrase("Reasons"))
_TOLD_BEFORE = (
    Phrase("Outcome before"),
    Phrase("Risk before"),
    Phrase("Tier before"),
    Phrase("Reasons before"),
)


def proof_workbook(proof: PolicyProof, by: Sequence[str] = ()) -> bytes:
    """As XLSX. Approval is also given `by` these columns."""
    found = [[proof.extent, ""], *([each.message, each.key] for each in proof.concerns)]
    concerns = ProofSection(
        Phrase("Before you sign"), [Phrase("Finding"), Phrase("Key", context="of a policy")], found
    )
    sections = [concerns, *proof.sections(by), changed_rows(proof), troubled_rows(proof)]
    return workbook([_sheet(each, proof.extent) for each in sections if each.rows])


def changed_rows(proof: PolicyProof, brief: bool = False) -> ProofSection:
    """The gravest kind of change first. If `brief`, without the reasons that keep their place."""
    changed = sorted(
        (KINDS.index(row.change), at, row) for at, row in enumerate(proof.rows) if row.change
    )
    words = ScreenWords(proof.policy)
    rows = [
        [
            *(at, row.reference),
            change_words(row.change, row.before.outcome, row.verdict.outcome),
            *_told(words, row.before, row.verdict.reasons if brief else ()),
            *_told(words, row.verdict, row.before.reasons if brief else ()),
        ]
        for _, at, row in changed
        if row.before
    ]
    header = [*_WHO, Phrase("Change"), *_TOLD_BEFORE, *_TOLD]
    return ProofSection(Phrase("Applications that change"), header, rows)


def troubled_rows(proof: PolicyProof) -> ProofSection:
    words = ScreenWords(proof.policy)
    rows = [
        [at, row.reference, joined(*row.verdict.troubles), *_told(words, row.verdict)]
        for at, row in enumerate(proof.rows)
        if row.verdict.troubles
    ]
    return ProofSection(Phrase("Applications to look at"), [*_WHO, Phrase("Why"), *_TOLD], rows)


def _told(words: ScreenWords, verdict: RowVerdict, known: Sequence[Reason] = ()) -> list[Any]:
    risk = None if verdict.score is None else Percentage(verdict.score)
    said = {(at, each.text) for at, each in enumerate(known)}
    new = (each for at, each in enumerate(verdict.reasons) if (at, each.text) not in said)
    reasons = "; ".join(words.reason(each.text, each.neutral) for each in new)
    return [outcome_words(verdict.outcome), risk, verdict.tier, reasons]


def _sheet(section: ProofSection, extent: Message) -> Worktable:
    """An interval's ends get columns of their own."""
    columns = zip(*section.rows, strict=True)
    is_wide = [any(isinstance(value, Estimate) for value in column) for column in columns]

    def cells(row: Sequence[Any]) -> Iterator[Any]:
        for value, wide in zip(row, is_wide, strict=True):
            yield from (value[:3] if value else [None] * 3) if wide else [value]

    header = [
        name
        for title, wide in zip(section.header, is_wide, strict=True)
        for name in (title, Phrase("From"), Phrase("To"))[: 3 if wide else 1]
    ]
    rows = [[str(each) for each in header], *(list(cells(row)) for row in section.rows)]
    return Worktable(section.title.text, rows, joined(extent, section.note).text)
