"""Version 6 opens for good, and a damaged heat map is refused."""

import json

import pytest

from tests.saved_work import VERSION_1
from xai_desktop import XaiError
from xai_desktop.files.saved import read_work
from xai_desktop.files.saved.container import as_json, read_members, write_members

VERSION_6 = VERSION_1.parent / "version-6"


def test_version_6_opens_for_good():
    cam, path = (
        read_work(VERSION_6 / f"{name}.xai").case.results[name]
        for name in ("gradcam", "integrated_gradients")
    )
    assert cam.heat.spread((5, 7)).sum() == pytest.approx(cam.prediction)
    assert (path.baseline, path.heat, path.units) == ("[PAD]", None, "log-odds")
    assert {part.name for part in path.parts} == {"a", "good", "film"}


@pytest.mark.parametrize(
    "change",
    [{"cells": []}, {"cells": [[1.0], []]}, {"cells": [["nan"]]}, {"box": [0.5, 0.0, 0.5, 1.0]}, 0],
)
def test_a_damaged_heat_map_is_refused(tmp_path, change):
    members, _ = read_members(VERSION_6 / "gradcam.xai")
    results = json.loads(members["results.json"])
    results["gradcam"]["heat"] = results["gradcam"]["heat"] | change if change else None
    write_members(path := tmp_path / "work.xai", members | {"results.json": as_json(results)}, 6)
    with pytest.raises(XaiError, match="damaged or was altered"):
        read_work(path)
