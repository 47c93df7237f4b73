"""The worst errors of the matrix of old pickles. The arguments name archives."""

import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

from tests.files.models.records.matrix import ARCHIVES, files_of, truth_of
from tests.files.models.records.test_matrix import ROOT_OF_ROUNDING, check, is_outside


def kind_of(archive, name):
    if is_outside(archive, name):
        return "sent to consent"
    if name == ROOT_OF_ROUNDING:
        return "neighbours weighted by distance"
    return "with XGBoost" if b"xgboost.core" in files_of(archive)[name] else "float64"


def main(archives):
    warnings.simplefilter("ignore")
    errors = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for archive in archives:
            for name in truth_of(archive)["cases"]:
                errors[kind_of(archive, name)].append(check(archive, name, Path(folder, "m.pkl")))
    for kind, own in errors.items():
        compared = [each for each in own if each is not None]
        worst = f", {len(compared):,} compared, worst error {max(compared):.1e}" if compared else ""
        print(f"{kind}: {len(own):,} files{worst}")


if __name__ == "__main__":
    main(sys.argv[1:] or ARCHIVES)
