"""Decisions and letters for every application in a file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from xai_desktop.engine.steps import finish
from xai_desktop.lending.applicants import Applicants
from xai_desktop.lending.batch_remarks import Remark, remark
from xai_desktop.lending.casework import Casework, Stamp
from xai_desktop.lending.decider import Decider, UndecidableError
from xai_desktop.lending.decision import Outcome, Review
from xai_desktop.lending.letter import Letter, LetterStoppedError, write_letter
from xai_desktop.lending.outcomes import ADVERSE, PHRASES
from xai_desktop.lending.read_value import are_only_unusual
from xai_desktop.lending.recall import Recalled, recall
from xai_desktop.lending.register.entry import EntryKind, kind_of
from xai_desktop.lending.register.store import Register
from xai_desktop.lending.resuming import carried_review, issued_letter
from xai_desktop.lending.templates import Template
from xai_desktop.messages import Message, Phrase, joined

OWED: tuple[Outcome, ...] = ("declined", "counteroffer", "incomplete", "referred")


@dataclass(frozen=True, kw_only=True)
class BatchOrder:
    review: Review = field(default_factory=Review)  # for those that nobody has reviewed
    outcomes: Collection[Outcome] = OWED  # those that get a letter
    writes: bool = True  # else they are only listed
    paper: str = ""
    reprint: bool = False  # letters that were issued before are printed too, as they were
    package: Stamp | None = None
    # Which decisions are entered besides those with a letter: none, those that are new, or all.
    enters: Literal["letters", "new", "all"] = "letters"
    decides_unusual: bool = False  # with a draft, since nobody is there to confirm the values


@dataclass(frozen=True)
class BatchItem:
    row: int
    work: Casework
    kind: EntryKind | None  # None: the register has it as it is
    after: int  # its application's latest entry when it was decided, or 0


@dataclass
class Batch:
    count: int
    outcomes: Collection[Outcome] = OWED
    done: int = 0
    items: list[BatchItem] = field(default_factory=list)
    issued: int = 0  # had their letter before
    listed: dict[Remark, list[str]] = field(default_factory=lambda: defaultdict(list))  # references

    @property
    def chosen(self) -> list[BatchItem]:
        """Those whose outcome gets a letter, though it may have been held back."""
        return [each for each in self.items if each.work.outcome in self.outcomes]

    @property
    def letters(self) -> list[Letter]:
        return [each.work.letter for each in self.items if each.work.letter]

    def summary(self) -> str:
        letters, counts = self.letters, Counter(each.work.outcome for each in self.chosen)
        shown = [each for each in PHRASES if counts[each]] or list(self.outcomes)[:1]
        said: list[Message] = [
            Phrase(
                "{outcome}: {count:,} of {total:,} applications.",
                outcome=PHRASES[each],
                count=counts[each],
                total=self.count,
            )
            for each in shown
        ]
        drafts = sum(letter.is_draft for letter in letters)
        said.append(
            Phrase(
                "Letters: {letters:,}, of which drafts: {drafts:,}.",
                letters=len(letters),
                drafts=drafts,
            )
        )
        if self.issued:
            said.append(
                Phrase("Issued before, and not issued again: {total:,}.", total=self.issued)
            )
        if lacking := dict.fromkeys(each for letter in letters for each in letter.needs):
            said.append(
                Phrase(
                    "Before they can be signed off, drafts need {lacking:listing,12}.",
                    lacking=lacking,
                )
            )
        remarks = (
            remark(kind, references) for kind, references in self.listed.items() if references
        )
        return joined(*said, *remarks).text


def batch_steps(
    decider: Decider,
    applicants: Applicants,
    template: Template,
    order: BatchOrder,
    register: Register | None = None,
) -> Iterator[Batch]:
    """Yields the same batch as it grows. It reads the register, and writes nothing.

    What an officer has done to an application stands in for its row.
    """
    batch = Batch(len(applicants), order.outcomes)
    for row in range(len(applicants)):
        in_file, faults = applicants.at(row), applicants.faults(row)
        found = recall(register, in_file, faults) if register else Recalled(in_file)
        if found.applicant.row is None:  # an officer has seen to them
            faults = {}
        is_as_filed = found.applicant.inputs == in_file.inputs
        if found.clash:
            batch.listed["clashing"].append(in_file.reference)
        elif register and (sent := issued_letter(register, found)):
            batch.issued += 1
            _add(batch, row, sent if order.reprint else replace(sent, letter=None), None, found)
        elif faults and not (order.decides_unusual and is_as_filed and are_only_unusual(faults)):
            batch.listed["faulty"].append(in_file.reference)
        else:
            batch.listed["unusual"] += [in_file.reference] * bool(faults)
            its_order = replace(order, review=Review()) if faults else order
            try:
                _decide(batch, row, found, decider, template, its_order)
            except UndecidableError:
                batch.listed["undecided"].append(in_file.reference)
        batch.done += 1
        yield batch


def _decide(
    batch: Batch, row: int, found: Recalled, decider: Decider, template: Template, order: BatchOrder
) -> None:
    applicant, before = found.applicant, found.work
    if order.enters == "letters":  # which spares most rows their weights
        override = before.review.override if before else ""
        if (override or decider.verdict(applicant).outcome) not in order.outcomes:
            return
    work = Casework(
        policy=decider.policy,
        comparison=decider.comparison,
        applicant=applicant,
        decision=finish(decider.assess(applicant))[1],
        package=order.package,
    )
    work = replace(work, review=carried_review(work, before))
    if work.decision.disagreement and not work.review.override:
        batch.listed["waiting"].append(applicant.reference)
    elif order.writes and work.outcome in order.outcomes:
        try:
            work = _with_letter(work, template, order)
        except LetterStoppedError:
            batch.listed["stopped"].append(applicant.reference)
        if work.letter and work.decision.caution and work.outcome in ADVERSE:
            batch.listed["doubtful"].append(applicant.reference)
    is_known = before is not None and _is_among(work, before) and order.enters != "all"
    _add(batch, row, work, None if is_known else kind_of(work, before), found)


def _with_letter(work: Casework, template: Template, order: BatchOrder) -> Casework:
    """One that was overridden, or given a reason, is for its own reviewer to sign."""
    review, common = work.review, order.review
    if not (review.override or review.reason):
        review = replace(review, reviewer=common.reviewer, signed=common.signed)
    letter = write_letter(template, work.policy, work.applicant, work.decision, review, order.paper)
    return replace(
        work, review=replace(review, signed="") if letter.is_draft else review, letter=letter
    )


def _is_among(work: Casework, before: Casework) -> bool:
    grounds = [(each.decision, each.policy, each.package) for each in (work, before)]
    return grounds[0] == grounds[1] and work.letter in (None, before.letter)


def _add(batch: Batch, row: int, work: Casework, kind: EntryKind | None, found: Recalled) -> None:
    if work.outcome not in batch.outcomes:
        work = replace(work, letter=None)
    batch.items.append(BatchItem(row, work, kind, found.entry.number if found.entry else 0))
