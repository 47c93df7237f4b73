"""What the checks made of one model with one table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import DOUBTFUL, Notice
from xai_desktop.messages import Message, Phrase, joined

Verdict = Literal["confirmed", "plausible", "doubtful"]
_VERDICTS: dict[str, Verdict] = {"failed": "doubtful", "open": "plausible", "passed": "confirmed"}
# The open findings that a reader of any result should know, with their notices' codes.
_NOTICES = {"guessed": "guessed-input", "vocabulary": "guessed-input", "by-position": "by-position"}
Finding = Literal["passed", "open", "failed"]  # "open" keeps a verdict from "confirmed"
TRAINING_ROWS = "training-rows"


class Evidence(Message):
    """What one check found. Its values `name`, `names` and `column` are inputs or columns."""

    def __init__(
        self,
        code: str,
        template: str | tuple[str, str] | Message,
        finding: Finding = "passed",
        /,
        **values: object,
    ) -> None:
        super().__init__(code, template, **values)
        self.finding = finding

    @property
    def subjects(self) -> set[str]:
        """The inputs and columns that it is about."""
        named = [self.values[key] for key in ("name", "column") if key in self.values]
        return set(map(str, (*named, *self.values.get("names", ()))))


class OutcomeFit(NamedTuple):
    """How well the scores follow the outcome, with a 95 % interval."""

    measure: Literal["AUC", "accuracy", "R²"]
    value: float
    low: float
    high: float
    rows: int


class ScoreMismatch(NamedTuple):
    """A row whose score is not the production score."""

    row: int
    ours: float
    theirs: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Feeding:
    verdict: Verdict
    evidence: tuple[Evidence, ...] = ()  # failures first, the likeliest cause at their head
    preparation: Preparation = field(default_factory=Preparation)
    outcome: UserValue = None  # the column that quality is measured against
    quality: OutcomeFit | None = None
    against: UserValue = None  # the column of production scores
    differences: tuple[ScoreMismatch, ...] = ()

    @classmethod
    def of(cls, found: Iterable[Evidence], **fields: Any) -> "Feeding":
        evidence = tuple(sorted(found, key=lambda each: list(_VERDICTS).index(each.finding)))
        verdict = _VERDICTS[evidence[0].finding if evidence else "passed"]
        return cls(verdict=verdict, evidence=evidence, **fields)

    @property
    def failures(self) -> tuple[Evidence, ...]:
        return tuple(each for each in self.evidence if each.finding == "failed")

    @property
    def holds_training_rows(self) -> bool:
        """Whether the data is known to. Often that cannot be told."""
        return any(each.code == TRAINING_ROWS for each in self.evidence)

    @property
    def cause(self) -> str:
        return next(map(str, self.failures), "")

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those that every result carries."""
        if self.verdict == "doubtful":
            warning = Phrase("The model may be fed wrongly, so do not rely on this.")
            return (Notice(DOUBTFUL, joined(warning, *map(Phrase, self.failures[:1]))),)
        return tuple(
            Notice(_NOTICES[each.code], each)
            for each in self.evidence
            if each.code in _NOTICES and each.finding == "open"
        )
