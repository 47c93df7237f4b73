"""What a model really sees of a picture."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.model import Model
from xai_desktop.errors import XaiError
from xai_desktop.files.images import resized
from xai_desktop.files.models.formats import hub_name
from xai_desktop.files.models.hub_download import downloaded
from xai_desktop.files.models.onnx.sidecars import stated_preparation
from xai_desktop.files.models.preparation import ImagePreparation, remember_preparation
from xai_desktop.messages import tr

if TYPE_CHECKING:  # onnxruntime is slow to import
    from xai_desktop.files.models.onnx.images import ImageModel


class Preprocessing:
    """`location` is what the model was opened from, if it was."""

    def __init__(self, model: Model, location: str | None) -> None:
        self._model, self._location = model, location

    @property
    def can_change(self) -> bool:
        return hasattr(self._model, "with_preparation")

    @cached_property
    def how(self) -> ImagePreparation | None:
        """An ONNX model's preparation, or the one that a Hugging Face model's folder states."""
        if self.can_change:
            return cast("ImageModel", self._model).preparation
        if self._location and (size := self._model.image_size):
            with suppress(XaiError):
                name = hub_name(self._location)
                folder = downloaded(name) if name else Path(self._location)
                if folder.is_dir() and (stated := stated_preparation(folder / "model", {})[0]):
                    stated.update(height=size[0], width=size[1])
                    return ImagePreparation(**stated)
        return None

    def of(self, picture: Pixels) -> tuple[Pixels, str]:
        """The picture as the model sees it, and a sentence on how it came to be so."""
        seen = picture
        if self.how:
            seen = self.how.preview(picture)
        elif self._model.image_size:
            seen = resized(picture, self._model.image_size)
        size = f"{seen.shape[1]} × {seen.shape[0]}"
        if self.how and self.how.crop:
            return seen, tr("Cropped to the centre and resized to {size} pixels.", size=size)
        if self.how or self._model.image_size:
            return seen, tr("Resized to {size} pixels.", size=size)
        return seen, tr(
            "Handed to the model, which may prepare it further, at {size} pixels.", size=size
        )

    def change(self, preparation: ImagePreparation) -> None:
        """Applies from the next time that the model is opened. Raises if it cannot take it."""
        model = cast("ImageModel", self._model)
        model.with_preparation(preparation)
        try:
            remember_preparation(model.graph.path, preparation)
        except OSError as error:
            raise XaiError(
                "The preparation could not be kept ({strerror}). Check that the model's file is "
                "still there, and that the disk is not full.",
                strerror=error.strerror,
            ) from error
