"""The number in a text such as "23.4 kmpl", "$1,200" or "3+"."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real

_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ '’]\d{3})+)(?!\d|,\d)(?:\.\d+)?"
_GROUPED_BY_POINTS = r"[1-9]\d{0,2}(?:(?:[. '’]\d{3})+,\d+|(?:\.\d{3}){2,}(?!\d))"
_NUMBER = re.compile(
    # A hyphen after a letter joins words, and a point after one ends them: "A-4", "No.4".
    r"(?P<minus>(?<!\w)[-−–][^\w\s.]?)?"
    rf"(?:(?P<european>{_GROUPED_BY_POINTS})|(?P<grouped>{_GROUPED})"
    r"|(?P<plain>(?:\d+(?:[.,]\d+)?|(?<![\w.])\.\d+)(?:[eE][-+]?\d+)?))"
)


def leading_number(text: object) -> float:
    """The first number in `text`, or NaN. A number stays what it is.

    A comma before three digits groups thousands, and any other is a decimal mark.
    """
    if isinstance(text, Real | Decimal):
        return float(text)
    found = isinstance(text, str) and _NUMBER.search(narrowed(text))
    if not found:
        return math.nan
    if found["grouped"]:
        digits = re.sub("[, '’]", "", found["grouped"])
    else:
        digits = (found["plain"] or re.sub("[. '’]", "", found["european"])).replace(",", ".")
    return -float(digits) if found["minus"] else float(digits)


def narrowed(text: str) -> str:
    """Full-width digits and no-break spaces as ordinary ones. The ² of m² is no digit."""
    wide = "[\xa0\u2009\u202f\uff01-\uffe6]"
    return re.sub(wide, lambda one: unicodedata.normalize("NFKC", one[0]), text)
