"""What the explanations say about a picture, and the colours and words that they say it in."""

from dataclasses import dataclass, field

import numpy as np
from PIL import ImageColor

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.gradients.heat import Heat
from xai_desktop.engine.gradients.result import GradCamResult, GradientResult
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution, Part, Result, doubt_in
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts.labels import Amounts, rival, subject
from xai_desktop.ui.theme import DARK, Palette

# Marks lie on the picture and not on the theme's surface, so they keep one set of colours.
LIGHT_LINE, DARK_LINE, RULE_LINE, MARK_LINE = "#ffffff", DARK.window, DARK.good, DARK.accent_text
CROPPED = Phrase("The model sees only what is inside the frame.")
HATCHED = Phrase("A hatched region's 95 % interval includes zero.")
# Grad-CAM's heat has no sign, and must not pass for the orange and blue of weights.
_GLOW = ("#14103c96", "#4a2596c3", "#b02fb0e1", "#f583b4f0", "#fff7b8ff")
_GREY_FROM = 0.8  # the opacity from which the picture under heat has no colour left
_NEUTRAL_COVER = 0.45  # of a region with no weight, so that the others stand out from the picture
_ROUNDING = 1e-12  # smaller weights are only the arithmetic's noise
_NOTABLE = 0.2  # of the strongest weight
_UNITS = {"probability": Phrase("points of probability"), "margin": Phrase("raw score")}
_WAITING = {  # where "weights" is not the word
    "shap": Phrase("No Shapley values for this picture yet"),
    "anchor": Phrase("No rule for this picture yet"),
    "gradcam": Phrase("No Grad-CAM heat for this picture yet"),
}


@dataclass
class Overlay:
    method: str  # a method's name, or "none"
    opacity: float = 0.7
    weights: dict[str, Attribution] = field(default_factory=dict)
    anchor: AnchorResult | None = None

    def take(self, result: Result) -> None:
        if isinstance(result, AnchorResult):
            self.anchor = result if result.draws else None
        elif isinstance(result, Attribution) and result.parts:
            self.weights[result.method] = result

    @property
    def result(self) -> Result | None:
        """The one that is shown."""
        return self.anchor if self.method == "anchor" else self.heat

    @property
    def heat(self) -> Attribution | None:
        return self.weights.get(self.method)

    @property
    def map(self) -> Heat | None:
        """Of a method that weighs places, and not regions."""
        return self.heat.heat if isinstance(self.heat, GradientResult) else None

    @property
    def is_signed(self) -> bool:
        return not isinstance(self.heat, GradCamResult)

    @property
    def strongest(self) -> float:
        most = abs(self.heat.parts[0].weight) if self.heat else 0.0
        return most if most > _ROUNDING else 0.0

    @property
    def greyness(self) -> float:
        """Under heat the picture loses its own colours, which would pass for weights."""
        return min(self.opacity / _GREY_FROM, 1) if self.strongest else 0

    @property
    def notable(self) -> list[Part]:
        """The parts that are strong enough to catch the eye."""
        least, parts = _NOTABLE * self.strongest, self.heat.parts if self.heat else ()
        return [part for part in parts if least and abs(part.weight) >= least and self.is_signed]

    @property
    def unsure(self) -> list[int | None]:
        """The notable regions whose weight may as well be zero."""
        return [part.segment for part in self.notable if abs(part.weight) <= part.margin]

    @property
    def ruled(self) -> set[int | None]:
        """The regions of the best rule so far or, over regions' weights, of a certified one."""
        found, is_own = self.anchor, self.method == "anchor"
        if not found or not (is_own or (found.certified and self.heat and not self.map)):
            return set()
        return {clause.part.segment for clause in found.clauses}

    @property
    def tried(self) -> set[int | None]:
        """The regions of the rules that the search is drawing samples for right now."""
        found = self.anchor
        if not found or found.done or not found.rounds or self.method != "anchor":
            return set()
        leaders = [each for each in found.rounds[-1].candidates if each.state != "waiting"]
        return {clause.part.segment for each in leaders for clause in each.clauses} - self.ruled

    @property
    def amounts(self) -> Amounts:
        """Writes weights as the charts do."""
        assert self.heat is not None
        return Amounts.of(self.heat)

    @property
    def title(self) -> str:
        """Of the method whose result is on the picture."""
        if not (result := self.result):
            return ""
        title = METHODS[self.method].title
        return title if result.done else tr("{method}, unfinished", method=title)

    def legend(self, brief: bool = False) -> str:
        """A `brief` one leaves out the class, which the charts name too."""
        if heat := self.heat:
            return self._about_heat(heat, brief)
        if self.method == "anchor" and self.anchor:
            if not self.anchor.done:
                return tr("Lit: the best rule so far. Dashed: being tried")
            if not self.anchor.certified:
                return tr("Lit: the best rule found, which is not certified")
            return (
                tr("Lit: the regions of the rule") if self.ruled else tr("The rule needs no region")
            )
        if self.method == "none":
            return ""
        if self.method in _WAITING:
            return tr(_WAITING[self.method])
        return tr("No {method} weights for this picture yet", method=METHODS[self.method].title)

    @property
    def description(self) -> str:
        """All that the legend shows, for a picture that goes without it."""
        said = [tr("{method}: {legend}.", method=self.title, legend=self.legend())]
        if self.strongest and self.is_signed and self.map:
            said.append(tr("Orange is + and blue is −; full colour is the strongest place."))
        elif self.strongest and self.is_signed:
            full = self.amounts.size(self.strongest)
            said.append(tr("Orange is + and blue is −; full colour is {weight}.", weight=full))
        elif self.strongest:
            said.append(tr("The brighter, the more."))
        if self.map and self.map.seen < 1:
            said.append(tr(CROPPED))
        if doubt := doubt_in(self.result.notices if self.result else ()):
            said.append(doubt.text)
        return joined(*said, HATCHED if self.unsure else None).text

    def tints(self, shares: Floats | float, colours: Palette) -> Floats:
        """Red, green, blue and opacity. Shares run from −1, the most away, to 1."""
        share = np.asarray(shares)[..., None]
        if not self.is_signed:
            stops, ramp = np.linspace(0, 1, len(_GLOW)), np.array(list(map(_channels, _GLOW)))
            return np.stack([np.interp(shares, stops, each) for each in ramp.T], axis=-1)
        size = np.abs(share)
        veil = _NEUTRAL_COVER * (1 - size)
        full = np.where(share > 0, _channels(colours.toward), _channels(colours.away))
        mixed = (size * full + veil * _channels(colours.surface)) / (size + veil)
        return np.clip(np.concatenate([mixed[..., :3], size + veil], axis=-1), 0, 1)

    def _about_heat(self, heat: Attribution, brief: bool) -> str:
        if not self.is_signed:
            if brief:
                return tr(
                    "where it finds signs of the class"
                    if self.strongest
                    else "No signs of the class"
                )
            return tr(
                "where it finds signs of {target}" if self.strongest else "No signs of {target}",
                target=subject(heat),
            )
        if not self.strongest:
            return tr("No region moves the prediction")
        aim = (
            tr("raises it") if heat.target is None else tr("toward {target}", target=subject(heat))
        )
        if other := rival(heat):
            aim = (
                tr("toward the first class")
                if brief
                else tr("toward {target}, − toward {rival}", target=subject(heat), rival=other)
            )
        elif brief and heat.target is not None:
            aim = tr("toward", context="a class")
        return f"{_UNITS.get(heat.units) or units_words(heat.units)}, + {aim}"


def _channels(colour: str) -> Floats:
    return np.divide(ImageColor.getcolor(colour, "RGBA"), 255)
