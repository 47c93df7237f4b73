"""What the checks made of one model with one table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.results import DOUBTFUL, Notice

Verdict = Literal["confirmed", "plausible", "doubtful"]
_VERDICTS: dict[str, Verdict] = {"failed": "doubtful", "open": "plausible", "passed": "confirmed"}
# The open findings that a reader of any result should know, with their notices' codes.
_NOTICES = {"guessed": "guessed-input", "vocabulary": "guessed-input", "by-position": "by-position"}
# As an input's `why`, it keeps a stored or edited preparation doubtful until the user settles it.
OPEN_ORDER = (
    "The model names no inputs, the data can be laid out for it in several ways, and there is no "
    "outcome to choose between them."
)


class Evidence(NamedTuple):
    code: str
    text: str
    finding: Literal["passed", "open", "failed"] = "passed"  # "open" keeps it from "confirmed"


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
    outcome: Any = None  # the column that quality is measured against
    quality: OutcomeFit | None = None
    against: Any = None  # the column of production scores
    differences: tuple[ScoreMismatch, ...] = ()

    @classmethod
    def of(cls, found: Iterable[Evidence], **fields: Any) -> "Feeding":
        evidence = tuple(sorted(found, key=lambda each: list(_VERDICTS).index(each.finding)))
        verdict = _VERDICTS[evidence[0].finding if evidence else "passed"]
        return cls(verdict=verdict, evidence=evidence, **fields)

    @property
    def cause(self) -> str:
        return next((each.text for each in self.evidence if each.finding == "failed"), "")

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those that every result carries."""
        if self.verdict == "doubtful":
            text = f"The model may be fed wrongly, so do not rely on this. {self.cause}"
            return (Notice(DOUBTFUL, text.strip()),)
        return tuple(
            Notice(_NOTICES[each.code], each.text)
            for each in self.evidence
            if each.code in _NOTICES and each.finding == "open"
        )
