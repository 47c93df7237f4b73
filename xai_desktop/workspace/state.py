"""What is open and what the user has done to it, as plain data. Light enough for start-up."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xai_desktop.engine.results import Prediction, Result
    from xai_desktop.engine.rules import Rule


@dataclass(frozen=True, kw_only=True)
class Source:
    """Enough to open the same thing again. With data and no model, a stand-in is trained."""

    example: str | None = None
    model: str | None = None
    companions: tuple[str, ...] = ()
    # As TOML. None: the remembered one, if there is one. Empty: it is worked out in any case.
    preparation: str | None = None
    data: str | None = None
    outcome: str | None = None  # None: it is to be found. Empty: there is none.
    against: str | None = None  # the column of production scores, likewise
    python: str | None = None
    kind: str | None = None  # of input, for a function that does not say and has no data
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # `ImportOptions` as JSON
    roles: Mapping[str, str] = field(default_factory=dict, hash=False)  # {column: `Role`}
    mapping: Mapping[str, Any] = field(default_factory=dict, hash=False)  # {column: model's name}

    @classmethod
    def from_json(cls, values: Any) -> "Source":
        """Whatever is unknown, or of the wrong type, is left out."""
        types = {each.name: str if each.default is None else dict for each in fields(cls)}
        pairs = values.items() if isinstance(values, Mapping) else ()
        known: dict[str, Any] = {key: each for key, each in pairs if type(each) is types.get(key)}
        files = values.get("companions") if pairs else None
        known["companions"] = tuple(map(str, files)) if isinstance(files, list | tuple) else ()
        return cls(**known)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value not in (None, {}, ())}

    @property
    def files(self) -> list[str]:
        return [path for path in (self.model, self.data) if path]

    @property
    def title(self) -> str:
        return self.example or " + ".join(Path(path).name for path in self.files)

    @property
    def model_name(self) -> str:
        return Path(self.model or "").name.removeprefix("hf:")

    @property
    def inputs(self) -> list[str]:
        """The columns that the user has named as inputs."""
        return [name for name, role in self.roles.items() if role == "input"]

    @property
    def set_aside(self) -> set[str]:
        unused = {name for name, role in self.roles.items() if role in ("id", "ignore")}
        return unused - {self.outcome}


@dataclass(frozen=True, kw_only=True)
class CaseState:
    """The instance being explained: a row of the data, and the changes made to it."""

    row: int = 0
    # Plain JSON. Tables: {column: value or None}; for the others, see their `Pairing`.
    edits: Mapping[str, Any] = field(default_factory=dict)
    groups: tuple[tuple[str, ...], ...] = ()  # parts that SHAP treats as one
    held: "Rule | None" = None  # the rule being built by hand; None while the app searches

    def at_row(self, row: int) -> "CaseState":
        return CaseState(row=row, groups=self.groups)

    def with_edit(self, name: str, value: Any, original: Any) -> "CaseState":
        """Setting a value back to its `original` is no edit."""
        edits = {**self.edits, name: value}
        if value == original:
            del edits[name]
        return replace(self, edits=edits)


@dataclass(frozen=True, kw_only=True)
class ExplainWork:
    """What has been made of a case. The keys are the names of methods."""

    target: Any = None  # the class explained; None for whichever is predicted
    # Keywords of the engine's calls, with any budgets that were fitted to a slow model.
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    results: "Mapping[str, Result]" = field(default_factory=dict)  # finished ones only
    prediction: "Prediction | None" = None
