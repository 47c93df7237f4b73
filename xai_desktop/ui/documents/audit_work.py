"""What an audit report says of the period's work."""

from collections import Counter
from collections.abc import Iterable, Iterator

from xai_desktop.lending.audit.merging import Filed, Twins
from xai_desktop.lending.audit.notices import LateNotice, is_notice
from xai_desktop.lending.audit.tally import CorrectionMade, OverrideMade, PeriodTally
from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.outcomes import ADVERSE, PHRASES
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.documents.audit_tables import (
    AuditTable,
    Figure,
    deadline,
    reference,
    share,
    spans,
)
from xai_desktop.ui.documents.manuscript import Inline, Segment
from xai_desktop.wording import day

_UNKNOWN = "erased or unreadable"
_NOBODY = "(no name given)"


def work_segments(tally: PeriodTally, twins: list[Twins]) -> Iterator[Segment]:
    yield _outcomes(tally).segment()
    if any(tally.tiers):
        yield _tiers(tally).segment(2)
    yield _reasons(tally).segment()
    if tally.own_reasons:
        yield _own_reasons(tally).segment(2)
    yield _overriders(tally).segment()
    if tally.overrides:
        yield _overrides(tally.overrides).segment(2)
    yield _corrections(tally.corrections).segment()
    yield _sent_late([each for each in tally.late if not each.is_unsent]).segment()
    yield _unsent([each for each in tally.late if each.is_unsent]).segment()
    yield _waiting(tally).segment()
    yield _erasures(tally.erasures).segment()
    if twins:
        yield _twins(twins).segment()


def _outcomes(tally: PeriodTally) -> AuditTable:
    total, outcomes = len(tally.finals), tally.outcomes
    overridden = Counter(
        it.entry.outcome for it in tally.finals if it.entry.outcome != it.entry.assessed
    )
    signed = Counter(it.entry.outcome for it in tally.finals if it.entry.issued)
    rows: list[list[Figure]] = [
        [name.text, outcomes[key], share(outcomes[key], total), overridden[key], signed[key]]
        for key, name in PHRASES.items()
    ]
    rows.append(
        [Inline(tr("All"), "strong"), total, share(1, 1), overridden.total(), signed.total()]
    )
    note = tr(
        "Applications, not entries: each one with an entry in the period counts once, "
        "by its last outcome in the period, after any override."
    )
    if tally.carried:
        note = joined(
            note, Phrase("First entered before the period: {total:,}.", total=tally.carried)
        ).text
    columns = {
        Phrase("Outcome"): 28,
        Phrase("Applications"): 18,
        Phrase("Share"): 18,
        Phrase("By override"): 18,
        Phrase("Letter signed"): 18,
    }
    return AuditTable(
        tr("Outcomes"), columns, rows if total else [], note, Phrase("No application.")
    )


def _tiers(tally: PeriodTally) -> AuditTable:
    total = tally.tiers.total()
    ordered = sorted(tally.tiers.items(), key=lambda each: (not each[0], each[0]))
    rows: list[list[Figure]] = [
        [it or tr("No tier"), count, share(count, total)] for it, count in ordered
    ]
    return AuditTable(
        tr("Price tiers of the approvals"),
        {Phrase("Tier"): 64, Phrase("Applications"): 18, Phrase("Share"): 18},
        rows,
    )


def _reasons(tally: PeriodTally) -> AuditTable:
    total = sum(tally.outcomes[each] for each in ADVERSE) - tally.unknown_reasons
    ordered = sorted(tally.reasons.items(), key=lambda each: (-each[1].applications, each[0]))
    rows: list[list[Figure]] = [
        [
            tr("{text} (neutral wording)", text=text) if its.is_neutral else text,
            its.applications,
            share(its.applications, total),
            its.first,
            its.notified,
        ]
        for text, its in ordered
    ]
    note = Phrase(
        (
            "Of the one application that ended declined or with a counteroffer.",
            "Of the {count:,} applications that ended declined or with a counteroffer. Each may "
            "have several reasons.",
        ),
        count=total,
    )
    lost = (
        Phrase("Left out, as erased or unreadable: {total:,}.", total=tally.unknown_reasons)
        if tally.unknown_reasons
        else None
    )
    columns = {
        Phrase("Reason"): 48,
        Phrase("Applications"): 14,
        Phrase("Share"): 11,
        Phrase("As the first"): 13,
        Phrase("Letter signed"): 14,
    }
    return AuditTable(
        tr("Reasons given"), columns, rows, joined(note, lost).text, joined(Phrase("None."), lost)
    )


def _own_reasons(tally: PeriodTally) -> AuditTable:
    rows = [[*_which(it), it.entry.officer or tr(_NOBODY), text] for it, text in tally.own_reasons]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("ID"): 12,
        Phrase("Officer"): 24,
        Phrase("Reason"): 56,
    }
    return AuditTable(tr("Officers' own reasons"), columns, rows)


def _turn(before: Outcome, after: Outcome) -> str:
    return PHRASES[after].text if before == after else f"{PHRASES[before]} → {PHRASES[after]}"


def _direction(made: OverrideMade) -> str:
    return _turn(made.filed.entry.assessed, made.filed.entry.outcome)


def _overriders(tally: PeriodTally) -> AuditTable:
    counts = Counter((each.officer, _direction(each)) for each in tally.overrides)
    rows: list[list[Figure]] = [
        [officer or tr(_NOBODY), direction, count, tally.served[officer]]
        for (officer, direction), count in sorted(counts.items())
    ]
    note = tr(
        "From the policy's outcome to the officer's. Deciding a referral counts too. "
        "An override is that of whoever signed its letter or, until then, entered it. "
        "The last column is all the applications in which the officer made an entry."
    )
    columns = {
        Phrase("Officer"): 30,
        Phrase("Direction", context="of an override"): 34,
        Phrase("Overrides"): 14,
        Phrase("Applications served"): 22,
    }
    return AuditTable(tr("Overrides by officer"), columns, rows, note)


def _which(filed: Filed) -> list[Figure]:
    return [filed.label, reference(filed)]


def _overrider(made: OverrideMade) -> str:
    officer, entered = made.officer or tr(_NOBODY), made.filed.entry.officer
    if entered in ("", made.officer):
        return officer
    return tr("{officer} (entered by {other})", officer=officer, other=entered)


def _overrides(made: list[OverrideMade]) -> AuditTable:
    rows = [
        [
            *_which(each.filed),
            day(each.filed.day),
            _overrider(each),
            _direction(each)
            if each.stands
            else tr("{outcome} (changed again)", outcome=_direction(each)),
            _UNKNOWN if each.note is None else each.note or Inline(tr("No note"), "warn"),
        ]
        for each in sorted(made, key=lambda each: (each.officer, each.filed.entry.at))
    ]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("ID"): 12,
        Phrase("Day"): 12,
        Phrase("Officer"): 12,
        Phrase("Direction", context="of an override"): 16,
        Phrase("Note"): 40,
    }
    return AuditTable(tr("Each override"), columns, rows)


def _corrections(made: list[CorrectionMade]) -> AuditTable:
    def changed(each: CorrectionMade) -> Figure:
        if each.is_first:
            text = tr("Corrected before its first decision. The day's file has the earlier values.")
            return Inline(text, "aside")
        if each.amendments is None:
            return Inline(tr(_UNKNOWN), "aside")
        return "\n".join(
            tr("{label} (not shown)", label=it.label)
            if it.is_personal
            else tr("{label}: {old} → {new}", label=it.label, old=it.before, new=it.after)
            for it in each.amendments
        )

    rows = [
        [
            *_which(each.filed),
            day(each.filed.day),
            each.filed.entry.officer or tr(_NOBODY),
            _turn(each.before, each.filed.entry.outcome),
            changed(each),
        ]
        for each in sorted(made, key=lambda each: each.filed.entry.at)
    ]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("ID"): 12,
        Phrase("Day"): 12,
        Phrase("Officer"): 12,
        Phrase("Outcome"): 13,
        Phrase("What changed"): 43,
    }
    return AuditTable(tr("Corrections"), columns, rows)


def _latest_first(late: Iterable[LateNotice]) -> list[LateNotice]:
    return sorted(late, key=lambda each: -each.days)


def _notice(late: LateNotice) -> list[Figure]:
    return [*_which(late.filed), PHRASES[late.filed.entry.outcome].text, day(late.due)]


def _earlier(late: LateNotice) -> str:
    return (
        tr("An earlier notice went on {earlier:day}.", earlier=late.earlier) if late.earlier else ""
    )


def _sent_late(late: list[LateNotice]) -> AuditTable:
    rows = [[*_notice(it), day(it.filed.day), it.days, _earlier(it)] for it in _latest_first(late)]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("ID"): 12,
        Phrase("Outcome"): 14,
        Phrase("Due", context="day of a deadline"): 12,
        Phrase("Sent", context="day"): 12,
        Phrase("Days late"): 11,
        Phrase("Remark"): 31,
    }
    note = tr("A notice counts as sent on the day that its signed letter was entered.")
    return AuditTable(tr("Notices sent late"), columns, rows, note)


def _unsent(late: list[LateNotice]) -> AuditTable:
    rows = [
        [*_notice(each), day(each.sent) if each.sent else tr("No"), each.days, _earlier(each)]
        for each in _latest_first(late)
    ]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("ID"): 12,
        Phrase("Outcome"): 14,
        Phrase("Due", context="day of a deadline"): 12,
        Phrase("Sent since"): 12,
        Phrase("Days over"): 11,
        Phrase("Remark"): 31,
    }
    note = tr(
        "As at the period's end, also from earlier periods. A referral's letter is not "
        "the notice, since it decides nothing."
    )
    return AuditTable(tr("Notices overdue and unsent"), columns, rows, note)


def _waiting(tally: PeriodTally) -> AuditTable:
    def why(filed: Filed) -> str:
        entry = filed.entry
        if entry.stopped and entry.outcome in ADVERSE:
            return tr("A reason is prohibited")
        if entry.outcome != "referred":
            return tr("Its review is not signed off")
        return tr("The lender's own system disagrees") if entry.disagrees else tr("Referred")

    rows = [
        [*_which(each.filed), why(each.filed), day(each.since), deadline(each.filed)]
        for each in sorted(tally.waiting, key=lambda each: each.since)
    ]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("ID"): 12,
        Phrase("Why"): 49,
        Phrase("Since", context="day"): 16,
        Phrase("Notice due"): 15,
    }
    return AuditTable(tr("Waiting for a review"), columns, rows, tr("As at the period's end."))


def _erasures(erasures: list[Filed]) -> AuditTable:
    rows: list[list[Figure]] = [
        [
            each.label,
            day(each.day),
            each.entry.officer or tr(_NOBODY),
            f"{each.register.letter}{each.entry.case}",
        ]
        for each in sorted(erasures, key=lambda each: each.entry.at)
    ]
    columns = {
        Phrase("Entry", context="of a register"): 8,
        Phrase("Day"): 12,
        Phrase("Officer"): 30,
        Phrase("The application's first entry"): 50,
    }
    return AuditTable(
        tr("Erasures"), columns, rows, tr("An erased application still counts under its outcome.")
    )


def _twins(twins: list[Twins]) -> AuditTable:
    rows = [
        [
            reference(each.cases[0][-1]),
            "\n".join(f"{spans(case)}: {PHRASES[case[-1].entry.outcome]}" for case in each.cases),
            sum(any(map(is_notice, case)) for case in each.cases),
            tr("Once, by its last entry") if each.is_one else tr("Apart, as the names differ"),
        ]
        for each in twins
    ]
    columns = {
        Phrase("ID"): 16,
        Phrase("Entries and outcomes"): 34,
        Phrase("Laptops with a notice"): 21,
        Phrase("Counted"): 29,
    }
    return AuditTable(tr("Served on more than one laptop"), columns, rows)
