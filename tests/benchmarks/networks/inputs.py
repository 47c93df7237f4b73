"""Three real networks, with ten photos or sentences for each."""

import re

import skimage.data
from sklearn.datasets import load_sample_image

from tests.real_data import shared
from xai_desktop import load_model, read_image
from xai_desktop.engine.domains.image import ImageDomain
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.regions import segment

NETWORKS = {
    "distilbert": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "resnet": "microsoft/resnet-50",
    "vit": "google/vit-base-patch16-224",
}
REGIONS = 30


def kind_of(network):
    return "text" if network == "distilbert" else "image"


def opened(network):
    """Once its quick copy answers, as it does from the second opening on."""
    model = load_model(f"hf:{NETWORKS[network]}")
    model.runtime.settle()
    return model


def inputs(network):
    """Each with the keywords that split it into parts."""
    if kind_of(network) == "text":
        return [(sentence, {}) for sentence in sentences()]
    domain = ImageDomain(Model(predict=len, image_size=(224, 224)), None)
    pictures = map(domain.working_picture, photos())
    return [(picture, {"segments": regions(picture)}) for picture in pictures]


def photos():
    named = ("chelsea", "coffee", "astronaut", "rocket", "camera", "clock")
    return [
        *(getattr(skimage.data, name)() for name in named),
        skimage.data.stereo_motorcycle()[0],
        *map(load_sample_image, ("china.jpg", "flower.jpg")),
        read_image(shared("data/exif/Landscape_1.jpg")),
    ]


def regions(picture):
    splits = (segment(picture, "slic", detail) for detail in (30, 36, 42, 48))
    return min(splits, key=lambda labels: abs(labels.max() + 1 - REGIONS))


def sentences():
    """The first five film reviews of each class with 15 to 20 words, without their punctuation."""
    found = []
    for name in ("rt-polarity.pos", "rt-polarity.neg"):
        lines = shared(f"data/polarity/{name}").read_text("cp1252").splitlines()
        words = (re.findall(r"[\w']+", line) for line in lines)
        found += [" ".join(each) for each in words if 15 <= len(each) <= 20][:5]
    return found
