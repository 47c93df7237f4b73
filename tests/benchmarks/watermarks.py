"""How often the Overview names a planted watermark, and how often a control gets the finding.

python -m tests.benchmarks.watermarks [seeds]
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.watermarks import at_rim, findings_of, grounds, opened, saved, tiny_network
from xai_desktop.engine.overview.sizes import SMALL

CORNERS = {(1, 1): "bottom right", (0, 0): "top left", (1, 0): "bottom left", (0, 1): "top right"}


def found_for(seed, planted):
    """The findings at the rim, for each kind of model."""
    network, size = tiny_network(seed, planted), SMALL.pictures._replace(gallery=1)
    models = {"network, Grad-CAM": network, "network, occlusion": replace(network, gradcam=None)}
    with TemporaryDirectory() as place:
        folder = saved(Path(place), *grounds(80, seed, planted))
        for name, model in ({"stand-in": None} | models).items():
            yield name, at_rim(findings_of(opened(folder, model), size))


def main(seeds):
    for seed in range(seeds):
        corner = list(CORNERS)[seed % 4]
        for planted in (corner, None):
            for name, found in found_for(seed, planted):
                print(seed, CORNERS.get(planted, "control"), name, found, sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
