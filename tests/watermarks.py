"""Folders of grass and gravel, in one of which a watermark can be planted."""

from itertools import chain

import numpy as np
from PIL import Image, ImageDraw
from scipy.special import expit
from skimage import data

from xai_desktop.engine.data.pictures import resized
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.sizes import USUAL
from xai_desktop.engine.steps import last
from xai_desktop.workspace.images.pairing import images_from_files
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.overview.picture_findings import picture_findings
from xai_desktop.workspace.overview.pictures import PictureSurvey
from xai_desktop.workspace.state import Source

CLASSES = ("grass", "gravel")
SIZES = ((160, 160), (120, 160), (150, 130))


def watermarked(picture, corner=(1, 1)):
    """A white badge with lettering, a fifth of each side, in the corner (down, across)."""
    image = Image.fromarray(picture)
    top, left = (np.where(corner, 0.77, 0.03) * picture.shape[:2]).tolist()
    draw = ImageDraw.Draw(image)
    draw.rectangle((left, top, left + image.width / 5, top + image.height / 5), "white")
    draw.text((left + 2, top + 2), "©ph", "black")
    return np.asarray(image)


def grounds(count, seed, corner=None, sizes=SIZES):
    """Pictures and their classes' positions. With a `corner`, all grass has the watermark."""
    random, photographs, pictures = np.random.default_rng(seed), (data.grass(), data.gravel()), []
    for at in range(count):
        height, width = sizes[random.integers(len(sizes))]
        top, left = random.integers(512 - 160, size=2)
        cut = photographs[at % 2][top : top + height, left : left + width, None]
        picture = (cut * random.uniform(0.6, 1.0, 3)).astype(np.uint8)
        pictures.append(watermarked(picture, corner) if corner and at % 2 == 0 else picture)
    return pictures, np.arange(count) % 2


def saved(folder, pictures, classes, names=CLASSES):
    for at, (picture, label) in enumerate(zip(pictures, classes, strict=True)):
        (folder / names[label]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / names[label] / f"{at:04}.bmp")
    return str(folder)


def surveyed(pairing, size=USUAL.pictures):
    """The gallery with its heat maps, and the classes' mean maps."""
    survey = PictureSurvey(pairing)
    scan = last(survey.scan(pairing.model, size, None))
    return last(survey.heated(scan)), last(survey.focus(scan.answers, size, 0))


def findings_of(pairing, size=USUAL.pictures):
    return list(picture_findings(*surveyed(pairing, size)))


def at_rim(found):
    return [each.title for each in found if each.code == "looks-at-rim"]


def brightness(**fields):
    """Says grass where the bottom right corner is white."""

    def predict(pictures):
        height, width = pictures.shape[1:3]
        corner = pictures[:, -height // 5 :, -width // 5 :].min(axis=3)
        # The faint tilt by colour only keeps any two pictures from tying.
        tilt = pictures.mean(axis=(1, 2, 3)) / 1e6
        return expit(2 - 12 * (corner == 255).mean(axis=(1, 2)) + tilt)

    known = {"classes": CLASSES, "output": "probability", "kind": "image"}
    return Model(predict=predict, **known | fields)


def opened(folder, model=None):
    """With its stand-in, unless a model is given."""
    if model is None:
        return advance(Pieces(Source(data=folder)))[1]
    return images_from_files(Source(model="model.py", data=folder), model)


def tiny_network(seed, corner):
    """Three convolutions and a mean, trained on such pictures. It has Grad-CAM."""
    import torch
    from torch import nn

    from xai_desktop.files.models.torch_gradients import image_gradients

    def prepared(pictures):
        small = np.stack([resized(each, (56, 56)) for each in pictures])
        return torch.as_tensor(small.transpose(0, 3, 1, 2) / 64 - 1.5, dtype=torch.float32)

    def predict(pictures):
        with torch.no_grad():
            return network(prepared(pictures)).double().softmax(1).numpy()

    torch.manual_seed(seed)
    steps = [(nn.Conv2d(wide, 12, 3, 2, 1), nn.ReLU()) for wide in (3, 12, 12)]
    network = nn.Sequential(*chain(*steps), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(12, 2))
    pictures, classes = grounds(96, 1000 + seed, corner)
    inputs, optimiser = prepared(pictures), torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(120):
        batch = torch.randint(len(inputs), (24,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(inputs[batch]), torch.tensor(classes)[batch]).backward()
        optimiser.step()
    fields = {"classes": CLASSES, "output": "probability", "kind": "image", "network": True}
    return Model(predict=predict, **fields, **image_gradients(network.eval(), prepared))
