"""The results of the two methods. Their fields' names are the keys of saved work, and must stay."""

from dataclasses import dataclass, field
from typing import Any

from xai_desktop.engine.constraints import Count
from xai_desktop.engine.gradients.heat import Heat
from xai_desktop.engine.results import Attribution


@dataclass(frozen=True, kw_only=True)
class GradientResult(Attribution):
    heat: Heat | None = None  # for a picture

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({"heat": self.heat.to_dict()} if self.heat else {})


@dataclass(frozen=True, kw_only=True)
class GradCamResult(GradientResult):
    """A part's weight is the heat inside it. The weights add up to nothing, and `base` is 0."""

    method = "gradcam"
    heat: Heat = field()  # without the default

    @property
    def estimated(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class IntegratedGradientsResult(GradientResult):
    """`base` is the model's output for the baseline."""

    method = "integrated_gradients"
    baseline: str  # "fill" for a picture; for a text, the token that stands in, or "zeros"
    steps: Count  # points on the way from the baseline

    @property
    def gap(self) -> float:
        """What the weights fall short of the change from the baseline: 0 for a perfect integral."""
        return self.prediction - self.base - sum(part.weight for part in self.parts)

    @property
    def gap_share(self) -> float:
        """Of that change or, where the weights cancel, of the largest of them."""
        sizes = (self.prediction - self.base, self.gap, *(part.weight for part in self.parts))
        return abs(self.gap) / max(*map(abs, sizes), 1e-4)  # less than that is rounding

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"baseline": self.baseline, "steps": self.steps, "gap": self.gap}
