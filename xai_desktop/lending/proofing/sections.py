"""A check in words and tables, for the terminal, the window and a workbook alike."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.files.export import Percentage
from xai_desktop.lending.claims import denied_side
from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.lending.phrasing import shown
from xai_desktop.lending.proofing import changes
from xai_desktop.lending.proofing.verdicts import UNDECIDED
from xai_desktop.lending.screen_words import ScreenWords, value_words
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.wording import percent, whole

if TYPE_CHECKING:
    from xai_desktop.lending.proofing.proof import PolicyProof

_OUTCOMES = dict[str, Phrase]([*PHRASES.items(), (UNDECIDED, Phrase("Cannot be decided"))])
_CHANGES = {
    changes.TIER: Phrase("Another price tier"),
    changes.FIRST_REASON: Phrase("Another first reason"),
    changes.OTHER_REASONS: Phrase("Other later reasons, or their order"),
    changes.WORDING: Phrase("The same reasons in other words"),
}
_SIDES = {
    "high": Phrase("high"),
    "low": Phrase("low"),
    "missing": Phrase("missing"),
    "other": Phrase("any other"),
}


class Concern(NamedTuple):
    """Something to settle before signing."""

    gravity: Literal["bad", "warn", "muted"]
    message: Message
    key: str = ""  # of the policy, where it is mended


class ProofSection(NamedTuple):
    title: Message
    header: Sequence[Message | str]
    rows: Sequence[Sequence[Any]]
    note: Message | str = ""

    def lines(self) -> Iterator[str]:
        texts = [[_text(value) for value in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
        is_figure = [not isinstance(value, str | Message) for value in self.rows[0]]
        yield self.title.text
        for row in texts:
            cells = zip(row, widths, is_figure, strict=True)
            padded = (
                text.rjust(room) if right else text.ljust(room) for text, room, right in cells
            )
            yield f"  {'  '.join(padded)}".rstrip()
        if self.note:
            yield f"  {self.note}"


def _text(value: Any) -> str:
    if isinstance(value, Estimate):
        is_share = isinstance(value.value, Percentage)
        figure, low, high = (
            percent(each) if is_share else localize_digits(f"{each:.3f}") for each in value[:3]
        )
        return tr("{figure} ({low} to {high})", figure=figure, low=low, high=high)
    if isinstance(value, Percentage):
        return percent(value)
    if isinstance(value, int):
        return whole(value)
    # A terminal would obey control characters in a lender's text.
    return "".join(c if c.isprintable() else " " for c in ("" if value is None else str(value)))


def outcome_words(outcome: str) -> Message:
    return _OUTCOMES[outcome]


def change_words(kind: str, before: str, after: str) -> Message:
    if kind != changes.OUTCOME:
        return _CHANGES[kind]
    return Phrase("{before} → {after}", before=_OUTCOMES[before], after=_OUTCOMES[after])


def outcomes(proof: "PolicyProof") -> ProofSection:
    rows: list[list[Any]] = []
    for outcome in (*get_args(Outcome), UNDECIDED):
        counts = [(_OUTCOMES[outcome], proof.tally.outcomes[outcome])]
        if outcome == "approved":
            counts += [
                (Phrase("Approved at “{tier}”", tier=tier.name), proof.tally.tiers[tier.name])
                for tier in proof.policy.tiers
            ]
        rows += [[name, n, Percentage(n / proof.done)] for name, n in counts if counts[0][1]]
    return ProofSection(
        Phrase("Outcomes"), [Phrase("Outcome"), Phrase("Applications"), Phrase("Share")], rows
    )


def reasons(proof: "PolicyProof") -> ProofSection:
    tally, said = proof.tally, ScreenWords(proof.policy).reason
    return ProofSection(
        Phrase("Reasons"),
        [
            Phrase("Reason"),
            Phrase("Column"),
            Phrase("Given", context="times that a reason is given"),
            Phrase("First", context="times that a reason is the first"),
        ],
        [
            [said(each.text, each.neutral), each.name, n, tally.first[each]]
            for each, n in tally.given.most_common()
        ],
        Phrase("Applications with reasons: {total:,}.", total=tally.flags["explained"]),
    )


def fallbacks(proof: "PolicyProof") -> ProofSection:
    said = ScreenWords(proof.policy).reason
    return ProofSection(
        Phrase("Reasons in neutral wording"),
        [
            Phrase("Reason"),
            Phrase("Value"),
            Phrase("Given", context="times that a reason is given"),
            Phrase("Key to fill in"),
        ],
        [
            [said(each.text, each.neutral), _SIDES[each.neutral], n, each.key]
            for each, n in proof.fallbacks
        ],
        Phrase('A `reason` fits any other value only with reason_when = "any".'),
    )


def changed_decisions(proof: "PolicyProof") -> ProofSection:
    found = sorted(proof.tally.changes.items(), key=lambda it: (changes.KINDS.index(it[0][0]), it))
    rows = [(change_words(*change), n) for change, n in found]
    rows.append((Phrase("No change"), proof.done - proof.tally.changes.total()))
    return ProofSection(
        Phrase("Against the previous version"),
        [Phrase("Change"), Phrase("Applications"), Phrase("Share")],
        [
            [name, n, Percentage(n / proof.done)]
            for name, n in rows
            if proof.previous and proof.done
        ],
        Phrase("Each application counts once, under the first change that applies."),
    )


def changed_policy(proof: "PolicyProof") -> ProofSection:
    def written(value: Any) -> str:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

    rows: list[list[Any]] = [
        [key, *("—" if value is None else written(value) for value in values)]
        for key, *values in proof.changed_keys
    ]
    if proof.previous:
        groups = [each.comparison for each in (proof.previous, proof.decider)]
        said = [
            Phrase("{rows:,} rows, {code}", rows=len(each.background), code=each.sha256[:8])
            for each in groups
        ]
        if groups[0].sha256 != groups[1].sha256:
            rows.append([Phrase("The comparison group"), *said])
    if count := proof.tally.flags["rescored"]:
        now = Phrase("Another risk for {changed:,} of {total:,}", changed=count, total=proof.done)
        rows.append([Phrase("The model"), "—", now])
    return ProofSection(
        Phrase("Changes to the policy"),
        [Phrase("Key", context="of a policy"), Phrase("Before"), Phrase("Now")],
        rows,
    )


def _unstated(proof: "PolicyProof") -> Iterator[Concern]:
    """Only its author can say whether a `reason` is true of the values that the model fears."""
    schema, features = proof.decider.comparison.schema, proof.decider.terms.features
    for wording, values in proof.tally.given_for.items():
        column, feature = schema.columns[at := schema.names.index(wording.name)], features[at]
        if wording.text != feature.reason or feature.reason_when:
            continue
        if column.nominal:
            key, words = (
                "reason_for",
                sorted(value_words(feature, each, shown(column, feature, each)) for each in values),
            )
            which = Phrase("{words:quoted,12,or}", words=words)
        elif feature.change in ("up", "down") or denied_side(feature.reason):
            continue
        else:
            ends = min(values), max(values)
            low, high = (value_words(feature, end, shown(column, feature, end)) for end in ends)
            key, which = "reason_when", Phrase("from {low} to {high}", low=low, high=high)
        text = Phrase(
            "“{text}” would be given where “{name}” is {which}. If it is untrue of any of them, "
            "set “{key}”.",
            text=wording.text,
            name=wording.name,
            which=which,
            key=key,
        )
        yield Concern("warn", text, f"features.{wording.name}.{key}")


def _headings(proof: "PolicyProof") -> Iterator[Concern]:
    pairs = zip(proof.decider.comparison.schema.names, proof.decider.terms.features, strict=True)
    if codes := [name for name, feature in pairs if name.isupper() and not feature.label]:
        text = Phrase(
            "Letters would print {names:quoted} as they stand. Fill in “Shown as”.", names=codes
        )
        yield Concern("warn", text, f"features.{codes[0]}.label")
    for key in ("score_column", "decision_column"):
        name = getattr(proof.policy.system, key)
        if name and proof.table is not None and not match_columns([name], list(proof.table)):
            text = Phrase(
                "This file has no column “{name}”, so your own system is left out of the check. "
                "Make sure of that heading: a day's file without it is refused.",
                name=name,
            )
            yield Concern("warn", text, f"system.{key}")


def concerns(proof: "PolicyProof") -> Iterator[Concern]:
    tally = proof.tally
    for doubt in tally.doubts:
        yield Concern("bad", joined(Phrase("No letter could be signed."), doubt))
    for name, count in tally.prohibited.most_common():
        text = Phrase(
            (
                "{count:,} decision rests on “{name}”, which the policy prohibits as a reason. "
                "It gets no letter.",
                "{count:,} decisions rest on “{name}”, which the policy prohibits as a reason. "
                "They get no letter.",
            ),
            count=count,
            name=name,
        )
        yield Concern("bad", text, f"features.{name}.protected")
    for name, count in tally.maybe_protected.most_common():
        text = Phrase(
            (
                "{count:,} decision gives “{name}” as a reason, which may be protected by law. "
                "Ask compliance.",
                "{count:,} decisions give “{name}” as a reason, which may be protected by law. "
                "Ask compliance.",
            ),
            count=count,
            name=name,
        )
        yield Concern("warn", text, f"features.{name}.protected")
    if found := proof.fallbacks:
        text = Phrase(
            "{neutral:,} of the {total:,} reasons given would fall back to neutral wording, in "
            "{some:,} of the {explained:,} applications that get reasons.",
            neutral=sum(count for _, count in found),
            total=tally.given.total(),
            some=tally.flags["neutral"],
            explained=tally.flags["explained"],
        )
        yield Concern("warn", text, found[0][0].key)
    yield from _unstated(proof)
    yield from _headings(proof)
    if count := tally.flags["reasonless"]:
        text = Phrase(
            (
                "{count:,} application is declined with no reason to give. Compare with those "
                "just approved.",
                "{count:,} applications are declined with no reason to give. Compare with those "
                "just approved.",
            ),
            count=count,
        )
        yield Concern("warn", text, "reference")
    if count := tally.outcomes[UNDECIDED]:
        text = Phrase(
            (
                "{count:,} application cannot be decided.",
                "{count:,} applications cannot be decided.",
            ),
            count=count,
        )
        why = (problem for problem, _ in tally.problems.most_common(1))
        yield Concern("warn", joined(text, Phrase("Most often:"), *why))
    if count := tally.flags["disagrees"]:
        text = Phrase(
            (
                "{count:,} application would wait for a review, since your own system disagrees.",
                "{count:,} applications would wait for a review, since your own system disagrees.",
            ),
            count=count,
        )
        yield Concern("warn", text, "system.tolerance")
    yield from proof.remarks
    yield from (Concern("muted", notice) for notice in proof.decider.terms.notices)
