"""CatBoost, whose pickles hold its own format."""

import struct

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.soundness.catboost import check_catboost


@rebuilds("catboost", "CatBoost CatBoostClassifier CatBoostRegressor")
def _catboost(saved: Saved) -> Estimator:
    from catboost import CatBoostError

    loss = saved.state.get("loss_function") or saved.state.get("objective")
    # A regressor's `predict` looks here for its link.
    regressor = saved.name == "CatBoostRegressor" and isinstance(loss, str)
    made = saved.today(loss_function=loss) if regressor else saved.today()
    if "__model" not in saved.state:
        return made
    content = memoryview(saved["__model"]).tobytes()
    saved.rebuilding.spend(size=10 * len(content))
    try:
        check_catboost(content)
        made.load_model(blob=content)
    except (CatBoostError, struct.error) as error:
        raise Unsound("its trees are damaged") from error
    # Early releases answered with the logarithm. They left no version, but lack this setting.
    early = "posterior_sampling" not in made.get_metadata().get("params", "")
    if regressor and early and str(loss).startswith(("Poisson", "Tweedie")):
        raise saved.outside("a log link, from a release before 0.24")
    return made
