"""Splitting a text into the words, phrases or sentences that an explanation is about."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import regex
from icu4py.breakers import SentenceBreaker, WordBreaker

from xai_desktop.engine.checks import one_of
from xai_desktop.engine.neighborhoods.masked import MOST_PARTS
from xai_desktop.engine.results import Part
from xai_desktop.errors import XaiError

Span = tuple[int, int]

MOST_CHARACTERS = 50_000
LONG_DOCUMENT_WORDS = 200
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]")
_MARK = regex.compile(r"[^\s\p{C}]+")
_SURROGATE = regex.compile(r"\p{Cs}")


class Cut(NamedTuple):
    start: int
    end: int
    stand_in: str


@dataclass(frozen=True, kw_only=True)
class Splitting:
    unit: str = "auto"  # "word", "sentence", or by the text's length
    repeats: str = "each"  # or "together": all copies of a word are one part
    opened: Sequence[Span] = ()  # sentences that touch these spans are split into words
    phrases: Sequence[Span] = ()  # the parts that touch one of these spans become one
    # "split" makes parts of it, and "keep" never does. "auto" leaves that to `with_punctuation`.
    punctuation: str = "auto"

    def __post_init__(self) -> None:
        one_of("punctuation", self.punctuation, ("auto", "split", "keep"))
        one_of("unit", self.unit, ("auto", "word", "sentence"))
        one_of("repeats", self.repeats, ("each", "together"))
        for spans in (self.opened, self.phrases):
            if not isinstance(spans, Sequence) or not all(map(_is_span, spans)):
                raise XaiError("`phrases` and `opened` are lists of (start, end) positions.")


def folded(word: str) -> str:
    """The form in which two spellings count as the same word."""
    return unicodedata.normalize("NFC", word.casefold())


def word_spans(text: str) -> list[Span]:
    """Unicode words and emoji. ICU's dictionaries split Chinese, Japanese and Thai."""
    return _spans(WordBreaker(_SURROGATE.sub(" ", text), "en"))


def sentence_spans(text: str) -> list[Span]:
    # A single line break is usually a wrapped line, not the end of a sentence.
    unwrapped = regex.sub(r"(?<![\r\n])\r?\n(?![\r\n])|\p{Cs}", lambda m: " " * len(m[0]), text)
    return _spans(SentenceBreaker(unwrapped, "en@ss=standard"))


def mark_spans(text: str, others: Iterable[Span], placeholder: str | None = None) -> list[Span]:
    """The runs of punctuation and symbols, such as "?!" or ":)", that lie outside `others`."""
    rest = list(text.replace(placeholder, " " * len(placeholder)) if placeholder else text)
    for start, end in others:
        rest[start:end] = " " * (end - start)
    return [found.span() for found in _MARK.finditer("".join(rest))]


def cut(text: str, span: Span, placeholder: str | None) -> Cut:
    """How a part is taken out."""
    start, end = span
    before, after = text[max(start - 1, 0) : start].strip(), text[end : end + 1]
    stand_in = placeholder or ""
    if not _MEANINGFUL.search(text, start, end):  # "well-made" must not become one word
        stand_in = " " if before and after.strip() else ""
    # One space goes with a word, so that "not very bad" becomes "not bad".
    return Cut(start, end + (after == " " and not before and not stand_in), stand_in)


def without(text: str, spans: Iterable[Span], placeholder: str | None) -> str:
    pieces, at = [], 0
    for start, end, stand_in in (cut(text, span, placeholder) for span in sorted(spans)):
        pieces += [text[at:start], stand_in]
        at = end
    return "".join(pieces) + text[at:]


def split_text(text: str, splitting: Splitting, placeholder: str | None = None) -> tuple[Part, ...]:
    """Punctuation comes last, so that the words have the same numbers with it and without."""
    if not isinstance(text, str):
        raise XaiError("A text model explains a string, not a {kind}.", kind=type(text).__name__)
    if len(text) > MOST_CHARACTERS:
        raise XaiError(
            "The text has {count:,} characters, and the limit is {most_characters:,}. Explain a "
            "shorter passage.",
            count=len(text),
            most_characters=MOST_CHARACTERS,
        )
    spans = word_spans(text)
    if by_sentence(text, splitting):
        spans = _sentences(text, spans, splitting.opened)
    if splitting.punctuation == "split":
        spans = sorted(spans + mark_spans(text, spans, placeholder))
    if not spans:
        raise XaiError("The text has no words to explain. Type or paste some.")
    for phrase in splitting.phrases:
        if inside := [span for span in spans if _touch(span, phrase)]:
            spans = sorted({*spans, (inside[0][0], inside[-1][1])} - set(inside[1:] and inside))
    places: dict[object, list[Span]] = {}
    for span in sorted(spans, key=lambda span: not _MEANINGFUL.search(text, *span)):
        key = folded(text[slice(*span)]) if splitting.repeats == "together" else span
        places.setdefault(key, []).append(span)
    if len(places) > MOST_PARTS:
        raise XaiError(
            "The text has {count:,} parts, and the limit is {most_parts:,}. Explain a shorter "
            "passage.",
            count=len(places),
            most_parts=MOST_PARTS,
        )
    return tuple(_part(text, at, found) for at, found in enumerate(places.values()))


def by_sentence(text: str, splitting: Splitting) -> bool:
    if splitting.unit != "auto":
        return splitting.unit == "sentence"
    return len(word_spans(text)) > LONG_DOCUMENT_WORDS and len(sentence_spans(text)) > 2


def _sentences(text: str, words: list[Span], opened: Sequence[Span]) -> list[Span]:
    spans = []
    for sentence in sentence_spans(text):
        is_open = any(_touch(sentence, span) for span in opened)
        spans += [word for word in words if _touch(word, sentence)] if is_open else [sentence]
    return sorted(set(spans))


def _part(text: str, index: int, spans: list[Span]) -> Part:
    name = text[slice(*spans[0])]
    label = " ".join(name.split()) + (f" ×{len(spans)}" if spans[1:] else "")
    return Part(index=index, name=name, value=name, label=label, spans=tuple(spans))


def _is_span(span: object) -> bool:
    return isinstance(span, Sequence) and [isinstance(end, Integral) for end in span] == [True] * 2


def _touch(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _spans(pieces: Iterable[str]) -> list[Span]:
    """Counted from the pieces themselves, because ICU's own offsets are in UTF-16 units."""
    spans, start = [], 0
    for piece in pieces:
        if _MEANINGFUL.search(piece):
            spans.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
        start += len(piece)
    return spans
