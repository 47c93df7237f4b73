"""Weights and pictures that follow from a seed, so that only their shapes need be stored."""

import numpy as np


def weights(shapes):
    random, found = np.random.RandomState(0), {}  # this generator's stream never changes
    for name, shape in shapes.items():
        values = random.random_sample(shape) * 2 - 1
        if name.endswith("num_batches_tracked"):
            found[name] = np.array(7)
            continue
        if name.endswith("running_var"):  # small at times, so that epsilon counts
            values = (values / 4 + 1) * 0.1
        elif name.endswith("weight") and len(shape) == 1:
            values = (values / 4 + 1) * (0.3 if name[:-6] + "running_var" in shapes else 1)
            values *= 0.4 if name.startswith("layer") and ".bn3." in name else 1  # or it blows up
        elif name.endswith("weight"):
            values *= np.sqrt(4.5 / np.prod(shape[1:]))
        else:
            values *= 0.2
        found[name] = values.astype(np.float32)
    return found


def picture(height, width):
    """Blocks of colour, whose edges show a crop that is one pixel off."""
    coarse = np.random.RandomState(height).randint(0, 256, (height // 7 + 1, width // 7 + 1, 3))
    return coarse.repeat(7, 0).repeat(7, 1)[:height, :width].astype(np.uint8)
