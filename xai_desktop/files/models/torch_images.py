"""A PyTorch image classifier in the host, behind the preparation and labels that ONNX ones have."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.models.errors import HostStopped
from xai_desktop.files.models.host.parent import HostedModel, open_hosted
from xai_desktop.files.models.onnx import sidecars
from xai_desktop.files.models.onnx.graph import Feed, Graph, GraphInput
from xai_desktop.files.models.onnx.images import ImageModel, open_image_model
from xai_desktop.files.models.preparation import ImagePreparation, remembered_preparation
from xai_desktop.files.models.runtime import Runtime, agree
from xai_desktop.files.models.view_box import on_pictures
from xai_desktop.messages import tr
from xai_desktop.wording import whole

_USUAL_SIDES = (224, 256, 299, 384, 128, 96, 64, 48, 32, 28)


@dataclass(eq=False, kw_only=True)
class TorchImageModel(ImageModel, HostedModel):
    def with_preparation(self, preparation: ImagePreparation) -> "TorchImageModel":
        return _in_host(super().with_preparation(preparation))


def open_torch(path: Path, kind: str, python: str | os.PathLike[str] | None) -> TorchImageModel:
    hosted, saved = open_hosted(path, kind, python)
    try:
        graph = HostedGraph(path, hosted, saved)
        model = _in_host(open_image_model(graph))
    except BaseException:
        assert hosted.close
        hosted.close()
        raise
    if graph.size_is_assumed:
        model.notices += (
            Notice(
                "size-assumed",
                "The model does not say what size of image it was trained on, so {width} × "
                "{height} is assumed. Check that in the image preparation.",
                width=model.preparation.width,
                height=model.preparation.height,
            ),
        )
    return model


class HostedGraph(Graph):
    """As much of a graph as reading its outputs takes. It has no ONNX operators to look into."""

    def __init__(self, path: Path, hosted: HostedModel, saved: dict[str, Any]) -> None:
        self.path, self.hosted, self.parameters = path, hosted, saved["parameters"]
        self.metadata, self.operators, self.classes, self.producer = {}, [], None, "PyTorch"
        self.outputs = ["scores"]
        self.last_operators = [saved["last_operator"].title().replace("_", "")]
        dtype = np.dtype(np.uint8 if saved["whole_numbers"] else np.float32)
        rows, *example = saved["shape"] or [1]
        stated = list(_stated_shapes(path, tuple(example)))
        usual = [(channels, side, side) for side in _USUAL_SIDES for channels in (3, 1)]
        shape = self._first_that_runs(rows, stated if example else stated + usual, dtype)
        self.size_is_assumed = shape not in stated
        flexible = saved["takes_batches"] and self._takes_any_batch(rows, shape, dtype)
        self.inputs = [GraphInput("pixels", dtype, (None if flexible else rows, *shape))]

    def run(self, feed: Feed) -> list[Any]:
        batches = self.batches(feed["pixels"])
        return [np.concatenate([self._predict(each)[:count] for each, count in batches])]

    def runtime(self, probes: list[Feed]) -> Runtime:
        return Runtime("PyTorch", self.run, probes)

    def batches(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
        """Each of a size that the network takes, and how many of its rows are not filling."""
        size = self.inputs[0].shape[0] or len(rows)
        for start in range(0, len(rows), size):
            places = np.minimum(np.arange(start, start + size), len(rows) - 1)
            yield rows[places], min(size, len(rows) - start)

    def _predict(self, pixels: np.ndarray) -> np.ndarray:
        return np.asarray(self.hosted.predict(pixels))

    def _first_that_runs(
        self, rows: int, shapes: list[tuple[int, ...]], dtype: np.dtype[Any]
    ) -> tuple[int, ...]:
        causes = []
        for shape in shapes:
            try:
                self._predict(np.zeros((rows, *shape), dtype))
                return shape
            except HostStopped:
                raise
            except Exception as error:
                causes.append(str(error).strip().rpartition("\n")[2][:200])
        raise XaiError(
            "“{name}” takes no image of a usual size ({cause}). If it is an image classifier, save "
            "it with torch.export, which keeps the size, or put a preprocessor_config.json that "
            "gives the size beside it.",
            name=self.path.name,
            cause=causes[0],
        )

    def _takes_any_batch(self, rows: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
        """A trace may have its example's batch size built in, and need not fail on another."""
        pixels = np.random.default_rng(0).uniform(0, 2, (rows + 1, *shape)).astype(dtype)
        try:
            more, last = self._predict(pixels), self._predict(pixels[-1:])
            return agree([more[:-1], more[-1:]], [self._predict(pixels[:-1]), last])
        except HostStopped:
            raise
        except Exception:
            return False


def _stated_shapes(path: Path, example: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The size that the user or a file beside the model gives, and then that of its example."""
    remembered = remembered_preparation(path)
    stated = vars(remembered) if remembered else sidecars.stated_preparation(path, {})[0]
    if "height" in stated:
        size = stated["height"], stated["width"]
        if not example:
            yield from ((3, *size), (1, *size))
        else:
            yield (example[0], *size) if example[0] in (1, 3) else (*size, example[2])
    if example:
        yield example


def _in_host(model: ImageModel) -> TorchImageModel:
    graph = model.graph
    assert isinstance(graph, HostedGraph)
    hosted, probabilities = graph.hosted, model.output == "probability"
    assert hosted.gradcam
    assert hosted.path_slopes
    slopes = partial(hosted.path_slopes, probabilities)

    def path_slopes(ends: np.ndarray, output: int, points: Any) -> dict[str, Any]:
        batches = graph.batches(np.asarray(points))
        found = [(slopes(ends, output, each), count) for each, count in batches]
        return {
            name: np.concatenate([each[name][:count] for each, count in found])
            for name in found[0][0]
        }

    functions = {"gradcam": partial(hosted.gradcam, probabilities), "path_slopes": path_slopes}
    # A frozen script keeps its weights as constants, which are not counted.
    size = [(tr("Parameters"), whole(graph.parameters))] if graph.parameters else []
    fields = vars(model) | on_pictures(functions, model.preparation.tensor)
    fields |= {name: getattr(hosted, name) for name in ("close", "restart", "outdated", "files")}
    fields["facts"] = (*model.facts, *size, *hosted.facts)
    return TorchImageModel(**fields)
