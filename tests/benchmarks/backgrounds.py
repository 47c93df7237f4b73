"""One row's tree SHAP against 100 and 100,000 rows: python -m tests.benchmarks.backgrounds"""

import warnings
from functools import partial
from time import process_time

import numpy as np
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from tests.benchmarks import workloads
from tests.real_data import dataset
from xai_desktop import Explainer
from xai_desktop.engine.compiled import warm_up

FEW, MANY, RUNS = 100, 100_000, 30


def seconds(work):
    start = process_time()
    work()
    return process_time() - start


def best(*works):
    """They take turns, so that each meets as much noise."""
    return np.min([list(map(seconds, works)) for _ in range(RUNS)], axis=0)


def enlarged(table):
    """`MANY` rows, with a tenth of their cells from other rows."""
    random = np.random.default_rng(0)
    rows, others = (
        table.sample(MANY, replace=True, random_state=seed, ignore_index=True) for seed in (0, 1)
    )
    return rows.mask(random.random(rows.shape) < 0.1, others)


def measure(model, work, reference):
    explainer, row = Explainer(model, reference), work.test.iloc[0]
    domain = explainer.domain
    trees, cells = domain.fast_path(domain.schema).compiled.trees, domain.cells
    players = np.arange(len(row))
    solve = partial(trees.shap, domain.schema.encode(work.test[:1]), 1, players)
    afforded = trees.affords(len(cells))
    if not afforded and not trees.affords(10_000):
        most = max(rows for rows in range(FEW, 10_000, FEW) if trees.affords(rows))
        return (
            f"{most:,} rows are afforded, at {best(partial(solve, cells[:most]))[0] * 1000:.0f} ms"
        )
    first = seconds(partial(solve, cells))
    few, many = best(partial(solve, cells[:FEW]), partial(solve, cells))
    small = Explainer(model, reference[:FEW])
    whole = best(*(partial(each.shap, row, background="all") for each in (small, explainer)))
    table = min(seconds(partial(trees.shap, cells[:2000], 1, players, cells)) for _ in range(2))
    return (
        f"summary {first * 1000:.0f} ms{'' if afforded else ' (not afforded)'}; a row "
        f"{many * 1000:.2g} ms, {many / few:.2f}× that with {FEW}; Explainer.shap "
        f"{whole[1] * 1000:.2g} ms, {whole[1] / whole[0]:.2f}×; 2,000 rows {table * 1000:.0f} ms"
    )


def main():
    credit, adult, hmeq = workloads.credit(), workloads.adult("forest"), workloads.hmeq("xgboost")

    def fitted(model, work, name):
        outcome = dataset(name)[1][work.train.index]
        return model.fit(
            work.train.to_numpy(float), outcome == outcome.value_counts().idxmin()
        ), work

    symmetric = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)
    models = {
        "credit": (credit.model, credit),
        "XGBoost, depth 6": fitted(XGBClassifier(n_jobs=1), adult, "adult"),
        "LightGBM, 31 leaves": fitted(LGBMClassifier(n_jobs=1, verbose=-1), adult, "adult"),
        "CatBoost": fitted(symmetric, adult, "adult"),
        "forest-8": (workloads.adult("forest-8").model, adult),
        "HMEQ forest": fitted(RandomForestClassifier(random_state=0), hmeq, "hmeq"),
        "forest": (adult.model, adult),
    }
    for name, (model, work) in models.items():
        print(f"{name}: {measure(model, work, enlarged(work.train))}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    warm_up()
    with threadpool_limits(1):
        main()
