"""skops files: which of their types are ordinary, and reading them."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError

MOST_UNPACKED_BYTES = 4 * 2**30
# What skops leaves to the reader's judgement, but which holds data and calls nothing.
_ORDINARY = re.compile(
    r"""numpy\.dtype | collections\.OrderedDict | functools\.partial
    | sklearn\.tree\._tree\.Tree
    | sklearn\.ensemble\._hist_gradient_boosting\.predictor\.TreePredictor
    | sklearn\.neighbors\.(_kd_tree\.KDTree|_ball_tree\.BallTree)
    | sklearn\.metrics\._dist_metrics\.(Euclidean|Manhattan)Distance(32|64)
    | sklearn\.neural_network\._stochastic_optimizers\.(Adam|SGD)Optimizer
    | sklearn\.calibration\._(CalibratedClassifier|SigmoidCalibration|TemperatureScaling)
    | sklearn\.metrics\._(ranking|classification|regression)\.[a-z0-9_]+_(score|error|loss)
    | sklearn\.metrics\._scorer\._(Passthrough|Curve|Multimetric)?Scorer
    | sklearn\.model_selection\._split\.[A-Za-z]*(KFold|Split)
    | sklearn\.feature_selection\._univariate_selection\.(f_classif|f_regression|chi2)
    | sklearn\.compose\._column_transformer\.make_column_selector
    | sklearn\.utils\.(_bunch\.Bunch|validation\.check_array)
    | sklearn\.utils\._metadata_requests\.(Method)?MetadataRequest
    | xgboost\.(core\.Booster|sklearn\.XGB(RF)?(Classifier|Regressor))
    | lightgbm\.(basic\.Booster|sklearn\.LGBM(Classifier|Regressor))
    | catboost\.core\.CatBoost(Classifier|Regressor)?""",
    re.X,
)


def unusual_types(path: Path) -> list[str]:
    """The types in a file that could run code. Only its table of contents is read."""
    import skops.io

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MOST_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MOST_UNPACKED_BYTES // 2**30} GB")
        types = skops.io.get_untrusted_types(file=path)
    except Exception as error:
        raise XaiError(
            "“{name}” cannot be read as a skops file ({error}). Save the model again.",
            name=path.name,
            error=error,
        ) from error
    return [name for name in types if not _ORDINARY.fullmatch(name)]


def read_skops(path: Path) -> Any:
    import skops.io

    return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
