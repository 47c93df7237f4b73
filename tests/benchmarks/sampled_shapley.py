"""Sampled Shapley values beside shapiq's OddSHAP: error at equal budget, and honest error bars."""

import warnings

import numpy as np
import pandas as pd
from shapiq.approximator import OddSHAP
from sklearn.datasets import load_breast_cancer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from xai_desktop import Explainer

PLAYERS, ROWS, SEEDS = 16, 8, 3


def by_column(result, key):
    return np.array([getattr(part, key) for part in sorted(result.parts, key=lambda p: p.index)])


def compare(name, model, rows):
    background = rows[:10]
    explainer = Explainer(
        lambda batch: model.predict_proba(batch.to_numpy()), pd.DataFrame(background)
    )
    errors, covered = {512: [], 2048: []}, {512: [], 2048: []}
    for row in rows[10 : 10 + ROWS]:

        def game(masks, row=row):
            mixes = np.where(masks[:, None], row, background).reshape(-1, PLAYERS)
            return model.predict_proba(mixes)[:, 1].reshape(len(masks), -1).mean(axis=1)

        truth = by_column(explainer.shap(pd.Series(row), 1, algorithm="exact"), "weight")
        for budget in errors:
            for seed in range(SEEDS):
                ours = explainer.shap(pd.Series(row), 1, budget=budget, seed=seed)
                peer = OddSHAP(n=PLAYERS, random_state=seed).approximate(budget, game)
                misses = [by_column(ours, "weight"), [peer[(at,)] for at in range(PLAYERS)]] - truth
                errors[budget].append(np.linalg.norm(misses, axis=1) / np.linalg.norm(truth))
                covered[budget] += list(np.abs(misses[0]) <= by_column(ours, "margin"))
    for budget, found in errors.items():
        ours, theirs = np.median(found, axis=0)
        print(
            f"{name:8} {budget:5} coalitions: error {ours:.4f}, OddSHAP {theirs:.4f} "
            f"({ours / theirs:.2f}); 95 % intervals cover {np.mean(covered[budget]):.1%}",
            flush=True,
        )


def main():
    rows, outcome = load_breast_cancer(return_X_y=True)
    order = np.random.default_rng(1).permutation(len(rows))
    rows, outcome = rows[order, :PLAYERS], outcome[order]
    network = make_pipeline(StandardScaler(), MLPClassifier(max_iter=1000, random_state=0))
    for name, model in (("XGBoost", XGBClassifier(n_jobs=1)), ("MLP", network)):
        compare(name, model.fit(rows[100:], outcome[100:]), rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
