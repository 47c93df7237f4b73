"""Words and sparsity: LIME's samples of a sentence, and how a few words are chosen."""

from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from sklearn.linear_model import lars_path_gram

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.case import Case
from xai_desktop.engine.lime import scrambles
from xai_desktop.engine.lime.samples import Moments, SampleBlock, kernel
from xai_desktop.engine.neighborhoods.words import Span
from xai_desktop.engine.results import LimeResult
from xai_desktop.engine.steps import last
from xai_desktop.lessons import reviews
from xai_desktop.lessons.reviews import POSITIVE
from xai_desktop.lessons.scenes import (
    Bar,
    Dots,
    Explained,
    Mark,
    Masked,
    Plot,
    PlotAxis,
    PlotCurve,
    Scene,
    Sentence,
    TablePanel,
    amount,
    count,
    share,
    words,
)
from xai_desktop.lessons.steps import ChoiceControl, Control, Lab, Slider, Step, per_language, tour
from xai_desktop.wording import number, quoted, series

REVIEW = "The film is long and slow, but it is not bad."
_SAMPLES, _LISTED = 512, 8
_COUNT = Slider("drawn", 32, (32, 64, 128, 256, 512, 1024))
_PENALTY = Slider("penalty", 0.0001, (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.06), number)
_METHOD = ChoiceControl("method", "forward", ("forward", "highest", "lasso"))
_KEPT = Slider("most_words", 6, (1, 2, 3, 4, 5, 6))


@cache
def _case() -> Case:
    return reviews.trained()[0].case(REVIEW)


def _chances(masks: Mask) -> Floats:
    return _case().neighborhood.ask_model(masks)[:, _case().model.class_index(POSITIVE)]


def _masked(mask: Mask) -> Masked:
    places = sorted((span, part.index) for part in _case().parts for span in part.spans)
    return Masked([REVIEW[slice(*span)] for span, _ in places], [mask[at] for _, at in places])


def _sample_sheet(lab: Lab, title: str, masks: Mask, below: int = 0) -> TablePanel:
    near = _case().neighborhood.perturbation("reference", 0.0, None)
    # Uniform numbers that make the sampler draw just these masks.
    drawn = near.draw(np.column_stack([~masks, np.full(len(masks), 0.5)]))
    rows: list[list[Masked | Bar]] = [
        [_masked(mask), Bar(chance, share(chance).text, "toward"), Bar(weight, amount(weight).text)]
        for mask, chance, weight in zip(
            masks, _chances(masks), kernel(drawn.distances, near.width), strict=True
        )
    ]
    header = [lab.say(key) for key in ("sample", "positive", "weight")]
    return TablePanel(lab.say(title), header, rows, reach=(0, 1), span=19, below=below)


def spans(*names: str) -> tuple[Span, ...]:
    return tuple((REVIEW.index(name), REVIEW.index(name) + len(name)) for name in names)


def remove(lab: Lab, removed: tuple[Span, ...]) -> Scene:
    trials = removed, (), spans("not"), spans("film")
    masks = np.array([[part.spans[0] not in gone for part in _case().parts] for gone in trials])
    chances = _chances(masks)
    names = "positive", "whole", "without_not", "without_film"
    facts = {name: share(chance) for name, chance in zip(names, chances, strict=True)}
    sheet = _sample_sheet(lab, "as_sample", masks[[1, 0] if removed else [1]], below=9)
    text = Sentence(lab.say("review"), REVIEW, control="removed", value=removed)
    facts["mask"] = words(" ".join(str(int(kept)) for kept in masks[0]))
    return Scene([text, sheet], facts, ("mask",))


@per_language(maxsize=64)
def _lime(samples: int, selection: str, features: int, seed: int) -> LimeResult:
    options = {"samples": samples, "selection": selection, "features": features}
    return last(_case().lime(POSITIVE, seed=seed, **options))


def samples(lab: Lab, drawn: int) -> Scene:
    result, neighborhood = _lime(drawn, "forward", 5, lab.seed), _case().neighborhood
    uniforms = np.vstack(list(scrambles(drawn, neighborhood.dimensions, lab.seed)))[-_LISTED:]
    masks = neighborhood.perturbation("reference", 0.0, None).draw(uniforms).recipes
    facts = {"drawn": count(drawn), "top": words(quoted([result.parts[0].name]))}
    sheet = _sample_sheet(lab, "last_samples", masks[np.argsort(-masks.sum(axis=1), kind="stable")])
    return Scene([sheet, Explained(lab.say("weights"), result)], facts)


class _Paths(NamedTuple):
    penalties: Floats
    lasso: Floats  # words × penalties
    ridge: Floats


@lru_cache(maxsize=4)
def _paths(seed: int) -> _Paths:
    """Both penalties are per unit of sample weight, so that one λ suits both."""
    neighborhood, blocks = _case().neighborhood, []
    near = neighborhood.perturbation("reference", 0.0, None)
    for uniforms in scrambles(_SAMPLES, neighborhood.dimensions, seed):
        drawn = near.draw(uniforms)
        weights = kernel(drawn.distances, near.width)
        blocks.append(SampleBlock(drawn.features, _chances(drawn.recipes), weights))
    moments, total = Moments(blocks), sum(block.weights.sum() for block in blocks)
    penalties = np.union1d(np.geomspace(1e-4, 0.06, 30)[1:-1], _PENALTY.stops)
    knots, _, path = lars_path_gram(moments.cross, moments.gram, n_samples=1, method="lasso")
    lasso = np.array([np.interp(total * penalties, knots[::-1], word[::-1]) for word in path])
    ridge = np.array([moments.solve(moments.varying, total * each) for each in penalties]).T
    return _Paths(penalties, lasso, ridge)


def sparsity(lab: Lab, penalty: float) -> Scene:
    paths, parts = _paths(lab.seed), _case().parts
    at = int(np.searchsorted(paths.penalties, penalty))
    so_far = slice(at + 1)  # the rest would give the guess away
    leaders = np.argsort(-np.abs(paths.ridge[:, 0])).tolist()
    tones = dict(zip(leaders, ("toward", "accent", "good"), strict=False))
    across = PlotAxis(lab.say("penalty"), 1e-4, 0.1, "log")

    def plot(title: str, weights: Floats) -> Plot:
        marks: list[Mark] = [PlotCurve([penalty] * 2, [-100, 100], "text", style="dashed")]
        for word in leaders:
            name, tone = parts[word].name * (word in tones), tones.get(word, "faint")
            style: Literal["solid", "thin"] = "solid" if name else "thin"
            marks.append(
                PlotCurve(paths.penalties[so_far], 100 * weights[word, so_far], tone, name, style)
            )
            if weights[word, at]:
                marks.append(Dots([penalty], [100 * weights[word, at]], tone, radii=4))
        return Plot(lab.say(title), across, PlotAxis(lab.say("weight_axis"), -12, 68), marks)

    facts = {
        "penalty": words(_PENALTY.show(penalty)),
        "total": count(len(parts)),
        "lasso_zeros": count((paths.lasso[:, at] == 0).sum()),
        "ridge_zeros": count((paths.ridge[:, at] == 0).sum()),
    }
    panels = [plot("lasso", paths.lasso), plot("ridge", paths.ridge)]
    sparse = facts["lasso_zeros"].value > 0
    return Scene(panels, facts, ("lasso_zeros", "ridge_zeros"), "usual" if sparse else "weak")


def selection(lab: Lab, method: str, most_words: int) -> Scene:
    here = _lime(_SAMPLES, method, most_words, lab.seed)
    two, six = (_lime(_SAMPLES, "forward", each, lab.seed) for each in (2, 6))
    rows: list[list[str]] = []
    for each in _METHOD.options:
        result = _lime(_SAMPLES, each, most_words, lab.seed)
        chosen = series(part.name for part in result.parts)
        rows.append([lab.say(each), chosen, amount(result.r2).text])
    facts = {
        "pair": words(quoted(part.name for part in two.parts)),
        "two_fit": amount(two.r2),
        "six_fit": amount(six.r2),
    }
    header, marked = ("", lab.say("chosen"), "R²"), [_METHOD.options.index(method)]
    panels = [
        TablePanel(lab.say("methods"), header, rows, marked),
        Explained(lab.say("weights"), here, below=15),
    ]
    return Scene(panels, facts)


_REMOVALS = tour("removed", spans("film"), spans("long", "slow"), spans("not", "bad"), spans("not"))
STEPS = (
    Step(remove, (Control("removed", ()),), _REMOVALS, given=(0, 1), kind="text"),
    Step(samples, (_COUNT,), _COUNT.sweep(), telling=(0,), kind="text"),
    Step(sparsity, (_PENALTY,), _PENALTY.sweep()[:-1], kind="text"),
    Step(
        selection,
        (_METHOD, _KEPT),
        _KEPT.sweep(backward=True)[:-1],
        prepared=True,
        kind="text",
    ),
)
