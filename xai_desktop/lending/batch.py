"""Letters for every declined application in a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from xai_desktop.engine.steps import finish
from xai_desktop.lending.applicants import Applicant, Applicants
from xai_desktop.lending.decider import Decider, UndecidableError
from xai_desktop.lending.decision import Decision, Review
from xai_desktop.lending.letter import Letter, LetterStoppedError, write_letter
from xai_desktop.lending.templates import Template
from xai_desktop.wording import listing


@dataclass
class Batch:
    count: int
    done: int = 0
    declined: list[tuple[Applicant, Decision]] = field(default_factory=list)
    letters: list[Letter] = field(default_factory=list)
    stopped: list[str] = field(default_factory=list)  # references
    doubtful: list[str] = field(default_factory=list)  # references
    undecided: list[str] = field(default_factory=list)  # references

    def summary(self) -> str:
        drafts = sum(letter.is_draft for letter in self.letters)
        text = (
            f"Declined: {len(self.declined):,} of {self.count:,} applications. "
            f"Letters: {len(self.letters):,}, of which drafts: {drafts:,}."
        )
        if lacking := dict.fromkeys(each for letter in self.letters for each in letter.lacking):
            text += f" Before they can be signed off, drafts need {listing(lacking, 12)}."
        if self.undecided:
            text += (
                f" The model cannot score {len(self.undecided):,}, so they were not decided. Open "
                f"each to see why: {listing(self.undecided, 30)}."
            )
        if self.stopped:
            text += (
                " No letter was written where the decision rests on a prohibited column. "
                f"Escalate to compliance: {listing(self.stopped, len(self.stopped))}."
            )
        if self.doubtful:
            text += (
                " Some letters give a reason that may be protected by law. Ask compliance "
                f"before sending: {listing(self.doubtful, len(self.doubtful))}."
            )
        return text


def batch_steps(
    decider: Decider,
    applicants: Applicants,
    template: Template,
    review: Review,
    paper: str = "",
    reviewed: Mapping[int, tuple[Applicant, Review]] | None = None,
) -> Iterator[Batch]:
    """Yields the same batch as it grows. Rows that were `reviewed` keep their own review."""
    batch = Batch(len(applicants))
    for row in range(len(applicants)):
        applicant, its = (reviewed or {}).get(row) or (applicants.at(row), review)
        batch.done += 1
        try:
            application = decider.application(applicant.inputs)
        except UndecidableError:
            batch.undecided.append(applicant.reference)
            yield batch
            continue
        if its.override == "declined" or not (its.override or application.try_out({}).approved):
            decision = finish(application.decide())
            batch.declined.append((applicant, decision))
            try:
                letter = write_letter(template, decider.policy, applicant, decision, its, paper)
                batch.letters.append(letter)
                if decision.caution:
                    batch.doubtful.append(applicant.reference)
            except LetterStoppedError:
                batch.stopped.append(applicant.reference)
        yield batch
