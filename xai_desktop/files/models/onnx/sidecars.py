"""A network's preparation and labels, from its own metadata or the files beside it."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chardet

from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.models.formats import format_of
from xai_desktop.files.models.onnx.processors import Stated, from_timm, from_transformers
from xai_desktop.files.models.preparation import NORMALISATIONS
from xai_desktop.messages import Message, Phrase, tr

MOST_BYTES = 16 * 2**20
_LABEL_FILES = ("{}.labels.txt", "{}.txt", "labels.txt", "classes.txt", "synset.txt", "labels.json")
_SETTINGS_FILES = (
    *("config.json", "preprocessor_config.json"),
    *("tokenizer.json", "tokenizer_config.json"),
)
_PIXEL_RANGES = {
    "nominalrange_0_255": "0 to 255",
    "normalized_0_1": "0 to 1",
    "normalized_1_1": "−1 to 1",
}


def stated_preparation(path: Path, metadata: dict[str, str]) -> Stated:
    """Whichever fields of an `ImagePreparation` are stated, and where."""
    for file in beside(path, "preprocessor_config.json", "config.json"):
        settings = _settings(file)
        try:
            if file.name == "preprocessor_config.json":
                return from_transformers(settings, settings_of(path).get("model_type") or "")
            if "pretrained_cfg" in settings:
                return from_timm(settings["pretrained_cfg"])
        except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise _unusable(file, error) from error
    stated = {key.lower(): value.lower() for key, value in metadata.items()}
    fields = dict(
        NORMALISATIONS.get(_PIXEL_RANGES.get(stated.get("image.nominalpixelrange", ""), ""), {})
    )
    if stated.get("image.bitmappixelformat", "").startswith("bgr"):
        fields["colours"] = "BGR"
    return Stated(fields, tr("from the model"))


def settings_of(path: Path, name: str = "config.json") -> dict[str, Any]:
    """Those in the nearest file of that name. Empty if there is none."""
    for file in beside(path, name):
        if not isinstance(settings := _settings(file), dict):
            raise _unusable(file, Phrase("it holds no named settings"))
        return settings
    return {}


def stated_labels(
    path: Path, metadata: dict[str, str], count: int
) -> tuple[tuple[str, ...], list[Message]]:
    """The first list with one label for each of `count` classes, or else why none was used."""
    notices = []
    for source, labels in _label_lists(path, metadata) if count else ():
        if len(labels) == count:
            return labels, []
        if given := len(labels):
            notices.append(
                Message(
                    "labels-unused",
                    "{source} has {given} labels but the model has {count} classes, so classes are "
                    "shown by number. Give one label a line, in the model's order.",
                    source=source,
                    given=given,
                    count=count,
                )
            )
    return (), notices[:1]


def read_labels(file: Path) -> tuple[str, ...]:
    """One label a line, or JSON: a list, or a dictionary either way round."""
    if file.suffix.lower() == ".json":
        settings = _settings(file)
        return _in_order(
            settings.get("id2label", settings) if isinstance(settings, dict) else settings
        )
    content = read_bytes(file)
    return labels_in(content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace"))


def labels_in(text: str) -> tuple[str, ...]:
    """Without the class numbers or WordNet codes that such lists often start their lines with."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    numbered = [re.fullmatch(r"(\d+)[\s:,;]+(.+)", line) for line in lines]
    by_number = {int(match[1]): match[2] for match in numbered if match}
    if sorted(by_number) == list(range(len(lines))):
        return _in_order(by_number)
    return tuple(re.sub(r"^n\d{8}\s+", "", line) for line in lines)


def _label_lists(
    path: Path, metadata: dict[str, str]
) -> Iterator[tuple[Message | str, tuple[str, ...]]]:
    for key in ("names", "labels", "classes", "id2label"):
        if key in metadata:
            try:
                yield Phrase("The model"), _in_order(ast.literal_eval(metadata[key]))
            except (ValueError, SyntaxError):
                yield Phrase("The model"), labels_in(metadata[key].replace(",", "\n"))
    for file in beside(path, *(name.format(path.stem) for name in _LABEL_FILES), "config.json"):
        yield f"“{file.name}”", read_labels(file)


def _in_order(labels: Any) -> tuple[str, ...]:
    """Nothing, unless `labels` gives a name to each class number from 0."""
    if isinstance(labels, dict):
        if all(isinstance(value, int) for value in labels.values()):
            labels = {number: name for name, number in labels.items()}
        by_number = {str(number): name for number, name in labels.items()}
        labels = [by_number.get(str(number)) for number in range(len(by_number))]
    if not isinstance(labels, list | tuple) or None in labels:
        return ()
    names = (name[-1] if name and isinstance(name, list) else name for name in labels)
    return tuple(" ".join(str(name).split()) for name in names)


def files_beside(path: Path) -> list[Path]:
    """All the other files that opening this model may read."""
    found = beside(path, *(name.format(path.stem) for name in _LABEL_FILES), *_SETTINGS_FILES)
    if format_of(path) == "onnx":
        import onnx

        graph = onnx.load(path, format="protobuf", load_external_data=False).graph
        entries = (entry for tensor in graph.initializer for entry in tensor.external_data)
        names = {Path(entry.value) for entry in entries if entry.key == "location"}
        inside = (name for name in sorted(names) if not name.anchor and ".." not in name.parts)
        found += [file for name in inside if (file := path.parent / name).is_file()]
    return found


def beside(path: Path, *names: str) -> list[Path]:
    """Hugging Face keeps its exports in a folder called onnx, and their settings above it."""
    folders = path.parents[: 2 if path.parent.name == "onnx" else 1]
    return [file for folder in folders for name in names if (file := folder / name).is_file()]


def _settings(file: Path) -> Any:
    try:
        return json.loads(read_bytes(file))
    except (ValueError, RecursionError) as error:
        raise _unusable(file, error) from error


def read_bytes(file: Path, most: int = MOST_BYTES) -> bytes:
    try:
        if file.stat().st_size > most:
            raise _unusable(file, Phrase("it is larger than {size} MB", size=most // 2**20))
        return file.read_bytes()
    except OSError as error:
        raise unreadable(file, error) from error


def _unusable(file: Path, cause: object) -> XaiError:
    return XaiError(
        "“{name}” cannot be read as a model's settings ({cause}). Correct it, or move it away "
        "from the model.",
        name=file.name,
        cause=cause,
    )
