"""Policies and models for the public credit files, and an exhaustive search to hold options to."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import tomli_w
from sklearn.ensemble import RandomForestClassifier

from tests.real_data import boosted_pipeline, dataset, pipeline

POLICIES = {
    "german": {
        "adverse_class": 2,
        "cutoff": 0.3,
        "features": {
            "amount": {"change": "down", "min": 500, "step": 100},
            "months_loan_duration": {"change": "down", "min": 6, "step": 3, "max_change": 18},
            "installment_rate": {"change": "down", "min": 1, "step": 1},
            "other_debtors": {"change": "any", "choices": ["none", "co-applicant", "guarantor"]},
            "telephone": {"change": "any", "choices": ["none", "yes"]},
        },
    },
    "hmeq": {
        "adverse_class": 1,
        "cutoff": 0.3,
        "features": {
            "LOAN": {"change": "down", "min": 2000, "step": 1000, "max_change": 10_000},
            "MORTDUE": {"change": "down", "min": 0, "step": 4000, "max_change": 20_000},
            "DEBTINC": {"change": "down", "min": 20, "step": 2, "max_change": 20},
            "YOJ": {"change": "up", "max": 45, "step": 1, "max_change": 4},
            "CLNO": {"change": "any", "min": 0, "max": 80, "step": 1, "max_change": 5},
        },
    },
}


@dataclass
class Lender:
    name: str
    inputs: pd.DataFrame
    estimator: object

    @property
    def policy(self):
        return tomli_w.dumps(POLICIES[self.name])

    def risks(self, rows):
        return self.estimator.predict_proba(pd.DataFrame(rows))[:, 1]

    def passes(self, rows):
        return self.risks(rows) < POLICIES[self.name]["cutoff"]

    def declined(self, count=100):
        """The first ones; but at most a third with a gap in a column that may change."""
        rows = np.flatnonzero(~self.passes(self.inputs))
        gaps = (
            self.inputs[list(POLICIES[self.name]["features"])].isna().any(axis=1).to_numpy()[rows]
        )
        return rows[~gaps | (gaps.cumsum() <= count // 3)][:count]

    def allowed(self, own):
        """For each column that may change, its own value and all that the policy allows."""
        values = {}
        for name, keys in POLICIES[self.name]["features"].items():
            now = own[name]
            if "choices" in keys or pd.isna(now):
                values[name] = keys.get("choices", [now])
                continue
            grid = np.arange(keys.get("min", 0), keys.get("max", now) + 1e-9, keys["step"])
            way = {"up": grid > now, "down": grid < now, "any": grid != now}[keys["change"]]
            values[name] = [now, *grid[way & (abs(grid - now) <= keys.get("max_change", np.inf))]]
        return values

    def can_pass(self, own):
        allowed = self.allowed(own)
        grid = pd.MultiIndex.from_product(allowed.values(), names=allowed).to_frame(index=False)
        rest = {name: value for name, value in own.items() if name not in allowed}
        return bool(self.passes(grid.assign(**rest)[list(own)]).any())


@cache
def lender(name):
    """Boosted trees for german, and a forest for hmeq."""
    inputs, outcome = dataset(name)
    if name == "german":
        return Lender(name, inputs, boosted_pipeline(name))
    forest = RandomForestClassifier(n_estimators=30, min_samples_leaf=10, random_state=0)
    return Lender(name, inputs, pipeline(inputs, forest).fit(inputs, outcome))
