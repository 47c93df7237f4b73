"""Accounts with an opening date, and a real pipeline that takes it as one."""

import pickle

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from xai_desktop.workspace.state import Source


def accounts(count=300):
    random = np.random.default_rng(0)
    opened = pd.Timestamp("2018-01-01") + pd.to_timedelta(random.integers(0, 2000, count), "D")
    table = pd.DataFrame(
        {
            "debt": random.integers(0, 101, count),
            "opened": opened,
            "age": random.integers(18, 80, count),
        }
    )
    bad = (table["opened"] > "2021-03-01") & (table["debt"] > 20)
    table.loc[[7, 70], "opened"] = pd.NaT
    return table.assign(result=np.where(bad, "bad", "good"))


def days(table):
    """Fails on anything but a column of dates."""
    return (table["opened"] - pd.Timestamp("2018-01-01")).dt.days.fillna(-1).to_frame()


def pipeline(table):
    steps = make_column_transformer(
        (FunctionTransformer(days), ["opened"]), remainder="passthrough"
    )
    model = make_pipeline(steps, GradientBoostingClassifier(n_estimators=15, random_state=0))
    return model.fit(table.drop(columns="result"), table["result"])


def write_files(folder, suffix="csv"):
    table, data = accounts(), folder / f"accounts.{suffix}"
    (table.to_csv if suffix == "csv" else table.to_excel)(data, index=False)
    (folder / "model.pkl").write_bytes(pickle.dumps(pipeline(table)))
    return Source(model=str(folder / "model.pkl"), data=str(data))


def declined_row(table):
    return int(np.flatnonzero((table["opened"] > "2022-06-01") & (table["debt"] > 60))[0])
