"""What the image processors of transformers and timm do, as fields of an `ImagePreparation`."""

import re
from typing import Any, NamedTuple

from xai_desktop.files.models.preparation import NORMALISATIONS
from xai_desktop.messages import Message, Phrase, tr

Size = int | tuple[int, int]  # the shorter side, or height and width

_FILTERS = {0: "nearest", 1: "lanczos", 2: "bilinear", 3: "bicubic"}
_HALVES = {"image_mean": 0.5, "image_std": 0.5, "do_normalize": True, "resample": 3, "size": 224}
_IMAGENET = _HALVES | {f"image_{key}": NORMALISATIONS["ImageNet"][key] for key in ("mean", "std")}
_CROPPED = {"do_center_crop": True, "crop_size": 224}
_CLIP = {
    "image_mean": (0.48145466, 0.4578275, 0.40821073),
    "image_std": (0.26862954, 0.26130258, 0.27577711),
}
# What each processor takes where its file says nothing, as older files often do.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "beit": _HALVES | {"crop_size": 224},
    "bit": _HALVES | _CLIP | _CROPPED,
    "clip": _HALVES | _CLIP | _CROPPED,
    "convnext": _HALVES | {"size": 384, "crop_pct": 0.875},
    "deit": _HALVES | _CROPPED | {"size": 256},
    "efficientnet": _HALVES | {"size": 346, "crop_size": 289, "include_top": True},
    "levit": _IMAGENET | _CROPPED,
    "mobilenetv1": _HALVES | _CROPPED | {"size": 256, "resample": 2},
    "mobilenetv2": _HALVES | _CROPPED | {"size": 256, "resample": 2},
    "mobilevit": _HALVES | _CROPPED | {"crop_size": 256, "do_flip_channel_order": True},
    "poolformer": _IMAGENET | _CROPPED | {"crop_pct": 0.9},
    "pvt": _IMAGENET,
    "segformer": _IMAGENET | {"size": 512, "resample": 2},
    "siglip": _HALVES | {"size": [224, 224]},
    "vit": _HALVES | {"resample": 2},
}
_IGNORED = {"mobilevit": {"do_normalize": False}, "segformer": {"do_center_crop": False}}
# To these a bare number as the size is a square. To the others it is the shorter side.
_SQUARE = ("beit", "deit", "efficientnet", "pvt", "segformer", "vit")
_PROCESSOR_OF_MODEL = {
    **dict.fromkeys(("convnextv2", "cvt", "regnet", "resnet"), "convnext"),
    **dict.fromkeys(("dinat", "ijepa", "swiftformer", "swin", "swinv2", "vitmsn"), "vit"),
    **dict.fromkeys(("dinov2", "focalnet", "hiera"), "bit"),
    "data2vecvision": "beit",
    "metaclip2": "clip",
    "mobilevitv2": "mobilevit",
    "pvtv2": "pvt",
}


class Stated(NamedTuple):
    fields: dict[str, Any]
    source: str
    notices: tuple[Message, ...] = ()


def from_transformers(settings: dict[str, Any], model_type: str = "") -> Stated:
    """`settings` are those of a preprocessor_config.json, which need not name its processor."""
    named = settings.get("image_processor_type") or settings.get("feature_extractor_type")
    family = re.sub(r"imageprocessor.*|featureextractor|[_-]", "", (named or model_type).lower())
    family = _PROCESSOR_OF_MODEL.get(family, family)
    given = {key: value for key, value in settings.items() if value is not None}
    settings = _DEFAULTS.get(family, {}) | given | _IGNORED.get(family, {})
    geometry, followed = _geometry(family, settings)
    smoothing = _FILTERS.get(settings.get("resample", 2))
    fields = {
        **geometry,
        **_levels(family, settings),
        "smoothing": smoothing or "bilinear",
        "colours": "BGR" if settings.get("do_flip_channel_order") else "RGB",
    }
    notices = []
    if family and family not in _DEFAULTS:
        notices = [approximate(Phrase("“{name:.60}” is not known here", name=named or model_type))]
    elif not (followed and smoothing) or settings.get("do_pad"):
        notices = [approximate(Phrase("they resize or pad in a way that is not known here"))]
    return Stated(fields, tr("from {file}", file="preprocessor_config.json"), tuple(notices))


def from_timm(settings: dict[str, Any]) -> Stated:
    """The evaluation transform of a `pretrained_cfg`."""
    _, height, width = map(int, settings["input_size"])
    mode, share = settings.get("crop_mode") or "center", float(settings.get("crop_pct") or 0.875)
    is_plain = height != width and mode == "center"  # timm then ignores the interpolation
    fields = {
        "height": height,
        "width": width,
        "crop": min(share, 1),
        "squash": mode == "squash",
        "rounding": "nearest",
        "smoothing": "bilinear" if is_plain else settings.get("interpolation", "bicubic"),
        "scale": 1 / 255,
        "mean": _three(settings["mean"]),
        "std": _three(settings["std"]),
    }
    padded = mode not in ("center", "squash") or share > 1
    notices = (approximate(Phrase("they put a border round the picture")),) if padded else ()
    return Stated(fields, tr("from {file}", file="config.json"), notices)


def approximate(cause: Message) -> Message:
    return Message(
        "preparation-approximate",
        "The model's image settings cannot be followed exactly: {cause}. Its predictions may "
        "differ from those of its own library. Check the image preparation, or open a .py file "
        "that prepares its input.",
        cause=cause,
    )


def _geometry(family: str, settings: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Each processor resizes and may then crop. Also tells whether the fields do just the same."""
    cropping = settings.get("do_center_crop") and settings.get("crop_size")
    kept = _both(_size(settings["crop_size"], True)) if cropping else None
    share = float(settings.get("crop_pct", 0))
    known = family in _DEFAULTS
    resized = _size(settings.get("size", 224), family in _SQUARE if known else not (kept or share))
    if family == "levit" and isinstance(resized, int):
        resized = int(256 / 224 * resized)
    elif family == "poolformer":
        height, width = (int(side / share) for side in _both(resized))
        resized = height if height == width else (height, width)
    elif share and (family == "convnext" or not (known or kept)):
        side = _both(resized)[0]
        resized, kept = int(side / share) if side < 384 else (side, side), kept or (side, side)
    height, width = kept or _both(resized)
    fields: dict[str, Any] = {"height": height, "width": width, "crop": None}
    resizing = bool(settings.get("do_resize", True))
    if resized == (height, width):
        return fields, resizing
    crop = min(height / _both(resized)[0], 1)
    same = _both(resized) == (int(height / crop + 1e-6), int(width / crop + 1e-6))
    fields.update(crop=crop, squash=not isinstance(resized, int))
    return fields, resizing and same and kept is not None


def _levels(family: str, settings: dict[str, Any]) -> dict[str, Any]:
    rescaled = settings.get("do_rescale", True)
    normalised = settings.get("do_normalize", "image_mean" in settings)
    mean = _three(settings["image_mean"] if normalised else 0)
    std = _three(settings["image_std"] if normalised else 1)
    if family == "efficientnet":
        if rescaled and settings.get("rescale_offset"):
            mean = tuple(each + 1 for each in mean)
        if settings["include_top"]:  # it divides by the spread once more
            std = tuple(a * b for a, b in zip(std, _three(settings["image_std"]), strict=True))
    scale = settings.get("rescale_factor", 1 / 255) if rescaled else 1
    return {"scale": float(scale), "mean": mean, "std": std}


def _size(size: Any, square: bool) -> Size:
    if isinstance(size, dict):
        edge = size.get("shortest_edge")
        return int(edge) if edge else (int(size["height"]), int(size["width"]))
    if isinstance(size, list):
        height, width = map(int, size)
        return height, width
    return _both(int(size)) if square else int(size)


def _both(size: Size) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else size


def _three(values: Any) -> tuple[float, ...]:
    values = values if isinstance(values, list | tuple) else [values]
    return tuple(map(float, values * 3 if len(values) == 1 else values))
