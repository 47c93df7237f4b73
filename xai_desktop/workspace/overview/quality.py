"""How well a model's scores match the known outcomes."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import roc_curve

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.feeding.verdict import TRAINING_ROWS
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.estimates import Estimate, share_of
from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.validation.residuals import error_metrics
from xai_desktop.examples.holdout import auc_interval
from xai_desktop.examples.stand_in import StandIn, may_judge
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.rows import Scored

_ROC_POINTS = 300
_MOST_BINS = 10
_MISCALIBRATED = 0.1
TOO_GOOD = 0.99  # an AUC
TOO_GOOD_DOUBT = Phrase(
    "Check that these rows are new to it, and that no input gives the outcome away."
)
FLATTERED = Phrase(
    "The data holds the model's training rows. Figures that count those flatter it, so judge it "
    "on other rows."
)


@dataclass(frozen=True, eq=False)
class Answers:
    """The model's scores for the rows at `rows`: all of `total`, or a sample if it is slow."""

    scored: Scored
    rows: Ints
    total: int

    @classmethod
    def of(cls, scored: Scored) -> "Answers":
        """All rows that could be scored."""
        rows = np.flatnonzero(scored.taken)
        return cls(scored.only(rows), rows, len(rows))

    def judged(self) -> "Answers":
        """Without the outcomes that the model is known to have been trained on."""
        truth = judging_truth(self.scored.model, self.scored.truth, self.rows)
        return replace(self, scored=replace(self.scored, truth=truth))


def judging_truth(model: Model, truth: Floats | None, rows: Ints) -> Floats | None:
    """The outcomes of `rows`. For a stand-in, all but the held-out ones are unknown."""
    return None if truth is None else np.where(may_judge(model, rows), truth, np.nan)


def is_on_training_rows(model: Model) -> bool:
    """Whether its data is known to hold them. A stand-in's are never judged."""
    return bool(model.feeding and model.feeding.holds_training_rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class Quality:
    """The labelled rows. With classes, `output` stands against all the others."""

    model: Model
    output: int
    total: int
    sampled: bool
    rows: Ints
    scores: Floats
    predicted: Ints
    truth: Floats
    auc: Estimate | None = None
    roc: Floats | None = None  # false and true positive rates, 2 × points
    calibration: tuple[tuple[float, Estimate], ...] = ()  # mean score and share, in each bin

    @property
    def target(self) -> object:
        return self.model.class_names[self.output] if self.model.classes else None

    @property
    def held_out(self) -> bool:
        return isinstance(self.model, StandIn)

    @property
    def model_cutoff(self) -> float | None:
        return self.model.cutoff_for(self.output)

    def decided(self, cutoff: float | None) -> Ints:
        """Each row's class: the model's own or, of two, `output` from `cutoff` upward."""
        if cutoff is None:
            return self.predicted
        return np.where(self.scores >= cutoff, self.output, 1 - self.output)

    def confusion(self, cutoff: float | None = None) -> Ints:
        """Counts, actual class × predicted class."""
        count = len(self.model.classes or ())
        pairs = self.truth.astype(np.intp) * count + self.decided(cutoff)
        return np.bincount(pairs, minlength=count**2).reshape(count, count)

    def rates(self, cutoff: float | None = None) -> dict[str, Estimate | None]:
        decided = self.decided(cutoff)
        flagged, actual = decided == self.output, self.truth == self.output
        return {
            "accuracy": share_of(decided == self.truth),
            "precision": share_of(actual[flagged]),
            "recall": share_of(flagged[actual]),
            "false_alarms": share_of(flagged[~actual]),
        }

    def errors(self) -> dict[str, Estimate | None]:
        """Regression, with the intervals that Validate gives."""
        found = error_metrics(self.scores, self.truth) if len(self.rows) > 1 else {}
        return {key: found[key].estimate if key in found else None for key in ("r2", "mae", "bias")}


def quality(answers: Answers, output: int) -> Quality | None:
    """None if no row has a known outcome."""
    scored = answers.judged().scored
    if scored.truth is None or not len(known := np.flatnonzero(np.isfinite(scored.truth))):
        return None
    scores, truth = scored.scores[known, output], scored.truth[known]
    actual, auc, roc = truth == output, None, None
    if scored.model.classes and 1 < actual.sum() < len(actual) - 1:
        auc = Estimate(*auc_interval(scores, actual), len(known))
        roc = np.array(roc_curve(actual, scores)[:2])
        roc = roc[:, np.unique(np.linspace(0, roc.shape[1] - 1, _ROC_POINTS).astype(np.intp))]
    return Quality(
        model=scored.model,
        output=output,
        total=answers.total,
        sampled=len(answers.rows) < answers.total,
        rows=answers.rows[known],
        scores=scores,
        predicted=scored.predicted[known],
        truth=truth,
        auc=auc,
        roc=roc,
        calibration=_calibration(scores, actual) if scored.model.units == "probability" else (),
    )


def quality_findings(found: Quality) -> list[Finding]:
    """Always a verdict against guessing, where one can be given; then what qualifies it."""
    skill = found.auc if found.model.classes else found.errors()["r2"]
    if skill is None:
        return []
    text = _skill_text(found, skill, chance := 0.5 if found.model.classes else 0.0)
    if found.model.classes and skill.low > TOO_GOOD:
        title = Phrase("It ranks almost perfectly")
        verdicts = [Finding("skill", "warn", title, joined(text, TOO_GOOD_DOUBT))]
    elif skill.low > chance:
        title = (
            Phrase("It ranks better than guessing")
            if found.model.classes
            else Phrase("It does better than guessing")
        )
        verdicts = [Finding("skill", "good", title, text), *_no_gain(found)]
    else:
        title = Phrase("It is not clearly better than guessing")
        verdicts = [Finding("no-skill", "bad", title, text)]
    if is_on_training_rows(found.model):
        title = Phrase("It has seen these rows")
        verdicts.append(Finding(TRAINING_ROWS, "warn", title, FLATTERED))
    gaps = [
        (max(seen.low - said, said - seen.high), said, seen) for said, seen in found.calibration
    ]
    if not gaps or max(gaps)[0] < _MISCALIBRATED:
        return verdicts
    _, said, seen = max(gaps)
    text = Phrase(
        "Where it says {said:percent,0} for “{label:cell}”, that is so in {seen:percent,0} of "
        "{rows:,} rows. Use its scores to rank, not as chances.",
        said=said,
        label=found.target,
        seen=seen.value,
        rows=seen.rows,
    )
    return [*verdicts, Finding("miscalibrated", "warn", Phrase("Its probabilities are off"), text)]


def _skill_text(found: Quality, skill: Estimate, chance: float) -> Message:
    measure: Message | str = "AUC" if found.model.classes else "R²"
    if len(found.model.classes or ()) > 2:
        measure = Phrase("AUC for “{label:cell}”", label=found.target)
    value, low, high = (
        localize_digits(f"{each:.3f}").replace("-", "−")
        for each in (*skill[:2], min(skill.high, 1))
    )
    figure = Phrase(
        "{measure} is {value} (95 % interval {low} to {high})",
        measure=measure,
        value=value,
        low=low,
        high=high,
    )
    values = {"figure": figure, "rows": skill.rows, "chance": chance}
    if found.held_out:
        return Phrase(
            "{figure} on {rows:,} held-out rows, where guessing gives {chance:g}.", **values
        )
    return Phrase(
        "{figure} on {rows:,} rows, where guessing gives {chance:g}. "
        "If it was trained on these rows, that flatters it.",
        **values,
    )


def _no_gain(found: Quality) -> list[Finding]:
    if not found.model.classes or not (right := found.rates()["accuracy"]):
        return []
    shares = found.confusion().sum(axis=1) / len(found.rows)
    if right.low > shares.max():
        return []
    text = Phrase(
        "It is right on {right:percent} of rows. Always answering “{label:cell}” is right on "
        "{share:percent}.",
        right=right.value,
        label=found.model.class_names[shares.argmax()],
        share=shares.max(),
    )
    return [Finding("no-gain", "muted", Phrase("Its accuracy says little"), text)]


def _calibration(scores: Floats, actual: Mask) -> tuple[tuple[float, Estimate], ...]:
    """Bins of like size. Equal scores stay together."""
    count = int(np.clip(len(scores) // 15, 2, _MOST_BINS))
    bins = np.searchsorted(np.quantile(scores, np.arange(1, count) / count), scores)
    return tuple(
        (float(scores[bins == at].mean()), seen)
        for at in range(count)
        if (seen := share_of(actual[bins == at]))
    )
