"""Letters for every declined application in a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from xai_desktop.engine.steps import finish
from xai_desktop.lending.applicants import Applicant, Applicants
from xai_desktop.lending.decider import Decider, UndecidableError
from xai_desktop.lending.decision import Decision, Review
from xai_desktop.lending.letter import Letter, LetterStoppedError, write_letter
from xai_desktop.lending.templates import Template
from xai_desktop.messages import Phrase, joined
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
        said = [
            Phrase(
                "Declined: {declined:,} of {total:,} applications. "
                "Letters: {letters:,}, of which drafts: {drafts:,}.",
                declined=len(self.declined),
                total=self.count,
                letters=len(self.letters),
                drafts=drafts,
            )
        ]
        if lacking := dict.fromkeys(each for letter in self.letters for each in letter.lacking):
            said.append(
                Phrase(
                    "Before they can be signed off, drafts need {lacking:listing,12}.",
                    lacking=lacking,
                )
            )
        if self.undecided:
            said.append(
                Phrase(
                    "The model cannot score {total:,}, so they were not decided. Open each to see "
                    "why: {references:listing,30}.",
                    total=len(self.undecided),
                    references=self.undecided,
                )
            )
        if self.stopped:
            said.append(
                Phrase(
                    "No letter was written where the decision rests on a prohibited column. "
                    "Escalate to compliance: {references}.",
                    references=listing(self.stopped, len(self.stopped)),
                )
            )
        if self.doubtful:
            said.append(
                Phrase(
                    "Some letters give a reason that may be protected by law. Ask compliance "
                    "before sending: {references}.",
                    references=listing(self.doubtful, len(self.doubtful)),
                )
            )
        return joined(*said).text


def batch_steps(
    decider: Decider,
    applicants: Applicants,
    template: Template,
    review: Review,
    paper: str = "",
    reviewed: Mapping[int, tuple[Applicant, Review]] | None = None,
    signed_off: Mapping[int | str, Decision] | None = None,
) -> Iterator[Batch]:
    """Yields the same batch as it grows. Rows that were `reviewed` keep their own review.

    A sign-off holds only for the decision that was `signed_off`.
    """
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
            if (signed_off or {}).get(row, decision) != decision:
                its = replace(its, signed="")
            batch.declined.append((applicant, decision))
            try:
                letter = write_letter(template, decider.policy, applicant, decision, its, paper)
                batch.letters.append(letter)
                if decision.caution:
                    batch.doubtful.append(applicant.reference)
            except LetterStoppedError:
                batch.stopped.append(applicant.reference)
        yield batch
