"""What the officer must know of how the application on view stands in the register."""

from dataclasses import replace
from functools import partial

from xai_desktop.lending.casework import Stamp
from xai_desktop.lending.recall import Recalled, kept_apart
from xai_desktop.lending.register.entry import Entry
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.widgets import InlineMessage, isolate
from xai_desktop.workspace.lending import LendingSession


class RegisterNote(InlineMessage):
    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending = lending

    def refresh(self) -> None:
        lending, found = self._lending, self._lending.recalled
        if found and found.clash and not (lending.work or lending.busy):
            self._ask_whose(found)
        elif found and lending.is_record and (entry := lending.entry):
            self._say_which(entry, found)
        else:
            self.clear()

    def _ask_whose(self, found: Recalled) -> None:
        assert found.entry is not None
        new, entry, decide = found.applicant, found.entry, self._lending.decide
        reference, day = isolate(entry.reference), stored_day(entry.at)
        if entry.name or new.name:
            text = tr(
                "The register has had an application {reference} for {name} since {day}, with "
                "other details than this one for {new_name} in the file.",
                reference=reference,
                name=isolate(entry.name or "…"),
                day=day,
                new_name=isolate(new.name or "…"),
            )
        else:
            text = tr(
                "The register has had an application {reference} since {day}, with other details "
                "than this one in the file.",
                reference=reference,
                day=day,
            )
        self.show_message(
            text,
            "warning",
            [
                (tr("The file corrects it"), partial(decide, new)),
                (tr("It is another application"), partial(decide, kept_apart(new))),
                (tr("Open the registered one"), partial(self._lending.show_entry, entry)),
            ],
        )

    def _say_which(self, entry: Entry, found: Recalled) -> None:
        lending, work = self._lending, self._lending.work
        assert work is not None
        day, actions = stored_day(entry.at), []
        text = tr("This is entry {number:,} of {day}, as it was.", number=entry.number, day=day)
        if found.entry and found.entry.number != entry.number:
            actions.append((tr("Go to the latest"), partial(lending.show_entry, found.entry)))
        else:
            text = joined(text, _basis(work.package)).text
            who, file, row = work.applicant, lending.applicants, lending.wanted
            if file and isinstance(row, int) and not lending.fits(who):
                who = replace(file.at(row), origin=who.origin)
            if lending.fits(who):
                again = tr(
                    "Decide again under this package"
                    if lending.package
                    else "Decide again under this policy"
                )
                actions.append((again, partial(lending.decide, who)))
        self.show_message(text, actions=actions)


def _basis(stamp: Stamp | None) -> str:
    if stamp is None:
        return tr("It had no package.")
    name, version = isolate(stamp.name), isolate(stamp.version)
    return tr("It was decided under {name}, version {version}.", name=name, version=version)
