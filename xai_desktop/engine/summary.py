"""A prediction and its Shapley values in one sentence."""

from collections import Counter

from xai_desktop.engine.direction import isolate
from xai_desktop.engine.results import Part, Prediction, ShapResult
from xai_desktop.engine.vocabulary import place_words
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.wording import cell, quantity, score

_MOST_NAMED = 2
_WORTH_NAMING = 0.25  # of the largest weight


def summarise(prediction: Prediction, shap: ShapResult) -> str:
    if not shap.parts:
        return ""
    if not shap.of_sample:
        return summary_of(prediction, shap).text
    basis = Phrase("This rests on {sample}.", sample=sample_words(shap))
    return joined(summary_of(prediction, shap), basis).text


def sample_words(shap: ShapResult) -> Message:
    rows, total = shap.background_rows, shap.reference_rows
    return Phrase("a sample of {rows:,} of the {total:,} rows", rows=rows, total=total)


def summary_of(prediction: Prediction, shap: ShapResult) -> Message:
    """Names only parts whose direction is certain."""
    floor = _WORTH_NAMING * abs(shap.parts[0].weight)
    clear = [part for part in shap.parts if abs(part.weight) > max(floor, part.margin, 1e-12)]
    up = [part for part in clear if part.weight > 0]
    down = [part for part in clear if part.weight < 0]
    if not clear and not shap.done:
        return Message("summary", "No part stands out yet.")
    if not clear:
        return Message("summary", "No single part clearly moves this prediction.")
    is_table = bool(shap.parts[0].columns)
    rises, lead = _lead(prediction, shap, is_table)
    causes, against = (up, down) if rises else (down, up)
    # Where the parts together pull the other way, the base is the reason.
    is_the_base = not causes or (against and rises != (shap.prediction >= shap.base))
    if shap.parts[0].segment is not None:
        return _of_regions(lead, [] if is_the_base else causes, against, shap)
    if is_the_base:
        return Message(
            "summary",
            "{lead}, as it is on average, even though {against}."
            if is_table and shap.versus is not None
            else "{lead}, as most cases are, even though {against}."
            if is_table
            else "{lead}, as it is with every part hidden, even though {against}.",
            lead=lead,
            against=_clause(_leading(against, _MOST_NAMED, shap)),
        )
    cause = _clause(_leading(causes, _MOST_NAMED, shap))
    if not against:
        return Message("summary", "{lead} mostly because {cause}.", lead=lead, cause=cause)
    return Message(
        "summary",
        "{lead} mostly because {cause}, even though {against}.",
        lead=lead,
        cause=cause,
        against=_clause(_leading(against, 1, shap)),
    )


def from_cutoff(event: object, cutoff: float, units: str) -> Phrase:
    named, start = isolate(cell(event)), score(cutoff, units)
    return Phrase("“{event}” from {cutoff} upward", event=named, cutoff=start)


def _lead(prediction: Prediction, shap: ShapResult, is_table: bool) -> tuple[bool, Message]:
    """What is to be explained, and whether positive weights are its causes."""

    def quoted(label: object) -> str:
        return isolate(tr("“{item}”", item=cell(shap.called(label))))

    rises, target = shap.prediction >= shap.base, quoted(shap.target)
    if prediction.classes is None:
        if shap.comparison:
            above = Phrase("Above the comparison group")
            return rises, above if rises else Phrase("Below the comparison group")
        if is_table:
            return rises, Phrase("Above average") if rises else Phrase("Below average")
        return rises, Phrase("Above the base") if rises else Phrase("Below the base")
    if shap.versus is not None:
        rises = rises if shap.comparison else shap.prediction >= 0
        first, second = (target, quoted(shap.versus))[:: 1 if rises else -1]
        if shap.comparison:
            text = "More toward {first}, against {second}, than the comparison group"
            return rises, Phrase(text, first=first, second=second)
        return rises, Phrase("{first} is ahead of {second}", first=first, second=second)
    if shap.comparison:  # what is predicted says nothing of which side of the group it is on
        more = Phrase("More toward {label} than the comparison group", label=target)
        less = Phrase("Less toward {label} than the comparison group", label=target)
        return rises, more if rises else less
    rises = shap.target == prediction.label
    if rises or len(prediction.classes) == 2:
        return rises, Phrase("Predicted {label}", label=quoted(prediction.label))
    return rises, Phrase("Not {label}", label=target)


def _of_regions(
    lead: Message, causes: list[Part], against: list[Part], shap: ShapResult
) -> Message:
    """A region's number means nothing to a reader, so it is named by its place."""
    cause, despite = (_places(_leading(each, _MOST_NAMED, shap)) for each in (causes, against))
    if not causes:
        text = "{lead}, as it is with every part hidden, despite {against:listing}."
        return Message("summary", text, lead=lead, against=despite)
    named = sum(part.weight for part in _leading(causes, _MOST_NAMED, shap))
    if 2 * abs(named) < sum(abs(part.weight) for part in shap.parts if part.weight * named > 0):
        text = "{lead} because of many regions, led by {cause:listing}."
        return Message("summary", text, lead=lead, cause=cause)
    if not against:
        return Message(
            "summary", "{lead} mostly because of {cause:listing}.", lead=lead, cause=cause
        )
    return Message(
        "summary",
        "{lead} mostly because of {cause:listing}, despite {against:listing}.",
        lead=lead,
        cause=cause,
        against=_places(_leading(against, 1, shap)),
    )


def _places(parts: list[Part]) -> list[Message]:
    return [
        Phrase(
            ("a region at the {place}", "{count} regions at the {place}"),
            place=place_words(place),
            count=count,
        )
        for place, count in Counter(str(part.value) for part in parts).items()
    ]


def _leading(parts: list[Part], count: int, shap: ShapResult) -> list[Part]:
    """The first few, and one more if it is tied with the last of them."""
    if len(parts) > count:
        start, end = map(shap.parts.index, parts[count - 1 : count + 1])
        count += all(part.tied for part in shap.parts[start:end])
    return parts[:count]


def _clause(parts: list[Part]) -> Message:
    named = map(_named, parts)
    return Phrase("{parts:listing}" if parts[0].columns else "it says {parts:listing}", parts=named)


def _named(part: Part) -> Message | str:
    name = isolate(part.name)
    if part.columns:
        value, count = isolate(quantity(part.value)), len(part.columns)
        return Phrase(
            ("{name} is {value}", "{name} are {value}"), name=name, value=value, count=count
        )
    return tr("“{item}”", item=name if len(name) <= 60 else isolate(part.name[:57] + "…"))
