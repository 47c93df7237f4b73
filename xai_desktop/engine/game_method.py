"""The short way to a new method: say what each part weighs, given the values of coalitions."""

from abc import abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case, settings_from, streamed
from xai_desktop.engine.checks import whole
from xai_desktop.engine.method import Method
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Z95, Attribution, weighted
from xai_desktop.engine.settings import background_setting, seed_setting
from xai_desktop.engine.shapley.baseline import Baseline
from xai_desktop.engine.shapley.settings import ShapSettings, recorded
from xai_desktop.engine.shapley.value_function import ValueFunction
from xai_desktop.engine.steps import Work


@dataclass(frozen=True, kw_only=True)
class GameSettings:
    background: Any = background_setting()  # noqa: RUF009
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        whole("seed", self.seed, 0)


class GameMethod(Method):
    """An attribution of the model's score, exact for its background, for any kind of input."""

    result: ClassVar[type[Attribution]]
    settings: ClassVar[type[GameSettings]] = GameSettings
    terms: ClassVar[tuple[str, ...]] = ("background",)

    @abstractmethod
    def weigh(self, value_function: ValueFunction, settings: GameSettings) -> Work[Floats]:
        """A weight for each player. Ask with `yield from value_function.of(masks)`."""

    def run(self, case: Case, target: Any = None, **options: Any) -> Iterator[Attribution]:
        query, settings = Query(case.neighborhood), settings_from(self.settings, options)
        return streamed(query, self._steps(case, query, case.output(target), settings))

    def _steps(
        self, case: Case, query: Query, output: int, settings: GameSettings
    ) -> Generator[Attribution | None, None, None]:
        around, prediction = case.neighborhood, case.predict()
        value_function = ValueFunction(
            query, around.game(settings.background, settings.seed), output
        )
        blank = self.result(
            target=prediction.classes[output] if prediction.classes else None,
            seed=settings.seed,
            model_rows=0,
            notices=around.notices,
            settings={**around.settings, **recorded(settings)},
            predictor=around.predictor,
            units=prediction.units,
            prediction=prediction.scores[output],
            base=prediction.scores[output],
            exact=True,
            parts=(),
        )
        yield replace(blank, done=False, progress=0.0)
        base, _ = yield from value_function.ends()
        weights = (
            (yield from self.weigh(value_function, settings)) if value_function.count else None
        )
        values, players = value_function.for_all_players(weights), value_function.game.players
        stderr = yield from self._sample_error(value_function, settings)
        parts = tuple(
            replace(part, background_stderr=part.stderr)
            for part in weighted(players, values, stderr, Z95)
        )
        yield replace(blank, base=float(base), exact=stderr is None, parts=parts)

    def _sample_error(self, whole: ValueFunction, settings: GameSettings) -> Work[Floats | None]:
        """From the weights against bands of the background, if that is a sample."""
        around = whole.query.neighborhood
        if not isinstance(around, TableNeighborhood):
            return None
        drawn = ShapSettings(background=settings.background, seed=settings.seed)
        if not (sample := Baseline(around.domain, around.schema, around.groups, drawn).sample):
            return None
        against = []
        for band in sample.bands:
            game = around.game(around.schema.decode(band), settings.seed)
            worth = ValueFunction(whole.query, game, whole.output)
            weights = (yield from self.weigh(worth, settings)) if worth.count else None
            against.append(worth.for_all_players(weights))
        return sample.stderr(np.column_stack(against), np.array(list(map(len, sample.bands))), None)
