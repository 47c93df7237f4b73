"""Who is who in a file of applications."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import Unfit, guess_roles, unfit_reason
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.tables.cells import Texts, as_mask, pc
from xai_desktop.files.tables.written import as_written_texts
from xai_desktop.lending.cell_reading import ReadColumn, read_detail
from xai_desktop.lending.details import DETAIL, POLICY_KEYS, named_columns
from xai_desktop.lending.folding import folded, search_words
from xai_desktop.lending.input_rule import Habits
from xai_desktop.lending.inputs import faults_among
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.read_value import Unread
from xai_desktop.lending.terms import Terms, find_column
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import plain

_ID_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that is mistaken for a digit


@dataclass(frozen=True, kw_only=True)
class Applicant:
    inputs: Mapping[str, Any]
    reference: str = ""
    name: str = ""
    address: str = ""
    row: int | None = None  # None: typed in
    corrects: int | None = None  # the row that the typed values stand in for
    co_name: str = ""
    co_address: str = ""
    date: str = ""  # of the application, in ISO 8601
    language: str = ""  # of the letter; empty for the policy's
    system_score: float | None = None  # the risk that the lender's own system gave
    system_decision: str = ""  # an `Outcome`
    # Where `reference` is only a row's number: tells this row from that of another day's file.
    origin: str = ""

    @property
    def key(self) -> str:
        """The same for every version of one application."""
        return f"{self.origin}/{self.reference.strip().casefold()}"

    @property
    def unplaced(self) -> "Applicant":
        """Without its row, which differs in another day's file."""
        return replace(self, row=None, corrects=None)

    @property
    def place(self) -> int | None:
        """Its row in the file, corrected or not."""
        return self.corrects if self.row is None else self.row


class Applicants:
    """Without an ID, an applicant's reference is the row's number.

    These are the rows of the model's own data. `intake.DayFile` holds those of any other file.
    """

    notices: tuple[Notice, ...] = ()  # about the file as a whole

    def __init__(self, table: pd.DataFrame, domain: TableDomain, policy: Policy) -> None:
        columns = detail_columns(table, policy)
        ids = _id_like(table)
        taken = {values.name for values in columns.values()}
        # Other details are as varied as IDs are. Of those, only the name can stand in for one.
        spare = [table[key] for key in ids if key not in taken]
        spare += [columns["name"]] if "name" in columns and columns["name"].name in ids else []
        if spare:
            columns.setdefault("reference", spare[0])
        named = taken | set(ids)
        named |= {key for key in table.columns if unfit_reason(table[key]) is Unfit.FREE_TEXT}
        found = domain.select(
            pd.DataFrame([[key in named for key in table]], columns=table.columns)
        )
        self.identifying = [str(key) for key in found if found[key].iloc[0]]
        self._table, self._schema, self._policy = table, domain.schema, policy
        self._inputs = domain.select(table)
        self._details: Mapping[str, ReadColumn] = {
            detail: read_detail(detail, as_written_texts(values), policy, Habits())
            for detail, values in columns.items()
        }

    def __len__(self) -> int:
        return len(self._inputs)

    @property
    def has_ids(self) -> bool:
        return "reference" in self._details

    def at(self, row: int) -> Applicant:
        """Do not decide on it while it has `faults`."""
        row = range(len(self))[row]
        details = {detail: read.values[row] for detail, read in self._details.items()}
        origin = ""
        if not details.get("reference"):
            details["reference"], origin = str(row), self._digest
        elif self.shares_id(row):
            origin = f"{self._digest}:{row}"
        return Applicant(inputs=self._inputs_at(row), row=row, origin=origin, **details)

    def faults(self, row: int) -> dict[str, Message]:
        """What an officer must put right or confirm before this application is decided.

        A key is an input's name, or `DETAIL` and a field of `Applicant`.
        """
        inputs = self._inputs_at(row)
        found = faults_among(self._schema.columns, self._terms.features, inputs)
        return found | self._detail_faults(row)

    def has(self, reference: str) -> bool:
        return reference.strip().casefold() in self._counts

    def shares_id(self, row: int) -> bool:
        """Whether another row has its ID. Each is an application of its own."""
        return self.references[row].casefold() in self._repeated

    @cached_property
    def references(self) -> list[str]:
        ids = self._details["reference"].values if self.has_ids else [""] * len(self)
        return [value or str(row) for row, value in enumerate(ids)]

    def search(self, text: str, most: int = 20) -> list[int]:
        """Rows with each word in a name or the ID: first the very ID, then the starts of words."""
        if not (words := search_words(text)):
            return []
        rows, texts = np.arange(len(self)), self._searched
        for word in sorted(set(words), key=len, reverse=True):
            hits = as_mask(pc.match_substring(texts, word))
            rows, texts = rows[hits], texts.filter(hits)
        ranks = np.zeros(len(rows))
        for word in set(words):
            for pattern in (f" {word}", f" {word} "):
                ranks -= as_mask(pc.match_substring(texts, pattern))
        ranks[as_mask(pc.starts_with(texts, f" {folded(text)}  "))] = -np.inf
        return rows[np.argsort(ranks, kind="stable")[:most]].tolist()

    def find(self, reference: str) -> Applicant:
        wanted = reference.strip().casefold()
        rows = [row for row, each in enumerate(self.references) if each.casefold() == wanted]
        if not rows:
            hint = Phrase("Check the ID.")
            if not self.has_ids:
                hint = Phrase("Rows run from 0 to {last}.", last=len(self) - 1)
            raise XaiError(
                "There is no application “{reference}”. {hint}", reference=reference, hint=hint
            )
        if rows[1:]:
            raise XaiError(
                "{count} applications have the ID “{reference}”, in rows {rows:listing}. Choose "
                "one by its row, or give each its own ID.",
                count=len(rows),
                reference=reference,
                rows=rows,
            )
        return self.at(rows[0])

    def _inputs_at(self, row: int) -> dict[str, Any]:
        return {name: _value(values[row]) for name, values in self._columns.items()}

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return {str(key): values.array for key, values in self._inputs.items()}

    def _detail_faults(self, row: int) -> dict[str, Message]:
        found = {DETAIL + detail: read.troubled.get(row) for detail, read in self._details.items()}
        return {key: read.fault for key, read in found.items() if read and read.fault}

    @property
    def _names(self) -> list[str]:
        return [detail for detail in ("name", "co_name") if detail in self._details]

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self._policy, self._schema)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(map(str.casefold, self.references))

    @cached_property
    def _repeated(self) -> set[str]:
        return {reference for reference, count in self._counts.items() if count > 1}

    @cached_property
    def _searched(self) -> Texts:
        """Each row's ID, two spaces, and its names."""
        columns = [self.references, *(self._details[each].values for each in self._names)]
        rows = zip(*columns, strict=True)
        return pa.array([f" {folded(own)}  {folded(' '.join(names))} " for own, *names in rows])

    @cached_property
    def _digest(self) -> str:
        return digest_of(as_written_texts(values) for _, values in self._table.items())


def digest_of(columns: Iterable[Texts]) -> str:
    """Tells one file's rows from another's, whatever the files are called."""
    digest = hashlib.sha256()
    for texts in columns:
        digest.update("\0".join([*texts.to_pylist(), "\1"]).encode())
    return digest.hexdigest()[:16]


def new_reference(is_taken: Callable[[str], bool]) -> str:
    """With 50 random bits, so that laptops that never meet do not give out the same."""
    while True:
        halves = ("".join(secrets.choice(_ID_LETTERS) for _ in range(5)) for _ in range(2))
        if not is_taken(reference := "-".join(["N", *halves])):
            return reference


def guessed_id_column(table: pd.DataFrame, policy: Policy) -> str:
    """Not a count of the rows, which another day's file would give to other people."""
    if policy.id_column:
        return ""
    taken = {values.name for values in detail_columns(table, policy).values()}
    for key in _id_like(table):
        values = table[key]
        is_count = values.dtype.kind in "iuf" and values.min() <= 1
        if key not in taken and not is_count:
            return str(key)
    return ""


def _id_like(table: pd.DataFrame) -> list[Any]:
    # A column is added to be taken for the outcome, which an ID in last place otherwise is.
    roles = guess_roles(table.assign(outcome=0))
    return [key for key in table.columns if roles[key] == "id"]


def detail_columns(table: pd.DataFrame, policy: Policy) -> dict[str, pd.Series]:
    """By the field of `Applicant`. A model's data need not have what only a day's file has."""
    names: Sequence[str] = [str(key) for key in table.columns]
    return {
        detail: table.iloc[:, find_column(name, names, POLICY_KEYS[detail], in_data=True)]
        for detail, name in named_columns(policy).items()
        if detail in ("reference", "name", "address") or match_columns([name], names)
    }


def _value(cell: Any) -> Any:
    return cell if isinstance(cell, Unread) else plain(cell)
