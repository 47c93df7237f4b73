"""Other tree explainers behind one call, which gives the second class's values and CPU seconds.

Building an explainer is never timed.
"""

import json
import pickle
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import shap
import shapiq
import xgboost
from woodelf import WoodelfExplainer

OLD_PYTHON = Path(__file__).parents[2] / ".venv-bench-old" / "bin" / "python"


def timed(work, clock=time.process_time, between=lambda: None, runs=1):
    """The answer, and the best time of `runs`, or of as many as fit in a moment."""
    times = []
    while len(times) < runs or (sum(times) < 0.4 and len(times) < 30):
        between()
        start = clock()
        answer = work()
        times.append(clock() - start)
    return answer, min(times)


def _boosted(model):
    return isinstance(model, xgboost.XGBModel)


def with_shap(model, rows, background, pairs):
    mode = "tree_path_dependent" if background is None else "interventional"
    explainer = shap.TreeExplainer(model, background, feature_perturbation=mode)
    if pairs:
        values, seconds = timed(lambda: explainer.shap_interaction_values(rows))
    else:
        values, seconds = timed(lambda: explainer.shap_values(rows, check_additivity=False))
    return values if _boosted(model) else values[..., 1], seconds


def with_xgboost(model, rows, background, pairs):
    booster, matrix = model.get_booster(), xgboost.DMatrix(rows, nthread=1)
    option = {"pred_interactions" if pairs else "pred_contribs": True}
    values, seconds = timed(lambda: booster.predict(matrix, **option))
    return values[:, :-1, :-1] if pairs else values[:, :-1], seconds


def with_shapiq(model, rows, background, pairs):
    explainer = shapiq.TreeExplainer(
        model,
        mode="pathdependent" if background is None else "interventional",
        reference_dataset=background,
        class_index=1,
        backend="shapiq",  # else it hands over to woodelf
        **({"index": "SII", "max_order": 2} if pairs else {}),
    )
    explainer.explain(rows[0])
    found, seconds = timed(lambda: [explainer.explain(row) for row in rows])
    singles = np.array([one.get_n_order_values(1) for one in found])
    if not pairs:
        return singles, seconds
    halves = np.array([one.get_n_order_values(2) for one in found]) / 2
    return halves + (singles - halves.sum(axis=2))[:, None] * np.eye(rows.shape[1]), seconds


def with_woodelf(model, rows, background, pairs):
    def named(cells):
        return None if cells is None else pd.DataFrame(cells).add_prefix("f")

    explainer, table = WoodelfExplainer(model, named(background)), named(rows)
    explain = explainer.shap_interaction_values if pairs else explainer.shap_values
    values, seconds = timed(lambda: explain(table, verbose=False))
    return values if _boosted(model) else -values, seconds  # it explains a forest's first class


def with_fasttreeshap(model, rows, background, pairs):
    """Its second algorithm needs a table of 2^depth for each leaf, and has no interactions."""
    shallow = model.max_depth is not None
    job = {"trees": list(_plain_trees(model)), "rows": rows.tolist(), "pairs": pairs}
    job["algorithm"] = "v2" if shallow and not pairs else "v1"
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "job.pickle"), Path(folder, "answer.npz")
        files[0].write_bytes(pickle.dumps(job))
        child = Path(__file__).with_name("fasttreeshap_child.py")
        subprocess.run([OLD_PYTHON, "-W", "ignore", "-P", child, *files], check=True)
        with np.load(files[1]) as answer:
            return answer["values"], float(answer["seconds"])


def _plain_trees(model):
    """As lists, because fasttreeshap reads neither today's XGBoost nor today's arrays."""
    keys = (
        "children_left",
        "children_right",
        "feature",
        "threshold",
        "value",
        "node_sample_weight",
    )
    if _boosted(model):
        learner = json.loads(model.get_booster().save_raw("json"))["learner"]
        members = [_xgboost_arrays(one) for one in learner["gradient_booster"]["model"]["trees"]]
    else:
        members = [_sklearn_arrays(one.tree_, len(model)) for one in model]
    for arrays in members:
        tree = {key: np.asarray(own).tolist() for key, own in zip(keys, arrays, strict=True)}
        yield {**tree, "children_default": tree["children_left"]}


def _xgboost_arrays(tree):
    stored = np.array(tree["split_conditions"], dtype=np.float32)
    links = (tree[key] for key in ("left_children", "right_children", "split_indices"))
    return *links, np.nextafter(stored, np.float32(-np.inf)), stored[:, None], tree["sum_hessian"]


def _sklearn_arrays(tree, count):
    splits = (tree.children_left, tree.children_right, tree.feature, tree.threshold)
    return *splits, tree.value[:, 0, 1:] / count, tree.weighted_n_node_samples


PEERS = {
    "shap": with_shap,
    "XGBoost": with_xgboost,
    "shapiq": with_shapiq,
    "woodelf": with_woodelf,
    "fasttreeshap": with_fasttreeshap,
}
