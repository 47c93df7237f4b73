"""A prediction and its Shapley values in one sentence."""

from xai_desktop.engine.direction import isolate
from xai_desktop.engine.results import Part, Prediction, ShapResult
from xai_desktop.wording import cell, listing, quantity

_MOST_NAMED = 2
_WORTH_NAMING = 0.25  # of the largest weight


def summarise(prediction: Prediction, shap: ShapResult) -> str:
    """Names only parts whose direction is certain."""
    if not shap.parts:
        return ""
    floor = _WORTH_NAMING * abs(shap.parts[0].weight)
    clear = [part for part in shap.parts if abs(part.weight) > max(floor, part.margin, 1e-12)]
    up = [part for part in clear if part.weight > 0]
    down = [part for part in clear if part.weight < 0]
    if not clear:
        return "No single part clearly moves this prediction."
    if prediction.classes is None:
        rises = shap.prediction >= shap.base
        base = "average" if shap.parts[0].columns else "the base"
        lead = f"{'Above' if rises else 'Below'} {base}"
    else:
        rises = shap.target == prediction.label
        lead = f"{'Predicted' if rises else 'Not'} {isolate(f'“{cell(shap.called(shap.target))}”')}"
    causes, against = (up, down) if rises else (down, up)
    # Where the parts together pull the other way, the base is the reason.
    if not causes or (against and rises != (shap.prediction >= shap.base)):
        usual = "as most cases are" if shap.parts[0].columns else "as it is with every part hidden"
        return f"{lead}, {usual}, even though {_clause(against[:_MOST_NAMED])}."
    although = f", even though {_clause(against[:1])}" if against else ""
    return f"{lead} mostly because {_clause(causes[:_MOST_NAMED])}{although}."


def _clause(parts: list[Part]) -> str:
    verb = "" if parts[0].columns else "it says " if parts[0].spans else "it shows "
    return verb + listing(map(_phrase, parts))


def _phrase(part: Part) -> str:
    name = isolate(part.name)
    if part.columns:
        return f"{name} {'are' if part.columns[1:] else 'is'} {isolate(quantity(part.value))}"
    if part.spans:
        return f"“{name if len(name) <= 60 else isolate(part.name[:57] + '…')}”"
    return f"{name} ({part.value})"
