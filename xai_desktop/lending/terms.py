"""A policy applied to one model's columns: what may change, what follows, and what denies."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import suggest
from xai_desktop.lending.formula import LinkFormula
from xai_desktop.lending.policy import Denial, Feature, Policy
from xai_desktop.messages import Phrase

# A net under the policy, for English names. `protected = "no"` says that a name misleads.
_PERSONAL = re.compile(
    r"\b(sex|gender|marital|married|personal status|race|ethnic\w*|origin|nationality|"
    r"native country|foreign|religion|age|birth\w*)\b"
)
_PAST = re.compile(r"\b(history|late payments?|delinq\w*|derog\w*|bankrupt\w*)\b")


def require_classifier(model: Model, kind: str = "table") -> None:
    if kind == "table" and model.units == "probability":
        return
    if kind != "table":
        fault = (
            Phrase("this one takes images") if kind == "image" else Phrase("this one takes texts")
        )
    elif model.classes is None:
        fault = Phrase("this one predicts a number")
    else:
        fault = Phrase("this one gives no probabilities")
    raise XaiError(
        "A credit decision needs a model that gives the probability of each outcome for a "
        "table of applicants, and {clause}.",
        clause=fault,
    )


def find_column(name: str, names: Sequence[str], path: str, in_data: bool = False) -> int:
    if not (found := match_columns([name], names)):
        raise XaiError(
            "In the policy, “{path}” names the column “{name}”, which the data does not "
            "have. {suggest}"
            if in_data
            else "In the policy, “{path}” names the column “{name}”, which the model does not "
            "have. {suggest}",
            path=path,
            name=name,
            suggest=suggest(name, list(names)),
        )
    return names.index(found[name])


def adverse_index(policy: Policy, model: Model) -> int:
    require_classifier(model)
    try:
        return model.class_index(policy.adverse_class)
    except XaiError as error:
        raise XaiError(
            "In the policy, “{path}” is wrong. {error}", path="adverse_class", error=error
        ) from error


class Terms:
    def __init__(self, policy: Policy, schema: Schema) -> None:
        self.policy, self._schema = policy, schema
        self.notices: list[Notice] = []
        self.features = [Feature()] * len(schema.columns)
        self._links: dict[int, LinkFormula] = {}
        listed: dict[int, str] = {}
        for name, feature in policy.features.items():
            at = self._position(name, f"features.{name}")
            if listed.setdefault(at, name) != name:
                raise XaiError(
                    "The policy lists {names:quoted}: keep only one.", names=[listed[at], name]
                )
            self.features[at] = self._checked(feature, at, f"features.{name}")
        self.groups = {name: self._group(name) for name in policy.groups}
        grouped = [at for group in self.groups.values() for at in group]
        if twice := {schema.names[at] for at in grouped if grouped.count(at) > 1}:
            raise XaiError(
                "The policy's groups list {twice:quoted} twice. Keep one.", twice=sorted(twice)
            )
        self.denials = [self._denial(rule, at) for at, rule in enumerate(policy.denials, 1)]
        try:
            needs = {at: link.inputs - {at} for at, link in self._links.items()}
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            names = [schema.names[at] for at in error.args[1][1:]]
            raise XaiError(
                "The formulas of {names:quoted} follow from each other. Drop one.", names=names
            ) from error
        self._links = {at: self._links[at] for at in order if at in self._links}

    def looks_personal(self, at: int) -> bool:
        return not self.features[at].protected and bool(_PERSONAL.search(self._words(at)))

    def follow(self, cells: Floats, origin: Floats, settled: Collection[str] = ()) -> Mask:
        """Updates the linked columns in place, but for the `settled`. Gives the possible rows."""
        possible = np.ones(len(cells), dtype=bool)
        for at, link in self._links.items():
            if self._schema.names[at] in settled or np.isnan(origin[[at, *link.named]]).any():
                continue
            others, feature = sorted(link.inputs - {at}), self.features[at]
            moved = (cells[:, others] != origin[others]).any(axis=1)
            values = self._rounded(at, link.values(cells, origin))
            low = -1e30 if feature.min is None else min(feature.min, origin[at])
            high = 1e30 if feature.max is None else max(feature.max, origin[at])
            fits = (values >= low) & (values <= high) & self.is_valid(at, values)
            cells[:, at] = np.where(moved & fits, values, cells[:, at])
            possible &= fits | ~moved
        return possible

    def complete(self, cells: Floats, supplied: Collection[int]) -> None:
        """In place, gives each `supplied` linked column the value that its formula settles."""
        unknown = np.full(cells.shape[1], np.nan)
        for at, link in self._links.items():
            if at in supplied and at not in link.named:
                values = self._rounded(at, link.values(cells, unknown))
                is_settled = np.isfinite(values) & ~np.isnan(cells[:, at])
                cells[:, at] = np.where(is_settled, values, cells[:, at])

    def is_valid(self, at: int, values: Floats) -> Mask:
        """Whether each is within the column's valid range. A gap is."""
        low, high = self.features[at].valid_min, self.features[at].valid_max
        too_low = values < (-np.inf if low is None else low)
        return ~(too_low | (values > (np.inf if high is None else high)))

    def broken_links(self, origin: Floats) -> list[int]:
        """Linked columns whose value in the application is not what their formula gives."""
        broken = []
        for at, link in self._links.items():
            decimals, whole = self.features[at].decimals, self._schema.columns[at].whole
            slack = 0.5 if whole else 0.0 if decimals is None else 0.5 * 10.0**-decimals
            gap = abs(link.values(origin[None], origin)[0] - origin[at])
            if gap > slack + 0.02 * abs(origin[at]):
                broken.append(at)
        return broken

    def denied(self, cells: Floats, schema: Schema) -> Mask:
        """rules × rows"""
        hits = np.zeros((len(self.denials), len(cells)), dtype=bool)
        for hit, (at, rule) in zip(hits, self.denials, strict=True):
            column, values = schema.columns[at], cells[:, at]
            hit |= np.isin(values, [column.encode_one(value)[1] for value in rule.among])
            hit |= np.isnan(values) & rule.missing
            if rule.above is not None:
                hit |= values > column.encode_one(rule.above)[1]
            if rule.below is not None:
                hit |= values < column.encode_one(rule.below)[1]
        return hits

    def _rounded(self, at: int, values: Floats) -> Floats:
        decimals = 0 if self._schema.columns[at].whole else self.features[at].decimals
        return values if decimals is None else values.round(decimals)

    def _position(self, name: str, path: str) -> int:
        return find_column(name, self._schema.names, path)

    def _number_column(self, name: str, path: str) -> int:
        at = self._position(name, path)
        if not (column := self._schema.columns[at]).numeric:
            raise XaiError(
                "In the policy, “{path}” needs numbers, and “{name}” holds {type}.",
                path=path,
                name=name,
                type=column.holds,
            )
        return at

    def _words(self, at: int) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", self._schema.names[at])
        return spaced.casefold()

    def _checked(self, feature: Feature, at: int, path: str) -> Feature:
        column = self._schema.columns[at]
        for name in ("min", "max", "step", "max_change", "formula", "valid_min", "valid_max"):
            if getattr(feature, name) not in (None, ""):
                self._number_column(column.name, f"{path}.{name}")
        _check_values(column, feature.choices, f"{path}.choices")
        if column.nominal and feature.change in ("up", "down") and not feature.choices:
            raise XaiError(
                "In the policy, “{path}” may go {change}, but its values have no order. List them "
                "in “{key}”, lowest first, or use “{either_way}”.",
                key="choices",
                either_way="any",
                path=path,
                change=feature.change,
            )
        if column.nominal and feature.reason_when in ("high", "low"):
            raise XaiError(
                "In the policy, “{path}” needs values with an order, and “{name}” holds "
                "{type}. Use “{key}”, or “{always}”.",
                path=f"{path}.reason_when",
                name=column.name,
                type=column.holds,
                key="reason_for",
                always="any",
            )
        fixed = _PERSONAL.search(self._words(at)) or _PAST.search(self._words(at))
        if fixed and not feature.protected and (feature.change != "never" or feature.formula):
            notice = Notice(
                "never-changed",
                "“{name}” reads as a personal trait or as past history, so no option "
                'changes it. If it is neither, give it protected = "no" in the policy.',
                name=column.name,
            )
            self.notices.append(notice)
            return replace(feature, change="never", formula="")
        if feature.formula:
            path += ".formula"
            link = LinkFormula(feature.formula, lambda name: self._number_column(name, path), path)
            if feature.change != "never" and at not in link.inputs:
                raise XaiError(
                    "In the policy, “{path}” would overwrite any change to “{name}”. Leave out "
                    "“{key}”, or use [{name}] in the formula.",
                    key="change",
                    path=path,
                    name=column.name,
                )
            self._links[at] = link
        return feature

    def _group(self, name: str) -> list[int]:
        path = f"groups.{name}.columns"
        members = sorted(self._position(each, path) for each in self.policy.groups[name].columns)
        for at in members:
            if self.features[at].is_protected:
                raise XaiError(
                    "In the policy, “{path}” would hide the protected column “{name}” inside "
                    "another reason. Take it out of the group.",
                    path=path,
                    name=self._schema.names[at],
                )
        return members

    def _denial(self, rule: Denial, number: int) -> tuple[int, Denial]:
        compares = rule.above is not None or rule.below is not None
        at = (self._number_column if compares else self._position)(rule.column, f"denials.{number}")
        if not self._schema.columns[at].nominal:  # a rule may name a value not yet seen
            _check_values(self._schema.columns[at], rule.among, f"denials.{number}.among")
        elif unseen := _unseen(self._schema.columns[at], rule.among):
            self.notices.append(
                Notice(
                    "unseen-denial",
                    "Denial rule {number} names {values:quoted}, which no row has. Check it.",
                    number=number,
                    values=unseen,
                )
            )
        return at, rule


def _unseen(column: Column, values: Sequence[Any]) -> list[Any]:
    def is_known(value: Any) -> bool:
        try:
            return column.encode_one(value)[0] is column
        except XaiError:
            return False

    return [value for value in values if not is_known(value)]


def _check_values(column: Column, values: Sequence[Any], path: str) -> None:
    if unseen := _unseen(column, values):
        known = Phrase("{levels:quoted,12}", levels=column.levels)
        raise XaiError(
            "In the policy, “{path}” has {unseen:quoted}, but “{name}” holds {known}.",
            path=path,
            unseen=unseen,
            name=column.name,
            known=column.holds if isinstance(column, OrderedColumn) else known,
        )
