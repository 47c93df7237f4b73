"""Times fasttreeshap for `trees.py`, in its own environment: python THIS job.pickle answer.npz"""

import pickle
import sys
import time
from pathlib import Path

import fasttreeshap
import numpy as np

if __name__ == "__main__":
    job = pickle.loads(Path(sys.argv[1]).read_bytes())
    trees = [{key: np.array(own) for key, own in tree.items()} for tree in job["trees"]]
    model = {"trees": trees, "input_dtype": np.float32, "internal_dtype": np.float64}
    explainer = fasttreeshap.TreeExplainer(model, algorithm=job["algorithm"], n_jobs=1)
    rows = np.array(job["rows"])
    start = time.process_time()
    if job["pairs"]:
        values = explainer.shap_interaction_values(rows)
    else:
        values = explainer.shap_values(rows, check_additivity=False)
    np.savez(sys.argv[2], values=values, seconds=time.process_time() - start)
