"""Trains the cases in this Python, and archives them with their answers. Keeps to Python 3.8.

Run by scripts/pickle_matrix.py as: write.py ARCHIVE [PART OF A CASE'S NAME]
"""

import contextlib
import io
import json
import os
import pickle
import sys
import tarfile
import warnings
import zlib
from importlib import import_module
from importlib.util import find_spec

import joblib
import pandas as pd
from cases import CASES, trained
from inputs import INPUTS, METHODS, answer, trials

LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost", "imblearn", "numpy", "pandas", "joblib")


def dumped(name, thing):
    """By pickle or joblib, and in any protocol, as the name happens to decide."""
    stream, way = io.BytesIO(), zlib.crc32(name.encode()) % 8
    if way < 2:
        joblib.dump(thing, stream)
    else:
        pickle.dump(thing, stream, way - 2 if way > 3 else 4)
    return stream.getvalue()


def answers(model, inputs):
    """None where the model refuses the rows."""
    found = {}
    for method in filter(lambda method: hasattr(model, method), METHODS):
        for trial, batch in trials(inputs).items():
            try:
                found[f"{method} {trial}"] = answer(model, method, batch)
            except Exception:
                if trial == "usual":
                    break
                found[f"{method} {trial}"] = None
    return found


def write(archive, part=""):
    files, truth, chatter = {}, {}, io.StringIO()
    if os.path.exists(archive):  # what has been stored is never written anew
        with tarfile.open(archive) as packed:
            files = {member.name: packed.extractfile(member).read() for member in packed}
        truth = json.loads(files["truth.json"])["cases"]
    for name in [name for name in CASES if part in name and name not in truth]:
        try:
            with contextlib.redirect_stdout(chatter), contextlib.redirect_stderr(chatter):
                model = trained(name)
            content = dumped(name, model)
        except Exception as error:
            print(f"  left out {name}: {error!r:.90}")
            continue
        inputs = CASES[name][0]
        given = answers(joblib.load(io.BytesIO(content)), inputs)
        if given:
            files[name], truth[name] = content, {"inputs": inputs, "answers": given}
    table = INPUTS["categories"].head(9)
    tables = {"table": table, "columns": table.columns, "means": pd.Series({"age": 1.5})}
    files.setdefault("tables", pickle.dumps(tables))
    versions = {name: import_module(name).__version__ for name in filter(find_spec, LIBRARIES)}
    files["truth.json"] = json.dumps({"versions": versions, "cases": truth}).encode()
    with tarfile.open(archive, "w:xz") as packed:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
    print(f"{len(truth)} cases in {archive}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write(*sys.argv[1:])
