"""Dates, numbers and amounts as a language writes them, whatever this computer's locale is."""

import datetime
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

from babel import Locale, localedata
from babel.dates import format_date, get_month_names
from babel.numbers import get_decimal_symbol, get_group_symbol

_LENGTHS = ("short", "medium", "long", "full")
_DATE_CODES = {
    "%B": "MMMM",
    "%b": "MMM",
    "%h": "MMM",
    "%A": "EEEE",
    "%a": "EEE",
    "%x": "short",
    "%c": "long",
    "%e": "d",
}
_NAMING_CODES = re.compile(r"%[-#]?[BbhAaxc]")


def language_of(tag: str) -> str:
    """ "es" for "es-MX"."""
    return re.split("[-_]", tag.strip())[0].lower()


def region_of(tag: str) -> str:
    return "".join(re.findall(r"[-_]([A-Za-z]{2}|\d{3})$", tag.strip())).upper()


def is_language(tag: str) -> bool:
    return (code := language_of(tag)).isalpha() and code != "root" and localedata.exists(code)


def needs_language(date_format: str) -> bool:
    return date_format in _LENGTHS or bool(_NAMING_CODES.search(date_format))


@dataclass(frozen=True)
class LocaleNotation:
    locale: Locale

    @cached_property
    def decimal_mark(self) -> str:
        return get_decimal_symbol(self.locale)

    @cached_property
    def group_mark(self) -> str:
        return get_group_symbol(self.locale)

    def date(self, day: date, date_format: str = "long") -> str:
        """`date_format` is a length, such as "long", or has `strftime`'s codes."""
        if date_format in _LENGTHS:
            text = format_date(day, date_format, self.locale)
            is_french = self.locale.language == "fr"  # which alone writes the 1st as an ordinal
            return re.sub(r"\b1(?= \w)", "1er", text) if is_french else text

        def written(code: re.Match[str]) -> str:
            plain = f"%{code[0][-1]}"  # each system has its own flag for no leading zeros
            if pattern := _DATE_CODES.get(plain):
                return format_date(day, pattern, self.locale)
            try:
                text = day.strftime(plain)
            except ValueError:  # on Windows; elsewhere an unknown code is left as it is
                return code[0]
            return text if plain == code[0] else re.sub(r"^[0 ]+(?=\d)", "", text)

        return re.sub(r"%[-#]?[A-Za-z%]", written, date_format, flags=re.ASCII)

    def month(self, day: "datetime.date") -> str:
        """With its year, and short, as on an axis."""
        return format_date(day, self.locale.datetime_skeletons["yMMM"].pattern, self.locale)

    def read_date(self, text: str) -> "datetime.date | None":
        """In the language's own order. The year is whole; the month may be given by name."""
        numbers = re.findall(r"\d+", text := text.casefold())
        named = {at for name, at in self._months if re.search(rf"\b{re.escape(name)}\b", text)}
        by_name = len(numbers) == 2 and len(named) == 1
        pattern = self.locale.date_formats["medium" if by_name else "short"].pattern
        order = dict.fromkeys(
            re.findall("[yd]" if by_name else "[yMd]", re.sub("'.*?'", "", pattern))
        )
        if len(numbers) != len(order) or (named and not by_name):
            return None
        given = dict(zip(order, numbers, strict=True))
        with suppress(ValueError, OverflowError):
            if len(given["y"]) == 4:
                return date(
                    int(given["y"]), named.pop() if by_name else int(given["M"]), int(given["d"])
                )
        return None

    @cached_property
    def _months(self) -> list[tuple[str, int]]:
        names = (get_month_names(width, locale=self.locale) for width in ("abbreviated", "wide"))
        return [
            (name.casefold().strip("."), at)
            for each in names
            for at, name in each.items()
            if not re.search(r"\d", name)
        ]

    def number(self, digits: str) -> str:
        """From the app's own "1,234.5", so that a letter has the very digits of the screen."""
        return digits.translate({ord(","): self.group_mark, ord("."): self.decimal_mark})

    def percent(self, number: str) -> str:
        if self.locale.language == "en":  # as in the rest of the app
            return f"{number}\u00a0%"
        return _placed(self.locale.percent_formats[None].pattern, number)

    def amount(self, number: str, prefix: str) -> str:
        """A currency goes where the language puts it. Any other prefix stays in front."""
        sign = prefix.strip()
        is_currency = re.fullmatch("[A-Z]{3}", sign) or "Sc" in map(unicodedata.category, sign)
        pattern = _placed(self.locale.currency_formats["standard"].pattern, number)
        if not is_currency or pattern.startswith("¤"):
            return prefix + number
        return pattern.replace("¤", sign)


@cache
def notation_of(language: str, *regions: str) -> LocaleNotation:
    """As in the first of the `regions` where the language is written."""
    names = (*(f"{language}_{region}" for region in regions), language)
    return LocaleNotation(Locale.parse(next(filter(localedata.exists, names))))


def _placed(pattern: str, number: str) -> str:
    return re.sub(r"[#0][#0,.]*", number, pattern.split(";")[0], count=1)
