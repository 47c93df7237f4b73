"""Results as text for a terminal."""

import unicodedata

from xai_desktop.engine.results import Attribution, LimeResult, Prediction, Result, ShapResult
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.summary import summarise
from xai_desktop.wording import cell, number, percent, percent_at_least, score, signed

IN_DOUBT = "IN DOUBT: the model may be fed wrongly. `xai-desktop score` says why."


def describe(prediction: Prediction, result: Result) -> str:
    amount = score(prediction.score, prediction.units)
    lines = [
        f"Prediction: {prediction.name} ({amount})"
        if prediction.classes
        else f"Prediction: {amount}"
    ]
    if result.doubtful:
        lines.insert(0, IN_DOUBT)
    if isinstance(result, ShapResult):
        lines += [summarise(prediction, result), "", *_shap(result)]
    elif isinstance(result, LimeResult):
        lines += ["", *_lime(result)]
    elif isinstance(result, AnchorResult):
        lines += ["", *_anchor(result)]
    return "\n".join(map(inert, lines))


def inert(line: str) -> str:
    """A cell's control characters must not steer the terminal."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in line)


def _title(method: str, result: Attribution) -> str:
    target = "" if result.target is None else f" for “{cell(result.called(result.target))}”"
    return method + target + ("" if result.units == "value" else f", in {result.units}")


def _weights(result: Attribution) -> list[str]:
    amounts = [
        signed(part.weight) + f" ± {number(part.margin, 2)}" * result.estimated
        for part in result.parts
    ]
    width = max(map(len, amounts), default=0)
    lines = [f"  {a:<{width}}  {part.label}" for a, part in zip(amounts, result.parts, strict=True)]
    return [*lines, "± gives the 95 % interval."] if result.estimated else lines


def _shap(result: ShapResult) -> list[str]:
    accuracy = "exact" if result.exact else "estimated" if result.estimated else "inputs in doubt"
    how = [accuracy, f"algorithm {result.algorithm_name}", result.mode]
    if result.background_rows:
        how.append(f"{result.background_rows:,} background rows")
    ends = f"From the base {number(result.base)} to {number(result.prediction)}:"
    return [f"{_title('SHAP', result)} ({', '.join(how)})", ends, *_weights(result)]


def _lime(result: LimeResult) -> list[str]:
    local, real = (score(one, result.units) for one in (result.local_prediction, result.prediction))
    fit = f"R² {result.r2:.2f} on unused samples. It says {local}, and the model says {real}:"
    return [_title("LIME", result), fit, *_weights(result), *result.rules]


def _anchor(result: AnchorResult) -> list[str]:
    verdict = "Certified" if result.certified else "Not certified"
    verdict = "Inputs in doubt" if result.doubtful else verdict
    lines = [
        result.text,
        f"{verdict}: precision {percent(result.precision)} on {result.draws:,} draws, at least "
        f"{percent_at_least(result.precision_lower)} with {percent(1 - result.delta)} confidence.",
        f"Coverage: {percent(result.coverage)} ({result.coverage_measure}).",
    ]
    if result.real_precision is not None:
        share = percent(result.real_precision)
        lines.append(f"Real rows that meet it: {result.real_rows:,}; it holds for {share} of them.")
    return lines
