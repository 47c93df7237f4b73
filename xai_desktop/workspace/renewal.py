"""What becomes of the work when a pairing gets other rows. Light enough for start-up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from xai_desktop.engine.choices import Choices
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.document import Document, PairingState, data_set_of, pin_title
from xai_desktop.workspace.report import CasePin, Outline, OverviewPin, Pinned, Remark, Request

if TYPE_CHECKING:
    from xai_desktop.workspace.pairing import Pairing


def with_other_rows(old: PairingState, new: PairingState) -> PairingState:
    """`new` with all of `old` that is not about single rows."""
    columns, grouping = list(new.pairing.table), old.grouping
    is_kept = grouping and grouping.column in columns and grouping.lassoed is None
    return replace(
        new,
        case=replace(new.case, groups=old.case.groups),
        row_filter=replace(old.row_filter, sort=None),
        grouping=grouping if is_kept else None,
        choices=replace(old.choices, row=Choices.row, other_row=Choices.other_row),
        token=old.token,
    )


def pinned_rows(outline: Outline, state: PairingState) -> list[Pinned]:
    """Those that name rows by their numbers, and so are about someone else in other data."""
    return [pin for pin in outline.pinned if pin.pairing == state.token and _rows_of(pin, state)]


def without_rows(outline: Outline, state: PairingState, data: str | None = None) -> Outline:
    """A note takes the place of each of `pinned_rows`, which were in the file `data`."""
    gone, member = pinned_rows(outline, state), data_set_of(state.pairing)

    def note(pin: Pinned) -> Remark:
        said = Phrase(
            "Left out: {rows} of “{data}”. That data has been replaced, and the same row numbers "
            "now stand for other cases.",
            rows=_rows_of(pin, state),
            data=data or (member.name if member else state.pairing.title),
        )
        return Remark(said.text)

    return outline.holding(
        each if isinstance(each, Remark) or each not in gone else note(each)
        for each in outline.entries
    )


def renewal_said(before: Document, olds: Sequence[PairingState], new: "Pairing") -> Phrase:
    then, now = (member.name if (member := data_set_of(p)) else "" for p in (olds[0].pairing, new))
    rows = sum(len(pinned_rows(before.outline, old)) for old in olds)
    replaced = Phrase(
        ("“{now}” has replaced “{then}”.", "“{now}” has replaced “{then}” for {count} models."),
        now=now,
        then=then,
        count=len(olds),
    )
    left_out = Phrase(
        (
            "{count} pin of single rows has given way to a note, since those are other cases now.",
            "{count} pins of single rows have given way to notes, since those are other cases now.",
        ),
        count=rows,
    )
    follows = Phrase("The report is worked out anew; check that your own notes still hold.")
    return joined(replaced, follows if before.outline.entries else None, left_out if rows else None)


def _rows_of(pin: Pinned, state: PairingState) -> Phrase | str:
    if isinstance(pin, CasePin):
        is_own = state.pairing.custom_input(pin.case)
        return "" if is_own else pin_title(state.pairing, pin.case)
    if isinstance(pin, OverviewPin):
        return Phrase("the lassoed rows") if pin.grouping and pin.grouping.lassoed else ""
    return _compared_rows(pin)


def _compared_rows(request: Request) -> Phrase | str:
    from xai_desktop.workspace.exhibits.catalog import EXHIBITS  # it is heavy

    uses = EXHIBITS[request.exhibit].uses if request.exhibit in EXHIBITS else ()
    row, other = request.choices.row, request.choices.other_row
    if "other_row" in uses:
        return Phrase("rows {row:,} and {other:,}", row=row, other=other)
    return Phrase("row {row:,}", row=row) if "row" in uses else ""
