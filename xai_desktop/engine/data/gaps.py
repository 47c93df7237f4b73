"""The ways in which a missing value is written."""

# In any column. These are pandas' own, without "NA" and "None", which can be real categories.
ALWAYS = (
    *("", "?", "N/A", "n/a", "NaN", "nan", "-NaN", "-nan", "NULL", "null", "<NA>", "#NA"),
    *("#N/A", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN", "\\N"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# Only among numbers, dates or booleans.
AMONG_VALUES = (
    *("NA", "na", "n.a.", "N.A.", "NAN", "NaT", "None", "none", "NONE", "Null"),
    *("-", "--", "–", "—", ".", ".."),
)
# Among numbers or dates, in any case. These are pointed out.
_UNKNOWN = (
    *("unknown", "unk", "missing", "not known", "not available", "not applicable", "not given"),
    *("not stated", "not reported", "not recorded", "not provided", "not specified", "no data"),
    *("unspecified", "unavailable", "undefined", "n.d", "n/d", "n.a", "n/a", "na", "null", "nan"),
    *("tbd", "tba", "??", "???", "---", "unbekannt", "k.a", "inconnu", "desconocido"),
)
FEW_VALUES = 10  # so few numbers and any other word are categories: 2, 4 and "more"


def means_unknown(text: str) -> bool:
    return text.casefold().replace("_", " ").strip("()[]<>.") in _UNKNOWN


def spellings(words: tuple[str, ...]) -> tuple[str, ...]:
    """The user's own words. “inf” stands for R's and Java's spellings too."""
    others = {"inf": ("Inf", "INF", "Infinity"), "-inf": ("-Inf", "-INF", "-Infinity")}
    return words + tuple(other for word in words for other in others.get(word, ()))
