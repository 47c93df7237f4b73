"""A text, and what the user has marked in it. All spans here index the text as it is shown."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

from xai_desktop.engine.case import Case
from xai_desktop.engine.neighborhoods.words import (
    Cut,
    Span,
    Splitting,
    by_sentence,
    cut,
    sentence_spans,
    split_text,
    without,
    word_spans,
)
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Condition, Rule
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer

Spans = tuple[Span, ...]
_MARKS = ("removed", "phrases", "opened")
_SETTINGS = ("unit", "repeats", "placeholder", "punctuation")


@dataclass(frozen=True)
class Passage:
    """Removed words stay on view, so the model's `reading` is another string than `text`."""

    text: str = ""
    removed: Spans = ()
    phrases: Spans = ()
    opened: Spans = ()  # sentences that are split into words
    held: Spans | None = None  # None while the app searches for a rule
    unit: str = "auto"
    repeats: str = "each"
    placeholder: str | None = None
    punctuation: str = "auto"
    # Whether "auto" has made parts of it, which only the model can tell. It is not stored.
    punctuation_decides: bool = field(default=False, compare=False)

    @classmethod
    def from_json(cls, values: Mapping[str, Any], text: str = "") -> "Passage":
        """`text` stands where `values` has none."""
        fields = {key: values[key] for key in _SETTINGS if key in values}
        fields |= {key: _sorted((a, b) for a, b in values.get(key, ())) for key in _MARKS}
        return cls(values.get("text", text), **fields)

    def to_json(self, text: str | None = None) -> dict[str, Any]:
        """What differs from a bare passage of `text`. What is held belongs to the rule."""
        bare = Passage()
        values: dict[str, Any] = {} if self.text == text else {"text": self.text}
        for key in (*_SETTINGS, *_MARKS):
            if (value := getattr(self, key)) != getattr(bare, key):
                values[key] = [list(span) for span in value] if key in _MARKS else value
        return values

    def case(self, explainer: Explainer) -> Case:
        if self.removed and not (self.parts or word_spans(self.reading)):
            raise XaiError("Every word is removed. Restore one to get an explanation.")
        return explainer.case(self.reading, placeholder=self.placeholder, **vars(self._splitting))

    @cached_property
    def reading(self) -> str:
        return without(self.text, self.removed, self.placeholder)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The same as the case's; none if the text cannot be explained, which `case` reports."""
        splitting = self._splitting
        if self.punctuation_decides and self.punctuation == "auto":
            splitting = replace(splitting, punctuation="split")
        try:
            return split_text(self.reading, splitting, self.placeholder)
        except XaiError:
            return ()

    @cached_property
    def in_sentences(self) -> bool:
        return bool(self.parts) and by_sentence(self.reading, self._splitting)

    def places(self, part: Part) -> Spans:
        """Where a part is shown. A placeholder has no place of its own."""
        spans = ((self._shown(a, end=False), self._shown(b, end=True)) for a, b in part.spans)
        return tuple(span for span in spans if span[0] < span[1])

    @cached_property
    def owners(self) -> dict[Span, Part | None]:
        """All that can be selected, in reading order, with its part; None where it is removed."""
        found: dict[Span, Part | None] = dict.fromkeys(self.removed)
        found |= {span: part for part in self.parts for span in self.places(part)}
        return dict(sorted(found.items(), key=lambda entry: entry[0]))

    @property
    def rule(self) -> Rule | None:
        if self.held is None:
            return None
        return tuple(sorted({Condition(part.index) for part in self._parts_at(self.held)}))

    def with_rule(self, rule: Rule | None) -> "Passage":
        if rule is None:
            return replace(self, held=None)
        if not self.punctuation_decides and any(each.part >= len(self.parts) for each in rule):
            return replace(self, punctuation_decides=True).with_rule(rule)  # it is numbered last
        parts = (self.parts[each.part] for each in rule if each.part < len(self.parts))
        return replace(self, held=_sorted(span for part in parts for span in self.places(part)))

    def with_copies(self, spans: Iterable[Span]) -> Spans:
        """The spans, and every other place of their parts."""
        spans = tuple(spans)
        return _sorted((*spans, *(s for part in self._parts_at(spans) for s in self.places(part))))

    def with_text(self, text: str) -> "Passage":
        """Marks stay on the words that the change leaves alone."""
        marks = {
            key: tuple(moved(getattr(self, key) or (), self.text, text).values())
            for key in (*_MARKS, "held")
        }
        fields: dict[str, Any] = marks | {"held": marks["held"] or None}
        return replace(self, text=text, **fields)

    def remove(self, spans: Iterable[Span]) -> "Passage":
        spans = self.with_copies(spans)
        held = self.held and (_apart(self.held, spans) or None)
        return replace(self, removed=_sorted((*_apart(self.removed, spans), *spans)), held=held)

    def restore(self, spans: Iterable[Span]) -> "Passage":
        return replace(self, removed=_apart(self.removed, tuple(spans)))

    def hold(self, spans: Iterable[Span]) -> "Passage":
        return replace(self, held=_sorted((*(self.held or ()), *self.with_copies(spans))))

    def release(self, spans: Iterable[Span]) -> "Passage":
        return replace(self, held=_apart(self.held or (), self.with_copies(spans)) or None)

    def join(self, spans: Iterable[Span]) -> "Passage":
        """One phrase, from the first of the spans to the last."""
        spans = _sorted(spans)
        whole = (spans[0][0], max(end for _, end in spans))
        return replace(self, phrases=_sorted((*_apart(self.phrases, (whole,)), whole)))

    def unjoin(self, spans: Iterable[Span]) -> "Passage":
        return replace(self, phrases=_apart(self.phrases, tuple(spans)))

    def open(self, spans: Iterable[Span]) -> "Passage":
        spans = tuple(spans)
        return replace(self.unjoin(spans), opened=_sorted((*self.opened, *spans)))

    def close(self, spans: Iterable[Span]) -> "Passage":
        sentences = touching(sentence_spans(self.text), spans)
        return replace(self.unjoin(sentences), opened=_apart(self.opened, sentences))

    def _parts_at(self, spans: Spans) -> list[Part]:
        found = (self.owners[span] for span in touching(self.owners, spans))
        return list({part.index: part for part in found if part}.values())

    @cached_property
    def _splitting(self) -> Splitting:
        def read(spans: Spans) -> list[Span]:
            found = ((self._read(start), self._read(end)) for start, end in spans)
            return [span for span in found if span[0] < span[1]]

        unit = self.unit
        if unit == "auto" and self.removed:  # or removing a sentence could change all the others
            unit = "sentence" if by_sentence(self.text, Splitting()) else "word"
        return Splitting(
            unit=unit,
            repeats=self.repeats,
            opened=read(self.opened),
            phrases=read(self.phrases),
            punctuation=self.punctuation,
        )

    @cached_property
    def _cuts(self) -> list[Cut]:
        return [cut(self.text, span, self.placeholder) for span in self.removed]

    def _read(self, at: int) -> int:
        """From a position in `text` to that in `reading`."""
        before = (each for each in self._cuts if each.start < at)
        return at + sum(len(stand_in) - min(end, at) + start for start, end, stand_in in before)

    def _shown(self, at: int, *, end: bool) -> int:
        """From a position in `reading` to that in `text`; a span never begins or ends in a cut."""
        for first, last, stand_in in self._cuts:
            if at < first or (end and at <= first + len(stand_in)):
                return min(at, first)
            at = max(at - len(stand_in), first) + last - first
        return at


def touching(spans: Iterable[Span], others: Iterable[Span]) -> Spans:
    """Those of `spans` that overlap one of `others`."""
    ordered = sorted(others)
    starts, reach = [start for start, _ in ordered], [0, *accumulate((b for _, b in ordered), max)]
    return tuple(span for span in spans if reach[bisect_left(starts, span[1])] > span[0])


def moved(spans: Iterable[Span], old: str, new: str) -> dict[Span, Span]:
    """Where the spans of `old` lie in `new`, for those outside the stretch that differs."""
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    shift, found = len(new) - len(old), {}
    for start, end in spans:
        if end <= head:
            place = (start, end)
        elif start >= len(old) - tail:
            place = (start + shift, end + shift)
        else:
            continue
        # A letter typed against a word makes it another word.
        if is_flanked(new, place) <= is_flanked(old, (start, end)):
            found[start, end] = place
    return found


def _common_start(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def is_flanked(text: str, span: Span) -> bool:
    """Whether a letter stands right against the span, as in scripts without spaces."""
    start, end = span
    return text[max(start - 1, 0) : start].isalnum() or text[end : end + 1].isalnum()


def _sorted(spans: Iterable[Span]) -> Spans:
    return tuple(sorted(set(spans)))


def _apart(spans: Spans, others: Spans) -> Spans:
    return _sorted(set(spans) - set(touching(spans, others)))
