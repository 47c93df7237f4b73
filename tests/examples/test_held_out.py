"""A stand-in is judged on rows that it was not trained on, so noise earns it no praise."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.overview.quality import Answers, quality, quality_findings
from xai_desktop.workspace.state import Source


def noise(kind, folder):
    random = np.random.default_rng(1)
    if kind == "pictures":
        for at in range(60):
            (folder / "ab"[at % 2]).mkdir(exist_ok=True)
            pixels = random.integers(256, size=(8, 8, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(folder / "ab"[at % 2] / f"{at}.png")
        (folder / "a" / "0.png").write_bytes(b"no picture")
        return Source(data=str(folder))
    table = pd.DataFrame(random.normal(size=(200, 12))).add_prefix("x")
    if kind == "texts":
        words = random.integers(900, size=(200, 8))
        table = pd.DataFrame({"text": [" ".join(f"w{n}" for n in row) for row in words]})
    table["y"] = random.choice(["a", "b"], 200)
    table.loc[::9, "y"] = None
    table.to_csv(folder / "noise.csv", index=False)
    return Source(data=str(folder / "noise.csv"), outcome="y")


@pytest.mark.parametrize("kind", ["table", "texts", "pictures"])
def test_noise_is_not_praised(tmp_path, kind):
    pairing = advance(Pieces(noise(kind, tmp_path)))[1]
    *_, scored = pairing.score_steps()
    known = np.isfinite(scored.truth)
    assert roc_auc_score(scored.truth[known], scored.scores[known, 1]) > 0.75  # the trap
    count = len(pairing.table)
    found = quality(Answers(scored, np.arange(count), count), 1)
    assert dict(pairing.notes)["Held-out AUC"].startswith(f"{found.auc.value:.3f} ")
    assert f"scored on {len(found.rows)} others" in dict(pairing.notes)["Rows"]
    verdict = quality_findings(found)[0]
    assert verdict.code == "no-skill"
    assert f"on {len(found.rows)} held-out rows" in verdict.text
