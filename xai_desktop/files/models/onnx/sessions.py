"""ONNX Runtime's sessions: their threads, and the processor or GPU that they run on."""

import os
from pathlib import Path

import onnxruntime

from xai_desktop.files.models.runtime import Forward
from xai_desktop.messages import tr

CPU = "CPUExecutionProvider"
# Only these: the runtime lists others, and Azure's would send the input over the network.
# Their options keep them to float32.
_GPUS: dict[str, dict[str, str]] = {
    "CUDAExecutionProvider": {"use_tf32": "0"},
    "DmlExecutionProvider": {},
    "CoreMLExecutionProvider": {"ModelFormat": "MLProgram", "MLComputeUnits": "CPUAndGPU"},
}


def gpu_provider() -> str | None:
    return next((name for name in _GPUS if name in onnxruntime.get_available_providers()), None)


def provider_title(provider: str) -> str:
    short = provider.removesuffix("ExecutionProvider").replace("Dml", "DirectML")
    return (
        "ONNX Runtime"
        if provider == CPU
        else tr("ONNX Runtime on the GPU ({device})", device=short)
    )


def open_session(
    source: bytes | Path, folder: Path, provider: str = CPU
) -> onnxruntime.InferenceSession:
    """`folder` holds whatever weights the graph keeps in other files."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = _threads()
    options.enable_mem_pattern = provider == CPU  # DirectML cannot have it
    # Idle threads would otherwise keep the cores from the window.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    folder_key = "session.model_external_initializers_file_folder_path"
    options.add_session_config_entry(folder_key, str(folder))
    providers = [CPU] if provider == CPU else [(provider, _GPUS[provider]), CPU]
    session = onnxruntime.InferenceSession(source, options, providers=providers, enable_fallback=0)
    if provider not in session.get_providers():  # without its driver, it is left out in silence
        raise RuntimeError(f"{provider} did not start")
    return session


def session_forward(session: onnxruntime.InferenceSession) -> Forward:
    """An export drops the inputs that its network ignores."""
    names = [given.name for given in session.get_inputs()]
    return lambda feed: session.run(None, {name: feed[name] for name in names})


def _threads() -> int:
    """As OMP_NUM_THREADS says, which PyTorch follows too. 0 is one for each core."""
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(wanted) if wanted.isdecimal() else 0
