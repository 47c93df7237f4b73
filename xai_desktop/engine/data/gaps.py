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


def spellings(words: tuple[str, ...]) -> tuple[str, ...]:
    """The user's own words. “inf” stands for R's and Java's spellings too."""
    others = {"inf": ("Inf", "INF", "Infinity"), "-inf": ("-Inf", "-INF", "-Infinity")}
    return words + tuple(other for word in words for other in others.get(word, ()))
