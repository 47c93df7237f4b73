"""Simulated loan applicants. Spending follows income, and has no effect of its own."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier

from xai_desktop.examples.holdout import trained_example
from xai_desktop.messages import Phrase

ID, OUTCOME = "Applicant", "Outcome"
INPUTS = [
    *("Age", "Monthly income", "Total spending"),
    *("Months employed", "Debt-to-income ratio", "Late payments"),
]


def applicants(count: int = 10_000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    age = np.round(21 + 49 * random.beta(2, 3, count))
    income = np.round(random.lognormal(np.log(4200), 0.4, count), -1)
    spending = income * random.uniform(0.55, 0.75, count) + random.normal(0, 240, count)
    months = np.minimum(np.round(random.gamma(1.6, 36, count)), 12 * (age - 18))
    debt_ratio = np.round(0.02 + 0.9 * random.beta(2.2, 4, count), 2)
    late = random.poisson(random.gamma(1.5, 0.55, count))
    log_odds = (
        -1.52
        - 0.02 * (age - 40)
        - 1.2 * np.log(income / 4200)
        - 0.008 * (months - 55)
        + 3.7 * (debt_ratio - 0.34)
        + 0.5 * (late - 0.8)
    )
    defaults = random.random(count) < expit(log_odds)
    whole: list[Any] = [age, income, np.round(np.maximum(spending, 200), -1), months]
    columns = [*(values.astype(np.int64) for values in whole), debt_ratio, late]
    return pd.DataFrame(
        {
            ID: [f"A-{number:05d}" for number in range(1, count + 1)],
            **dict(zip(INPUTS, columns, strict=True)),
            OUTCOME: np.where(defaults, "default", "repaid"),
        }
    )


def new_model() -> GradientBoostingClassifier:
    # Each tree sees part of the rows and columns: as accurate, and several times quicker.
    return GradientBoostingClassifier(
        n_estimators=300,
        max_depth=3,
        learning_rate=0.05,
        subsample=0.3,
        max_features=3,
        min_samples_leaf=40,
        random_state=0,
    )


def build() -> dict[str, Any]:
    source = Phrase("10,000 simulated applicants; none is a real person")
    return trained_example(new_model(), applicants(), INPUTS, OUTCOME, source)
