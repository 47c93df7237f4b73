"""From a folder to a first waterfall: `python -m tests.benchmarks.opening`.

Each model is saved twice: as people leave it, and as a tidy pipeline, which is the peer.
"""

import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from tests.real_data import dataset, pipeline
from xai_desktop.engine.steps import last
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import CaseState

RUNS = 2


def coded(inputs):
    texts = inputs.select_dtypes(exclude="number")
    return inputs.assign(**{name: pd.factorize(texts[name], sort=True)[0] for name in texts})


def filled(inputs):
    return inputs.fillna(inputs.median(numeric_only=True)).fillna(inputs.mode().iloc[0])


def dummies(inputs):
    made = pd.get_dummies(filled(inputs), drop_first=True, dtype=float)
    return made.rename(columns=lambda name: name.replace("<", "_"))


# The data, the estimator, its author's preparation, and what became of the scaler.
FOLDERS = {
    "Forest, label codes and fills": (
        "hmeq",
        RandomForestClassifier(),
        lambda t: coded(filled(t)),
        None,
    ),
    "XGBoost, dummies": ("german", XGBClassifier(), dummies, None),
    "Logistic, no names, scaler beside": (
        "hmeq",
        LogisticRegression(),
        lambda t: dummies(t).to_numpy(),
        "saved",
    ),
    "Logistic, no names, scaler lost": (
        "german",
        LogisticRegression(),
        lambda t: coded(filled(t)).to_numpy(),
        "lost",
    ),
    "SVM, label codes, scaler beside": ("german", SVC(), lambda t: coded(filled(t)), "saved"),
}


def write(home, data, estimator, prepare, scaler):
    inputs, outcome = dataset(data)
    outcome = (outcome == outcome.max()).astype(int)
    rows = train_test_split(np.arange(len(inputs)), test_size=0.2, random_state=42)[0]
    tidy = pipeline(inputs, clone(estimator)).fit(inputs.iloc[rows], outcome[rows])
    made, left = prepare(inputs), {}
    made = made.iloc[rows] if isinstance(made, pd.DataFrame) else made[rows]
    if scaler:
        fitted = StandardScaler().fit(made)
        made, left = fitted.transform(made), {"scaler.pkl": fitted} if scaler == "saved" else {}
    left["model.pkl"] = clone(estimator).fit(made, outcome[rows])
    for name, files in {"tidy": {"model.pkl": tidy}, "left": left}.items():
        (home / name).mkdir()
        inputs.assign(target=outcome).to_csv(home / name / "data.csv", index=False)
        for file, thing in files.items():
            (home / name / file).write_bytes(pickle.dumps(thing))
    return home / "left", home / "tidy"


def in_a_new_process(folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    flags = ["explain", "--model", folder, "--row", "0", "--method", "shap"]
    subprocess.run([sys.executable, "main.py", *flags], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def in_this_process(folder):
    started = time.process_time()
    pairing = advance(Pieces().with_files([str(folder)]))[1]
    pairing.domain.wait_for_kernels = True
    last(pairing.case(CaseState(row=0)).shap())
    return time.process_time() - started


def main():
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for title, recipe in FOLDERS.items():
        with tempfile.TemporaryDirectory() as home:
            os.environ["XAI_DESKTOP_HOME"] = home
            folders, figures = write(Path(home), *recipe), []
            for measure in (in_a_new_process, in_this_process):
                ours, tidy = np.min([[*map(measure, folders)] for _ in range(RUNS)], axis=0)
                figures.append(f"{measure.__name__}: {ours:.2f} s, {ours / tidy:.2f} × tidy")
        print(f"{title:<36}{'   '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
