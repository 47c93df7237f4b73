"""Telling a model's format from its first bytes, without running any of it."""

from __future__ import annotations

import bz2
import codecs
import gzip
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.messages import Phrase

SUFFIXES = (
    *(".joblib", ".pkl", ".pickle", ".sav", ".skops", ".onnx", ".json", ".ubj", ".txt", ".cbm"),
    *(".model", ".py", ".safetensors", ".gz", ".z", ".bz2", ".xz"),
    *(".h5", ".hdf5", ".keras", ".pmml", ".pt2", ".pt", ".pth"),
)
TITLES = {
    "pickle": Phrase("Pickle or joblib"),
    "skops": "skops",
    "xgboost": "XGBoost",
    "lightgbm": Phrase("LightGBM text"),
    "catboost": "CatBoost",
    "catboost-json": "CatBoost JSON",
    "onnx": "ONNX",
    "keras": "Keras",
    "pmml": "PMML",
    "script": Phrase("Python file"),
    "hub": "Hugging Face",
    "torch-export": Phrase("PyTorch export"),
    "torchscript": "TorchScript",
}
TORCH_FORMATS = ("torch-export", "torchscript")
HUB_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
HUB_SETTINGS = ("*.json", "*.txt", "*.model")  # with vocabularies, and no code
_EXPORT_SETTINGS = (
    *("tokenizer.json", "preprocessor_config.json", "config.json", "tokenizer_config.json"),
    *("special_tokens_map.json", "added_tokens.json", "vocab.json", "vocab.txt", "merges.txt"),
)

_PICKLE = re.compile(rb"\x80[\x02-\x05]|ccopy_?reg\n_reconstructor")
_CATBOOST_KEYS = b"ctr_data|features_info|model_info|oblivious_trees|scale_and_bias"
_SIGNATURES = (
    ("torch-save", re.compile(rb"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19")),  # before PyTorch 1.6
    ("pickle", _PICKLE),
    ("xgboost", re.compile(rb'\s*\{\s*("version"\s*:\s*\[[\d,\s]+\]\s*,\s*)?"learner"\s*:')),
    ("xgboost", re.compile(rb"\{L\0{7}\x07learner|\{[iU]\x07learner|binf\0")),
    ("lightgbm", re.compile(rb"tree[\r\n]+version=")),
    ("catboost", re.compile(rb"CBM1")),
    ("catboost-json", re.compile(rb'\s*\{\s*"(' + _CATBOOST_KEYS + rb')"\s*:')),
    ("onnx", re.compile(rb"\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]")),
    ("pmml", re.compile(rb"(?=\s*<).*?<(\w+:)?PMML[\s>]", re.S)),
    ("keras", re.compile(rb"\x89HDF")),
    ("other-network", re.compile(rb"....TFL3", re.S)),
)


def hub_name(path: str | os.PathLike[str]) -> str | None:
    """`owner/name`, if the path is spelled `hf:owner/name`."""
    text = os.fspath(path)
    return text[3:].strip().replace("\\", "/") if text.startswith("hf:") else None


def located(path: str | os.PathLike[str]) -> Path:
    """The file, or else the Hugging Face folder or the ONNX export that it is a part of."""
    path = Path(os.path.expanduser(path)).absolute()
    member = any(path.match(pattern) for pattern in ("config.json", *HUB_WEIGHTS))
    if member and _is_hub_folder(path.parent):
        return path.parent
    is_setting = path.name in _EXPORT_SETTINGS and not _is_hub_folder(path.parent)
    return (onnx_export(path.parent) if is_setting else None) or path


def onnx_export(folder: Path) -> Path | None:
    """The network in a folder as Optimum saves one, rather than its quantised copies."""
    if not any(os.path.isfile(folder / name) for name in _EXPORT_SETTINGS[:2]):
        return None
    files = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
    return next((file for file in files if file.stem == "model" or not files[1:]), None)


def looks_like_model(path: str | os.PathLike[str]) -> bool:
    """Whether a dropped file or folder should go to `load_model`."""
    try:
        return hub_name(path) is not None or format_of(located(path)) is not None
    except XaiError:
        return False


def format_of(path: Path) -> str | None:
    try:
        if path.is_dir():
            return "hub" if _is_hub_folder(path) else None
        with path.open("rb") as file:
            head = file.read(4096)
    except OSError as error:
        raise unreadable(path, error) from error
    if head.startswith(b"PK\x03\x04"):
        return _zip_format(path)
    for name, signature in _SIGNATURES:
        if signature.match(without_bom(head)):
            return name
    try:
        with decompressed(path) as stream:
            if _PICKLE.match(stream.read(64)):
                return "pickle"
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError):
        return None
    # Source code has no signature. The name only ever makes a file need consent.
    return "script" if path.suffix.lower() == ".py" else None


def decompressed(path: Path) -> Any:
    """A stream of the file's bytes, through whichever compression joblib gave it."""
    with path.open("rb") as file:
        opened = decompressor(file.read(6))
    return opened(str(path)) if opened else path.open("rb")


def decompressor(head: bytes) -> Callable[[Any], Any] | None:
    """Opens a file that starts like this, by its name or from a stream."""
    if head.startswith(b"\x1f\x8b"):
        return gzip.open
    if head.startswith(b"BZh"):
        return bz2.open
    if head.startswith((b"\xfd7zXZ", b"\x5d\0")):
        return lzma.open
    if head.startswith((b"x\x01", b"x\x5e", b"x\x9c", b"x\xda")):
        from joblib.compressor import BinaryZlibFile

        return BinaryZlibFile
    return None


def without_bom(content: bytes) -> bytes:
    """As it was before a Windows editor saved it."""
    return content[len(codecs.BOM_UTF8) :] if content.startswith(codecs.BOM_UTF8) else content


def _is_hub_folder(folder: Path) -> bool:
    weights = any(any(folder.glob(pattern)) for pattern in HUB_WEIGHTS)
    return weights and (folder / "config.json").is_file()


def _zip_format(path: Path) -> str | None:
    try:
        with zipfile.ZipFile(path) as archive:
            # In one that is cut short, an archive that it holds may be found instead.
            whole = any(member.header_offset == 0 for member in archive.infolist())
            names = archive.namelist() if whole else []
    except (OSError, zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return None
    if "schema.json" in names:
        return "skops"
    if "model.weights.h5" in names:
        return "keras"
    members = {name.rpartition("/")[2] for name in names}
    if members & {"archive_format", "serialized_exported_program.json"}:
        return "torch-export"
    if "data.pkl" in members:
        return "torchscript" if "constants.pkl" in members else "torch-save"
    return None
