"""A PyTorch network's passes, on the fastest of its checked copies. Keeps to Python 3.8."""

from __future__ import annotations

import copy
from typing import IO, Any, Protocol

from xai_desktop.files.models.runtime import Feed, Forward, Runtime
from xai_desktop.messages import tr

# A copy of a smaller network saves less time than it takes to make.
FEWEST_PARAMETERS = 1_000_000
_MOST_EXPORTED = 500_000_000  # an ONNX file holds 2 GB
# The trial and the first predictions are not made to wait for a copy, nor to share the cores.
_INPUTS_BEFORE_COPYING = 8
_AWAITED = "its ONNX Runtime copy takes over once it is made and checked"


class Export(Protocol):
    """The network as an ONNX file, which another process writes."""

    def is_settled(self) -> bool:
        """Whether it is written, or has failed."""

    def start(self) -> None: ...

    def wait(self) -> None: ...

    def offer_to(self, runtime: Runtime) -> None: ...


class TorchRuntime(Runtime):
    """For a network that takes its inputs by name, and answers with `logits`."""

    def __init__(self, network: Any, probes: list[Feed]) -> None:
        super().__init__("PyTorch", torch_forward(network), probes)
        self._network = network
        self._export: Export | None = None
        self._asked = 0
        self._parameters = sum(each.numel() for each in network.parameters())
        self._untuned = self._parameters >= FEWEST_PARAMETERS
        device = self._untuned and gpu_device()
        if device and self.adopt(
            tr("the GPU ({device})", device=device),
            lambda: torch_forward(on_device(network, device), device),
        ):
            self._untuned = False

    def copy_through(self, export: Export) -> None:
        if self._untuned and self._parameters <= _MOST_EXPORTED:
            self._export = export
            self.remark = self.remark or tr(_AWAITED)
            self._take_export()
            self._untuned = not self.is_copied

    def __call__(self, feed: Feed) -> list[Any]:
        if self._asked >= _INPUTS_BEFORE_COPYING:
            self._take_export()
            self._tune()
        self._asked += len(next(iter(feed.values())))
        return super().__call__(feed)

    def settle(self) -> None:
        """Waits until the copy is made and checked, as one must before timing a pass."""
        self._tune()
        if self._export:
            self._export.wait()
            self._take_export()

    def _tune(self) -> None:
        import torch

        if not self._untuned:
            return
        self._untuned = False
        if self._export:
            self._export.start()
        convolutions = sum(isinstance(each, torch.nn.Conv2d) for each in self._network.modules())
        if convolutions > 1 and not self.is_copied:  # a vision transformer has one
            layout = torch.channels_last
            self.adopt(
                tr("the channels-last layout"), lambda: torch_forward(self._network, layout=layout)
            )

    def _take_export(self) -> None:
        if self._export and self._export.is_settled():
            export, self._export = self._export, None
            self.remark = self.remark.replace(tr(_AWAITED), "")
            export.offer_to(self)

    def write_onnx(self, file: IO[bytes]) -> None:
        import torch

        example = max(self.probes, key=lambda feed: len(next(iter(feed.values()))))
        names = list(example)

        class ByPosition(torch.nn.Module):
            def __init__(self, network: Any) -> None:
                super().__init__()
                self.network = network

            def forward(self, *tensors: Any) -> Any:
                return self.network(**{name: tensors[at] for at, name in enumerate(names)}).logits

        rows, tokens = {0: "rows"}, {0: "rows", 1: "tokens"}
        torch.onnx.export(
            ByPosition(self._network).eval(),
            tuple(map(torch.from_numpy, example.values())),
            file,
            input_names=names,
            output_names=["logits"],
            dynamic_axes={name: tokens if example[name].ndim == 2 else rows for name in names},
            dynamo=False,  # the other exporter needs one more package, and takes longer
        )


def torch_forward(network: Any, device: str = "cpu", layout: Any = None) -> Forward:
    import torch

    def forward(feed: Feed) -> list[Any]:
        tensors = {name: torch.from_numpy(values).to(device) for name, values in feed.items()}
        if layout is not None:
            tensors = {
                name: each.contiguous(memory_format=layout) for name, each in tensors.items()
            }
        with torch.no_grad():
            return [network(**tensors).logits.cpu().numpy()]

    return forward


def gpu_device() -> str:
    import torch

    return (
        "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else ""
    )


def on_device(network: Any, device: str) -> Any:
    """The network itself stays on the processor, for the check and for gradients."""
    import torch

    torch.backends.cudnn.allow_tf32 = False  # by default, convolutions keep three digits
    return copy.deepcopy(network).to(device)
