"""skops files: which types are ordinary, and checking trees before compiled code walks them."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_a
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
            f"“{path.name}” cannot be read as a skops file ({error}). Save the model again."
        ) from error
    return [name for name in types if not _ORDINARY.fullmatch(name)]


def read_skops(path: Path) -> Any:
    import skops.io

    thing = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    if not _sound(thing, 0, set()):
        raise XaiError(
            f"“{path.name}” holds a tree that points outside itself or its columns, so it is "
            "damaged or was tampered with. Get a new copy."
        )
    return thing


def _sound(thing: Any, width: int, seen: set[tuple[int, int]]) -> bool:
    """Whether every tree within `thing` stays in bounds on rows of `width` columns."""
    if (id(thing), width) in seen:
        return True
    seen.add((id(thing), width))
    if is_a(thing, "Tree"):
        leaf = thing.children_left == -1
        return _linked(leaf, thing.children_left, thing.children_right, thing.feature, width)
    if is_a(thing, "TreePredictor"):
        return _sound_histogram_tree(thing, width)
    if is_a(thing, "KDTree", "BallTree"):
        return _sound_search_tree(thing)
    state = getattr(thing, "__dict__", None)
    if isinstance(thing, dict):
        members = list(thing.values())
    elif isinstance(thing, np.ndarray):
        members = list(thing.flat) if thing.dtype == object else []
    elif isinstance(thing, (list, tuple, set)):
        members = list(thing)
    elif isinstance(state, dict):
        members, width = list(state.values()), state.get("n_features_in_", width)
    else:
        members = []
    if is_a(thing, "BaseGradientBoosting"):  # it walks its trees without asking their width
        members += [stage.tree_ for stage in np.ravel(getattr(thing, "estimators_", []))]
    return all(_sound(member, width, seen) for member in members)


def _linked(leaf: Any, left: Any, right: Any, feature: Any, width: int) -> bool:
    """Children come after their parent, which also rules out loops."""
    inner = np.flatnonzero(~leaf)
    children = np.array([left[inner], right[inner]])
    forward = ((children > inner) & (children < len(leaf))).all()
    return bool(len(leaf) and forward and _within(feature[inner], width))


def _sound_histogram_tree(tree: Any, width: int) -> bool:
    nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
    leaf = nodes["is_leaf"] != 0
    used = nodes["bitset_idx"][~leaf & (nodes["is_categorical"] != 0)]
    linked = _linked(leaf, nodes["left"], nodes["right"], nodes["feature_idx"], width)
    return linked and bitsets.shape[1:] == (8,) and _within(used, len(bitsets))


def _sound_search_tree(tree: Any) -> bool:
    data, order, nodes, bounds = map(np.asarray, tree.get_arrays())
    inner = np.flatnonzero(nodes["is_leaf"] == 0)
    layers = 2 if is_a(tree, "KDTree") else 1
    return (
        bounds.shape == (layers, len(nodes), data.shape[1])
        and _within(np.append(2 * inner + 2, 0), len(nodes))
        and _within(order, len(data))
        and _within(np.append(nodes["idx_start"], nodes["idx_end"]), len(order) + 1)
    )


def _within(positions: Any, size: int) -> bool:
    return bool(((positions >= 0) & (positions < size)).all())
