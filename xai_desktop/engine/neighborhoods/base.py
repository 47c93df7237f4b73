"""What LIME, Anchors and Shapley may ask of an instance, whatever kind of input it is.

A varied input travels as a *recipe*, one row of a matrix: the cells of a table row, or the
keep-mask of a text or picture. Only `render` turns recipes into what the model takes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from numpy.typing import NDArray

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.model import Batch, Kind, Model
from xai_desktop.engine.neighborhoods.table_conditions import RowConditions
from xai_desktop.engine.results import Notice, Part
from xai_desktop.engine.rules import Condition, Rule
from xai_desktop.engine.steps import Work

Recipes = NDArray[Any]


class Effort(NamedTuple):
    """Default budgets, set by what one input of this kind tends to cost."""

    coalitions: int
    lime_samples: int
    anchor_draws: int
    beam: int


class Perturbed(NamedTuple):
    recipes: Recipes
    features: Floats  # what LIME's simple model sees, one column a part
    distances: Floats
    corrections: Floats | float = 1.0  # likelihood ratios, where rare values were oversampled


@dataclass(frozen=True)
class Perturbation:
    """How LIME samples around the instance."""

    parts: tuple[Part, ...]  # labelled with what their feature means
    origin: Floats  # the instance's own features
    width: float  # the kernel's default
    distance: str
    draw: Callable[[Floats], Perturbed]  # from uniform numbers, n × `Neighborhood.dimensions`
    # A tree's test in words, from the feature, the cut and whether the value is above it.
    split_text: Callable[[int, float, bool], str]


@dataclass(frozen=True)
class Game:
    """Shapley's players, and the inputs whose mean output is a coalition's worth."""

    players: tuple[Part, ...]
    compose: Callable[[Mask], Recipes]  # `copies` recipes for each mask
    idle: Mask  # players whose presence changes no input
    background: Floats | None = None

    @property
    def copies(self) -> int:
        return 1 if self.background is None else len(self.background)


@dataclass(frozen=True)
class Coverage:
    measure: str
    of: Callable[[Rule], float]
    among: int = 0  # the inputs that are counted; 0 where it is worked out


class Neighborhood(ABC):
    kind: ClassVar[Kind]
    effort: ClassVar[Effort]
    masked: ClassVar[bool] = False  # whether its recipes are keep-masks
    model: Model
    parts: tuple[Part, ...]
    origin: Recipes  # the instance itself, as one recipe
    notices: tuple[Notice, ...] = ()
    rows_untold = 0  # what the model was asked in making the parts; the next result counts them
    settings: Mapping[str, Any] = MappingProxyType({})  # how the parts were made and are hidden

    @property
    def dimensions(self) -> int:
        """Uniform numbers that one draw uses: one a part, and one for the draw as a whole."""
        return len(self.parts) + 1

    @property
    def predictor(self) -> str:
        return "model"

    @property
    def rows_per_call(self) -> int:
        return self.model.rows_per_call(self.kind)

    def ask_model(self, recipes: Recipes, raw: bool = False) -> Floats:
        batch = self.render(recipes)
        return self.model.raw(batch) if raw else self.model.scores(batch)

    def answer(self, recipes: Recipes, raw: bool = False) -> Floats:
        """The model's outputs, by the fastest way that is known to give them."""
        return self.ask_model(recipes, raw)

    def unjoined(self) -> "Neighborhood":
        """The same instance, with each of its columns by itself."""
        return self

    def default_condition(self, part: int) -> Condition:
        return Condition(part)

    def widenings(self, rule: Rule) -> list[Condition]:
        """Looser forms of the rule's conditions."""
        return []

    @property
    def row_conditions(self) -> RowConditions | None:
        """For a table: the conditions that the row meets, and the real rows that do too."""
        return None

    def real_rows(self, rule: Rule) -> Recipes | None:
        """Real inputs that meet the rule and can be scored as recipes."""
        return None

    def instance_notices(self) -> tuple[Notice, ...]:
        """Those that are too dear to look for in each of many rows."""
        return ()

    def shap_notices(self) -> tuple[Notice, ...]:
        return ()

    @abstractmethod
    def render(self, recipes: Recipes) -> Batch: ...

    @abstractmethod
    def describe(self, recipe: Recipes) -> Any:
        """One recipe as plain data, for a counterexample."""

    @abstractmethod
    def game(self, background: Any, seed: int) -> Game: ...

    @abstractmethod
    def perturbation(self, sampling: str, boost: float, distance: str | None) -> Perturbation: ...

    @abstractmethod
    def extensions(self, rule: Rule) -> list[Condition]:
        """Conditions that the instance meets and that would make the rule stricter."""

    @abstractmethod
    def holds(self, condition: Condition) -> bool:
        """Whether the instance meets the condition."""

    @abstractmethod
    def sample(self, rules: Sequence[Rule], uniforms: Floats) -> Recipes:
        """One draw for each rule and row of `uniforms`, rule by rule.

        All rules use the same numbers, so that luck does not decide between them.
        """

    @abstractmethod
    def coverage(self, measure: str | None) -> Work[Coverage]: ...
