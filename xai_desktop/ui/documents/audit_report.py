"""The audit report. It names applications by ID and entry, and no customer by name."""

from collections.abc import Iterator

from xai_desktop import __version__
from xai_desktop.files.export import Worktable
from xai_desktop.lending.audit.auditing import Audit
from xai_desktop.lending.audit.findings import OMISSIONS, findings
from xai_desktop.lending.audit.merging import AuditedRegister
from xai_desktop.lending.audit.rechecking import PackageUse, RecheckResult
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.lending.policy_text import with_version
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.audit_tables import AuditTable, Figure, reference, spans
from xai_desktop.ui.documents.audit_work import work_segments
from xai_desktop.ui.documents.manuscript import (
    Heading,
    Inline,
    Manuscript,
    Paragraph,
    Segment,
    run_in,
)
from xai_desktop.ui.documents.provenance import Fact, facts_segment
from xai_desktop.ui.documents.report_content import GRAVITY, finding
from xai_desktop.wording import moment, whole

_RESULTS: dict[RecheckResult, Phrase] = {"agrees": Phrase("Agrees"), "differs": Phrase("Differs")}
_RESULTS |= {key: Phrase("Not re-checked: {why}", why=why) for key, why in OMISSIONS.items()}
_KINDS = {
    "decision": Phrase("decision", context="kind of entry"),
    "correction": Phrase("correction", context="kind of entry"),
    "override": Phrase("override", context="kind of entry"),
    "letter": Phrase("letter", context="kind of entry"),
    "erasure": Phrase("erasure", context="kind of entry"),
}
_UNDER_WAY = "The period is not over, so its end here is when the report was made."
_LIMITS = (
    Phrase(
        "A whole register shows that its entries are as the laptops' keys signed them. It does not "
        "show that a letter was posted, that a laptop's clock was right, or who sat at it."
    ),
    Phrase(
        "Whoever holds a laptop's key could write its register anew, and any file can be swapped "
        "for an older copy. Keep this report: each register's head must stay the hash of that "
        "entry, which a later report's spreadsheet gives, and the laptops' keys must stay the "
        "same."
    ),
    Phrase(
        "A re-check shows that a decision follows from its package. It does not show that the "
        "values were true, or that the policy is lawful or fair. This report is no finding of "
        "compliance."
    ),
)


def audit_report(audit: Audit) -> Manuscript:
    title = tr("Audit of lending decisions: {period}", period=audit.tally.period)
    parts = [
        _opening(audit),
        *work_segments(audit.tally, audit.twins),
        *_rechecks(audit),
        *_under(tr("Packages and their signers"), [*map(_package, audit.packages)]),
        *_under(tr("Registers"), [*map(_register, audit.registers)]),
        Segment(
            [
                Heading(tr("What this report does not show")),
                *(Paragraph(each.text) for each in _LIMITS),
            ]
        ),
    ]
    return Manuscript(title, parts)


def _opening(audit: Audit) -> Segment:
    tally, found = audit.tally, findings(audit)
    period = str(tally.period)
    erasures = tr(("{count:,} erasure", "{count:,} erasures"), count=len(tally.erasures))
    sizes = [
        tr(("{count:,} application", "{count:,} applications"), count=len(tally.finals)),
        tr(("{count:,} entry", "{count:,} entries"), count=len(audit.rechecks)),
        *[erasures] * bool(tally.erasures),
        tr(("{count:,} register", "{count:,} registers"), count=len(audit.registers)),
    ]
    made = tr(
        "made {made} with XAI Desktop {version}", made=moment(audit.made), version=__version__
    )
    about = " · ".join([*sizes, made])
    rows = [(GRAVITY[each.gravity].text, each.text.text) for each in found]
    return Segment(
        [
            Paragraph(tr("AUDIT OF LENDING DECISIONS"), "kind"),
            Heading(period[0].upper() + period[1:], 0),
            Paragraph(about, "quiet"),
            *[Paragraph(tr(_UNDER_WAY), "quiet")] * (tally.period.end >= tally.today),
            Heading(tr("Findings"), 2),
            *(finding(each.gravity, each.text.text) for each in found),
        ],
        # The first sheet of a workbook shows only this note, so it has the gravest finding.
        [
            Worktable(
                tr("Findings"),
                [(tr("Gravity"), tr("Finding")), *rows],
                f"{rows[0][1]} ({period}; {about})",
            )
        ],
    )


def _rechecks(audit: Audit) -> Iterator[Segment]:
    rows: list[list[Figure]] = []
    for result, words in _RESULTS.items():
        if its := [each.filed for each in audit.rechecks if each.result == result]:
            name = Inline(words.text, "bad") if result == "differs" else words.text
            rows.append([name, len(its), "" if result == "agrees" else spans(its)])
    note = tr(
        "Each entry but an erasure is set against the package stored with it: the "
        "policy, the comparison group, the score, the outcome, the reasons and the "
        "options, and whether its letter states the reasons. Identical decisions are "
        "worked out once, which made {distinct:,} in all.",
        distinct=audit.distinct,
    )
    columns = {Phrase("Result"): 50, Phrase("Entries"): 10, Phrase("Which", context="entries"): 40}
    yield AuditTable(
        tr("Re-check against the packages"), columns, rows, note, Phrase("No entry.")
    ).segment()
    differing = [
        [each.filed.label, reference(each.filed), "\n".join(each.differences)]
        for each in audit.rechecks
        if each.differences
    ]
    if differing:
        yield AuditTable(
            tr("Entries that differ"),
            {Phrase("Entry", context="of a register"): 8, Phrase("ID"): 12, Phrase("How"): 80},
            differing,
        ).segment(2)
    yield Segment([], [_every_entry(audit).worktable()])


def _every_entry(audit: Audit) -> AuditTable:
    results = [(each.filed, _RESULTS[each.result].text) for each in audit.rechecks]
    results += [(each, "") for each in audit.tally.erasures]
    results.sort(key=lambda each: (each[0].register.letter, each[0].entry.number))
    rows = [
        [
            filed.label,
            reference(filed),
            _KINDS[filed.entry.kind].text,
            filed.entry.at,
            filed.entry.officer,
            PHRASES[filed.entry.assessed].text,
            PHRASES[filed.entry.outcome].text,
            tr("signed") if filed.entry.issued else "",
            filed.entry.deadline,
            filed.entry.policy,
            result,
            filed.entry.hash,
        ]
        for filed, result in results
    ]
    head = (
        Phrase("Entry", context="of a register"),
        Phrase("ID"),
        Phrase("Kind"),
        Phrase("Time", context="moment"),
        Phrase("Officer"),
        Phrase("Policy's outcome"),
        Phrase("Outcome"),
        Phrase("Letter", context="document"),
        Phrase("Notice due"),
        Phrase("Policy"),
        Phrase("Re-check"),
        Phrase("Hash"),
    )
    columns = dict.fromkeys(head, 1)
    return AuditTable(tr("Every entry"), columns, rows, tr("All in the period."))


def _under(title: str, parts: list[Segment]) -> list[Segment]:
    if not parts:
        return [Segment([Heading(title), Paragraph(tr("None."), "quiet")])]
    return [Segment([Heading(title), *parts[0].elements], parts[0].sheets), *parts[1:]]


def _package(use: PackageUse) -> Segment:
    facts: list[Fact] = []
    if stamp := use.stamp:
        trust = Inline(tr("Trusted on the computer that made this report"))
        if not use.is_trusted:
            trust = Inline(tr("Not trusted on the computer that made this report"), "warn")
        facts += [
            (
                tr("Signed", context="a package"),
                tr("by {signer}, on {signed:day}", signer=stamp.signer, signed=stamp.signed[:10]),
            ),
            (tr("Signer's key"), [Inline(f"{stamp.fingerprint}\n"), trust]),
        ]
    facts += [
        (tr("Entries"), whole(use.entries)),
        (tr("Fault", context="what is wrong"), [Inline(use.fault, "bad")] if use.fault else ""),
        ("SHA-256", use.sha256),
    ]
    name = with_version(stamp.name, stamp.version) if stamp else ""
    return facts_segment(Heading(name or tr("A package"), 2), facts)


def _register(register: AuditedRegister) -> Segment:
    check = [Inline(tr("Whole", context="undamaged"), "good")]
    if register.fault:
        check = [run_in(tr("Not whole"), "bad"), Inline(register.fault.text)]
    laptops = (
        tr(
            "{fingerprint}, entries {first:,} to {last:,}",
            fingerprint=it.fingerprint,
            first=it.first,
            last=it.last,
        )
        for it in register.laptops
    )
    facts: list[Fact] = [
        (tr("Chain", context="of a register's entries"), check),
        (
            tr("Head", context="the last hash of a register"),
            register.head
            and tr("{hash} (entry {number:,})", hash=register.head, number=register.count),
        ),
        (tr("Laptops' keys"), "\n".join(laptops)),
        (tr("Copy of"), register.copy_of),
        (tr("File"), str(register.store.path)),
    ]
    title = ": ".join(filter(None, [register.letter, register.store.path.name]))
    return facts_segment(Heading(title, 2), facts)
