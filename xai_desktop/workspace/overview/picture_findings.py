"""What to say of a folder's heat maps."""

from collections.abc import Iterator

from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.overview.focus import FEWEST, Place
from xai_desktop.engine.overview.heat import SIDE, uses_gradcam
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.workspace.overview.pictures import ClassHeat, Focus, PictureGallery

_SIDES = {
    (-1, -1): Phrase("top left corner"),
    (-1, 0): Phrase("top edge"),
    (-1, 1): Phrase("top right corner"),
    (0, -1): Phrase("left edge"),
    (0, 0): Phrase("middle"),
    (0, 1): Phrase("right edge"),
    (1, -1): Phrase("bottom left corner"),
    (1, 0): Phrase("bottom edge"),
    (1, 1): Phrase("bottom right corner"),
}


def place_name(place: Place) -> Message:
    return _SIDES[place.side]


def heat_name(model: Model) -> str:
    return "Grad-CAM" if uses_gradcam(model) else tr("Occlusion")


def heat_said(model: Model) -> Message:
    if uses_gradcam(model):
        return Phrase("Heat is Grad-CAM, on the part of each picture that the model sees.")
    return Phrase(
        "Heat is by occlusion: the fall in {units} when a ninth of the picture is hidden, at "
        "each of {count} spots, beyond the median fall.",
        units=Phrase("log-odds") if model.units == "probability" else Phrase("score"),
        count=SIDE**2,
    )


def picture_findings(gallery: PictureGallery | None, focus: Focus | None) -> Iterator[Finding]:
    """`player` is the position of a finding's map."""
    if focus and focus.progress == 1:
        for at, each in enumerate(focus.maps):
            if each.place:
                yield _finding(focus, each, each.place, at)
        if not any(each.place and not each.place.is_central for each in focus.maps):
            yield _nothing_found(focus)
    if gallery and (names := gallery.unreadable):
        text = Phrase(
            (
                "{count:,} is left out: {names:quoted,5}.",
                "{count:,} are left out: {names:quoted,5}.",
            ),
            count=len(names),
            names=names,
        )
        yield Finding("unreadable", "warn", Phrase("Some pictures cannot be read"), text)


def _finding(focus: Focus, found: ClassHeat, place: Place, at: int) -> Finding:
    where, count = place_name(place), len(found.heat.rows)
    title = Phrase("It looks at the {where}", where=where)
    if focus.model.classes and (found.output is not None or focus.maps[1:]):
        title = Phrase(
            "For “{label}”, it looks at the {where}", label=focus.name(found), where=where
        )
        if found.output is None:
            title = Phrase("For the other classes, it looks at the {where}", where=where)
    seen = Phrase(
        "The heat gathers there in {hits:,} of {count:,} pictures, where chance would give about "
        "{chance:.0f}.",
        hits=len(place.rows),
        count=count,
        chance=max(place.chance * count, 1),
    )
    if place.is_central:
        usual = Phrase("Subjects are usually in the middle, so this alone is no cause for worry.")
        return Finding("looks-at-middle", "muted", title, joined(seen, usual), at)
    hidden = Phrase("Hiding it changes the answer for {flips:,} of them.", flips=found.flips)
    if not found.flips:
        hidden = Phrase("Hiding it changes no answer, so the model has other signs too.")
    advice = Phrase("Unless the subject is there, look for a watermark, a label or a border.")
    text = joined(seen, hidden if focus.model.classes else None, advice)
    return Finding("looks-at-rim", "warn", title, text, at)


def _nothing_found(focus: Focus) -> Finding:
    counts = [len(each.heat.rows) for each in focus.maps]
    if max(counts, default=0) < FEWEST:
        text = Phrase("That takes {least} pictures with some heat in one map.", least=FEWEST)
        return Finding("few-pictures", "muted", Phrase("Too little to tell where it looks"), text)
    text = Phrase(
        "On {count:,} pictures, the heat gathers at no corner or edge far more often than by "
        "chance. A mark that moves about, or is on few pictures, would not show here.",
        count=sum(counts),
    )
    return Finding("looks-around", "muted", Phrase("No corner or edge stands out"), text)
