"""What a level such as "$500", "(1)" or "01/02/2024" becomes when a table is read with care."""

import re
import unicodedata
import warnings
from contextlib import suppress
from datetime import date
from numbers import Real

import numpy as np
import pandas as pd

CURRENCY_WORDS = r"EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|PLN|kr\.?|zł|Kč|元|円"
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)((?:[ ,T].*)?)")


def trimmed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def value_key(value: object) -> str | pd.Timestamp | None:
    """Equal for values that are the same number, moment or truth. None for a word."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, date | np.datetime64):
        moment = pd.Timestamp(value)
        return moment.tz_convert(None) if moment.tz else moment
    if isinstance(value, str) and (word := value.strip().lower()) in ("true", "false"):
        return word
    with suppress(ValueError):
        if isinstance(value, Real | str):
            return f"{float(value) + 0.0:.15g}"
    return None


def level_key(level: object, european: bool) -> str | pd.Timestamp | None:
    """The `value_key` of what a level is read as. `european` is a decimal comma, and day first."""
    if not isinstance(level, str) or not re.search(r"\d", level):
        return value_key(level)
    text = unicodedata.normalize("NFKC", level).strip()
    found = _number(text, "," if european else ".")
    return value_key(moment_in(text, european) if found is None else found)


def _number(text: str, decimal: str) -> float | None:
    signed = "".join("¤" if unicodedata.category(one) == "Sc" else one for one in text)
    bare = re.sub(rf"[A-Z]{{0,2}}¤|{CURRENCY_WORDS}|%", "", signed).strip()
    bare = re.sub(r"^\( ?(.*?) ?\)$|^(.*?) ?-$|^[-−–] *(.*)", r"-\1\2\3", bare)
    group = "," if decimal == "." else r"\."
    bare = re.sub(rf"(?<=\d)[{group} '’](?=(?:\d\d{group})*\d{{3}}(?!\d))", "", bare)
    if not re.fullmatch(rf"[-+]?(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?", bare):
        return None
    return float(bare.replace(",", ".")) / (100 if "%" in text else 1)


def moment_in(text: str, dayfirst: bool) -> pd.Timestamp | None:
    if found := _DAY_AND_MONTH.fullmatch(text):
        first, mark, second, year, time = found.groups()
        day, month = (first, second) if dayfirst or mark == "." else (second, first)
        if int(month) > 12:
            return None
        text = f"{_whole_year(year)}-{month}-{day}{time}"
    elif found := re.fullmatch(r"(\d\d?\.?[ -][A-Za-z]{3,9}\.?,?[ -])(\d\d)((?:[ ,T].*)?)", text):
        text = f"{found[1]}{_whole_year(found[2])}{found[3]}"
    if not re.search(r"\d{4}", text) or len(re.findall(r"\d+|[A-Za-z]{3,}", text)) < 3:
        return None
    with suppress(ValueError, OverflowError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pd.Timestamp(re.sub("[年月]", "-", text).replace("日", ""))
    return None


def _whole_year(year: str) -> str:
    return year if len(year) == 4 else ("20" if year < "30" else "19") + year
