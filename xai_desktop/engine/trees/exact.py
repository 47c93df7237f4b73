"""What the engine may ask of an algorithm that reads exact Shapley values from trees."""

from typing import NamedTuple, Protocol

from xai_desktop.engine.arrays import Floats, Ints


class Importances(NamedTuple):
    """For each column. Gains are in the library's own measure; None if it stores none."""

    splits: Ints
    total_gain: Floats | None


class ExactShapley(Protocol):
    """`players` gives each column's player. Without a background, node covers stand in for one."""

    has_path_mode: bool
    has_interactions: bool
    most_rows: int | None  # in one call, if rows are so dear that Stop would wait for more

    def affords(self, background_rows: int) -> bool:
        """Whether one row is still answered live against so many. Judged by size, not by time."""

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players, and the base."""

    def importances(self) -> Importances: ...
