"""Reading the name of a model's input: a column, a dummy of one, or something derived."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import combinations

from xai_desktop.engine.data.matching import match_columns, squeezed
from xai_desktop.engine.feeding.habits import MOST_LEVELS, Field
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import GAP_WORDS, is_among
from xai_desktop.engine.preparation.formula import bracketed
from xai_desktop.engine.preparation.grounds import grounds
from xai_desktop.messages import Phrase

_BRANCH = re.compile(r"^[A-Za-z][\w-]*?__(?=\w)")  # of a ColumnTransformer: "num__age"
_CODED = re.compile(
    r"(?i)^(le|enc|is|has|std|scaled)_|_?(encoded|enc|codes?|le|n|num|label|scaled)$"
)
_FUNCTION = re.compile(r"(?i)log1p|log10|log|sqrt|squared|_sq$|^ln_|_ln$")
_BAND = re.compile(r"(.+?)[_ ][\[(]?(\d+(?:\.\d+)?)\s*(?:-|to|,)\s*(\d+(?:\.\d+)?)[\])]?")
_DATE_PARTS = {part: part for part in ("weekday", "year", "month", "day", "hour", "minute")}
_DATE_PARTS |= {"min": "minute"}


def by_name(names: Sequence[str], fields: Mapping[str, Field]) -> list[Input]:
    """An input for each name; unsettled where the name does not tell."""
    columns = match_columns(names, fields)
    spare = {key: field for key, field in fields.items() if key not in columns.values()}
    dummies = _Dummies(fields, spare)
    found = []
    for name in names:
        bare = _BRANCH.sub("", name)
        if name in columns:
            found.append(
                Input(name=name, column=columns[name], why=grounds(Phrase("The model names it.")))
            )
        elif name in ("const", "Intercept"):
            found.append(
                Input(name=name, formula="1", why=grounds(Phrase("It is the model's constant.")))
            )
        else:
            made = dummies.find(name) or _column(bare, spare) or dummies.find(bare)
            made = made or _band(bare, spare) or dummies.absent(name) or dummies.absent(bare)
            found.append(replace(made or Input(name=""), name=name))
    return found


class _Dummies:
    def __init__(self, fields: Mapping[str, Field], spare: Mapping[str, Field]) -> None:
        self._fields, self._spare = fields, spare
        self._index: dict[str, list[tuple[str, str]]] | None = None

    def find(self, name: str) -> Input | None:
        for key, field in self._spare.items():  # "job_?", where "?" was read as a gap
            level = name.removeprefix(f"{key}_")
            if field.has_gaps and level != name and level.casefold() in GAP_WORDS:
                why = grounds(Phrase("The model's name for it is that of a dummy."))
                return Input(name="", column=key, equals=level or "nan", source="matched", why=why)
        tails = [name[mark.end() :] for mark in re.finditer("[_ =:.]", name)]
        if self.absent(name):  # it names its column, so no other column's level will do
            tails = []
        for text in (name, re.sub(r"\.0$", "", name), *tails):
            found = self._levels().get(squeezed(text), [])
            if text in tails:  # "x0_France", "Geo_France": only a telling level will do
                start = squeezed(name.removesuffix(text))
                alike = [pair for pair in found if start in squeezed(pair[0])]
                found = alike or [pair for pair in found if len(self._fields[pair[0]].levels) > 2]
                found = [pair for pair in found if alike or not pair[1].isdigit()]
            if len(found) > 1:  # signs tell "<5" from ">5"
                found = [pair for pair in found if _ends_like(name, pair[1])] or found
                found = [pair for pair in found if pair[0] in self._spare] or found
                found = [pair for pair in found if name.endswith(pair[1])] or found
            # Such as "No internet service", which several columns have in the same rows.
            flags = (is_among(self._fields[key].values, [level]).tobytes() for key, level in found)
            if len(found) == 1 or len({*flags}) == 1:
                why = grounds(Phrase("The model's name for it is that of a dummy."))
                return Input(
                    name="", column=found[0][0], equals=found[0][1], source="matched", why=why
                )
        return None

    def absent(self, name: str) -> Input | None:
        """The dummy of a level that this file happens not to have."""
        keys = [key for key in self._spare if name.startswith(f"{key}_")]
        if not keys or self._spare[key := max(keys, key=len)].is_amount:
            return None
        why = grounds(
            Phrase("The model's name for it is that of a dummy, whose level is not in this file.")
        )
        return Input(name="", column=key, equals=name[len(key) + 1 :], source="matched", why=why)

    def _levels(self) -> dict[str, list[tuple[str, str]]]:
        if self._index is None:
            self._index = {}
            for key, field in self._fields.items():
                if len(field.counts) <= (60 if field.numeric else MOST_LEVELS):
                    for level in [*field.levels, *["nan"] * field.has_gaps]:
                        alone = [squeezed(level)] * (not field.numeric and level != "nan")
                        for text in (squeezed(key + level), *alone):
                            self._index.setdefault(text, []).append((key, level))
        return self._index


def _ends_like(name: str, level: str) -> bool:
    """XGBoost and LightGBM forbid some signs in names, and people replace them."""
    pattern = "".join("[^>]" if sign in "<[] " else re.escape(sign) for sign in level)
    return re.search(f"{pattern}$", name) is not None


def _column(name: str, spare: Mapping[str, Field]) -> Input | None:
    for text in (name, _CODED.sub("", name, count=1)):
        keys = [key for key in spare if squeezed(key) == squeezed(text)]
        if len(keys) == 1:
            return Input(
                name="",
                column=keys[0],
                source="matched",
                why=grounds(Phrase("The names are alike.")),
            )
    return None


def _band(name: str, spare: Mapping[str, Field]) -> Input | None:
    if not (band := _BAND.fullmatch(name)):
        return None
    keys = [key for key in spare if spare[key].numeric and squeezed(key) in squeezed(band[1])]
    if len(keys) != 1:
        return None
    formula = f"{band[2]} {'<' if '(' in name else '<='} {bracketed(keys[0])} <= {band[3]}"
    return Input(
        name="", formula=formula, source="guessed", why=grounds(Phrase("Its name gives a band."))
    )


def suggested(name: str, fields: Mapping[str, Field], spare: Sequence[str]) -> Iterator[Input]:
    """What a name that is no column or dummy hints at, the likeliest first."""
    for key in spare:  # "bhk", from cells such as "2 BHK"
        units = (squeezed(level).lstrip("0123456789") for level in fields[key].levels[:200])
        if fields[key].has_units and squeezed(name) in units:
            yield Input(name=name, formula=f"number({bracketed(key)})")
    function = _FUNCTION.search(name)
    stem = squeezed(_FUNCTION.sub("", name, count=1))
    words = {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
    amounts = {key: field.term for key, field in fields.items() if field.numeric}
    terms = [bracketed(key) for key in amounts if squeezed(key) == stem and function]
    if {"total", "sum", "combined"} & words:
        rest = stem.replace("total", "").replace("sum", "").replace("combined", "")
        parts = [amount for key, amount in amounts.items() if rest and rest in squeezed(key)]
        terms += [" + ".join(parts)] * (len(parts) > 1)
    within = sorted((stem.find(squeezed(key)), key) for key in amounts if squeezed(key) in stem)
    for (_, first), (_, second) in combinations(within, 2):
        sign = "/" if {"per", "ratio", "to", "by"} & words else "*"
        terms.append(f"{amounts[first]} {sign} {amounts[second]}")
    for term in terms:
        if function is None:
            yield Input(name=name, formula=term)
        elif (called := function[0].strip("_").lower()) in ("squared", "sq"):
            yield Input(name=name, formula=f"({term}) ** 2")
        else:
            called = "log" if called == "ln" else called
            forms = (called, "log1p") if called == "log" else (called,)
            yield from (Input(name=name, formula=f"{form}({term})") for form in forms)
    if words & {"age", "year", "years", "old"}:
        yield from (habit.apply(Input(name=name)) for key in spare for habit in fields[key].ages)
    for word in sorted(words & _DATE_PARTS.keys()):
        for key, field in fields.items():
            dated = field.values.dtype.kind == "M" or re.search("(?i)date|time", key)
            others = words - {word, "of"}
            if dated and not field.numeric and all(other in key.casefold() for other in others):
                yield Input(name=name, formula=f"{_DATE_PARTS[word]}({bracketed(key)})")
    close = get_close_matches(stem, [squeezed(key) for key in spare], 1, 0.7)
    for key in spare:
        if not function and (
            squeezed(key) in close or squeezed(key) in stem or stem in squeezed(key)
        ):
            yield Input(name=name, column=key)
