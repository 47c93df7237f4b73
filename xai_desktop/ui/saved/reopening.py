"""Opening saved work: its results at once, and then its model, if that is still the same.

The window imports this before it shows, so what needs pandas is imported on use.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog

from xai_desktop.faults import problem
from xai_desktop.files.models.formats import hub_name
from xai_desktop.ui.saved.recovery import RecoveryFile
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.state import Source

if TYPE_CHECKING:
    from xai_desktop.files.saved import Origin, SavedWork
    from xai_desktop.files.saved.locations import Location
    from xai_desktop.ui.window import Window


def is_saved_work(path: str) -> bool:
    return Path(path).suffix.lower() == ".xai"


@dataclass(frozen=True)
class _Found:
    work: "SavedWork"
    path: Path
    now: "Origin"
    draft: RecoveryFile | None = None


class Reopening(QObject):
    def __init__(self, window: "Window", python: str | None) -> None:
        super().__init__(window)
        self._window, self._saving, self._python = window, window.saving, python
        self.offer = InlineMessage(closable=True)
        self._offered: RecoveryFile | None = None
        self._found: _Found | None = None
        self._awaited: Source | None = None
        self.offer.dismissed.connect(self.withdraw_offer)
        self.recover = QAction("Restore &unsaved work…", self)
        self.recover.triggered.connect(lambda: self.offer_unsaved(asked=True))
        window.menus.add_file_actions([self.recover])
        window.opener.claim(is_saved_work, self.open, "Saved work (*.xai)")

    def open(self, path: str) -> None:
        self._saving.message.clear()
        self._saving.runner.call("read", partial(_read, Path(path)), self._show, self._saving.fail)

    def offer_unsaved(self, asked: bool = False) -> None:
        self.withdraw_offer()
        draft = self._offered = RecoveryFile.abandoned()
        if draft is None:
            if asked:
                self.offer.show_message("There is no unsaved work.")
            return
        discard = ("Discard", self._discard_offered)

        def offer(found: _Found) -> None:
            case, when = found.work.case, f"{found.work.saved_at:%Y-%m-%d %H:%M}"
            about = f"“{case.title}”" if case else "a decision"
            restore = ("Restore", partial(self._restore, replace(found, draft=draft)))
            text = f"Your unsaved work on {about} was kept ({when})."
            self.offer.show_message(text, actions=[restore, discard])

        def unreadable(error: BaseException) -> None:
            text = f"Unsaved work was kept, but does not open. {problem(error)}"
            self.offer.show_message(text, "warning", [discard])

        self._saving.runner.call("offer", partial(_read, draft.path), offer, unreadable)

    def withdraw_offer(self) -> None:
        self._saving.runner.cancel("offer")
        self.offer.clear()
        if self._offered:
            self._offered.let_go()
        self._offered = None

    def follow_pairing(self) -> None:
        """If it is the saved work's own model that has opened, check it and go on from there."""
        pairing, found, awaited = self._window.session.pairing, self._found, self._awaited
        assert pairing is not None
        self._awaited = None
        self._saving.runner.cancel("check")
        if not (found and awaited and _same_files(pairing.source, awaited)):
            self._found = None
            self._window.show_saved(None)
            self._saving.begin()
            return
        from xai_desktop.workspace.saved.sources import changes

        assert found.work.case is not None
        check = partial(changes, found.work.case, pairing)
        self._saving.runner.call(
            "check", check, self._checked, lambda error: self._explain_why(problem(error))
        )

    def _discard_offered(self) -> None:
        if self._offered:
            self._offered.discard()
        self.offer_unsaved()

    def _restore(self, found: _Found) -> None:
        self._offered = None
        self.offer.clear()
        self._show(found)

    def _show(self, found: _Found) -> None:
        work, window, saving = found.work, self._window, self._saving
        saving.runner.cancel("check")
        if window.opener.status:
            window.opener.stop()
        saving.follow()  # so that what was unsaved is kept as it last stood
        saving.begin()
        self._found, self._awaited = found, None
        saving.shown = work if work.case else None
        window.show_saved(work.case)
        if work.decision is not None:
            customer: Any = window.view("customer")
            customer.show_record(work.decision, None if found.draft else found.path)
        saving.adopt(work, None if found.draft else found.path, found.draft)
        window.show_view("explain" if work.case else "customer")
        if work.case:
            self._go_live(found.now)

    def _go_live(self, now: "Origin") -> None:
        from xai_desktop.workspace.saved.sources import changed_companions, changed_file

        assert self._found is not None
        then, live = self._found.work.origin, partial(self._open, now)
        if then.model and not now.model and hub_name(then.model.path):
            fetch = partial(self._go_live, replace(now, model=then.model))
            text = f"The model “{then.model.name}” is not on this computer."
            self._explain_why(text, ("Download it from Hugging Face", fetch))
        elif lost := next(
            (part for part in ("model", "data") if getattr(then, part) and not getattr(now, part)),
            "",
        ):
            text = f"The {lost} is no longer at “{getattr(then, lost).path}”."
            self._explain_why(text, ("Find it…", partial(self._find, now, lost)))
        elif gone := next((place for place in now.companions if not place.sha256), None):
            text = f"“{gone.name}”, which came with the model, is no longer at “{gone.path}”."
            self._explain_why(text, ("Find it…", partial(self._find, now, gone)))
        elif change := changed_file(then.model, now.model):
            self._explain_why(f"The model {change}", ("Open it all the same", live))
        elif changes := changed_companions(then, now):
            self._explain_why(" ".join(changes), ("Open it all the same", live))
        elif then.python and not self._python:
            self._explain_why(
                f"The model was run by the program “{then.python}”. Let that run only if you "
                "know it as a Python of your own.",
                ("Run it there", partial(live, then.python)),
                ("Use the app's Python", live),
            )
        else:
            live()

    def _find(self, now: "Origin", part: "str | Location") -> None:
        """`part` is "model", "data" or a companion."""
        assert self._found is not None
        title = f"Find the {part}" if isinstance(part, str) else f"Find “{part.name}”"
        if file := QFileDialog.getOpenFileName(self._window, title)[0]:
            moved = partial(_moved, self._found.work.origin, now, part, file)
            self._saving.runner.call("check", moved, self._go_live, self._saving.fail)

    def _open(self, now: "Origin", python: str | None = None) -> None:
        from xai_desktop.workspace.saved.saving import source_of

        source = source_of(now)
        self._awaited = replace(source, python=(python or self._python) if source.model else None)
        self._explain_why("They can be changed once the model is open.", level="info")
        self._window.opener.open_source(self._awaited)

    def _checked(self, differences: list[Any]) -> None:
        if differences:
            why = " ".join(each.text for each in differences)
            self._explain_why(why, ("Explain it as it is now", partial(self._take_over, False)))
        else:
            from xai_desktop.engine.results import doubt_in

            found, pairing = self._found, self._window.session.pairing
            assert found and found.work.case and pairing  # noqa: PT018
            # What was saved as exact must not stay so if the checks now doubt the model.
            was, is_now = (
                doubt_in(each.notices) is not None for each in (found.work.case, pairing)
            )
            self._take_over(was == is_now)

    def _take_over(self, unchanged: bool) -> None:
        from xai_desktop.workspace.saved.saving import explain_work_of, state_of

        found, window, saving = self._found, self._window, self._saving
        pairing = window.session.pairing
        assert found and found.work.case and pairing  # noqa: PT018
        case, view = found.work.case, window.view("explain")
        work = explain_work_of(case)
        if pairing.kind == case.kind and case.row < max(len(pairing.table), 1):
            window.session.change(state_of(case))
            view.restore(work if unchanged else replace(work, results={}))  # type: ignore[attr-defined]
        self._found = None
        saving.go_on(unchanged)
        window.show_saved(None)

    def _explain_why(self, text: str, *actions: Any, level: Any = "warning") -> None:
        if page := self._window.saved_page:
            page.why.show_message(f"These are the saved results. {text}", level, actions)


def _read(path: Path) -> _Found:
    from xai_desktop.files.saved import read_work
    from xai_desktop.lending.record import read_record
    from xai_desktop.workspace.saved.sources import found_again

    work = read_work(path)
    if work.decision is not None:
        read_record(work.decision)  # refuses a damaged one before it replaces what is on view
    now = found_again(work.origin, path) if work.case else None
    return _Found(work, path, now or work.origin)


def _moved(then: "Origin", now: "Origin", part: "str | Location", file: str) -> "Origin":
    from xai_desktop.files.saved.locations import Location
    from xai_desktop.workspace.saved.sources import with_model

    place = Location.of(file)
    if part == "model":
        return with_model(then, now, place)
    if part == "data":
        return replace(now, data=place)
    return replace(now, companions=tuple(place if one == part else one for one in now.companions))


def _same_files(one: Source, other: Source) -> bool:
    return (one.example, one.files) == (other.example, other.files)
