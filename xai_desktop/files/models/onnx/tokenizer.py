"""A tokenizer.json, set up as transformers would from the files beside it."""

import json
from pathlib import Path
from typing import Any

import tokenizers

from xai_desktop.errors import XaiError
from xai_desktop.files.models.onnx import sidecars

_MOST_BYTES = 128 * 2**20
_USUAL_LENGTH = 512
_NO_LIMIT = 10**6  # transformers writes 10³⁰ where it knows none


class FileTokenizer:
    """Has what `TokenBatches` asks of a tokenizer. With a `fixed` length, all texts get that."""

    def __init__(self, model: Path, config: dict[str, Any], fixed: int | None) -> None:
        files = sidecars.beside(model, "tokenizer.json")
        if not files:
            raise XaiError(
                "“{name}” reads tokens, and there is no tokenizer.json beside it to make them from "
                "a text. Put the one that it was trained with there: "
                "tokenizer.save_pretrained(folder) writes it.",
                name=model.name,
            )
        settings = sidecars.settings_of(model, "tokenizer_config.json")
        content = sidecars.read_bytes(files[0], _MOST_BYTES)
        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(
                content.decode(json.detect_encoding(content))
            )
            self._set_up(settings, config, fixed)
            self("A trial, with a wörd that it lacks.")
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in the library's Rust is no Exception
            raise XaiError(
                "The tokenizer beside “{name}” cannot be used ({error}). Save tokenizer.json and "
                "its settings again.",
                name=model.name,
                error=str(error)[:300],
            ) from error
        size, known = self._tokenizer.get_vocab_size(False), config.get("vocab_size")
        if isinstance(known, int) and size > known:
            raise XaiError(
                "The tokenizer.json beside “{name}” has {size:,} tokens, and the model knows "
                "{known:,}, so it is another model's. Put the one that it was trained with there.",
                name=model.name,
                size=size,
                known=known,
            )

    def __call__(self, text: str, **_: object) -> dict[str, list[int]]:
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())
        return {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }

    def _set_up(self, settings: dict[str, Any], config: dict[str, Any], fixed: int | None) -> None:
        tokenizer = self._tokenizer
        # The file holds the padding and truncation of the last call before it was saved.
        cutting, padding = tokenizer.truncation or {}, tokenizer.padding or {}
        self.bos_token, self.eos_token, pad_token = (
            _spelling(settings.get(f"{name}_token")) for name in ("bos", "eos", "pad")
        )
        named = (pad_token, padding.get("pad_token"), "[PAD]", "<pad>")
        pads = (config.get("pad_token_id"), *map(tokenizer.token_to_id, filter(None, named)))
        self.pad: int | None = next((int(each) for each in pads if each is not None), None)
        self.longest = fixed or _longest(settings, config, cutting.get("max_length"))
        if self.longest <= tokenizer.num_special_tokens_to_add(False):
            raise ValueError(f"a length of {self.longest} leaves no room for a word")
        side = settings.get("truncation_side") or cutting.get("direction", "right")
        tokenizer.enable_truncation(self.longest, direction=side)
        tokenizer.no_padding()
        if fixed:
            side = settings.get("padding_side") or padding.get("direction", "right")
            tokenizer.enable_padding(direction=side, pad_id=self.pad or 0, length=fixed)
        normalizer, lower = tokenizer.normalizer, settings.get("do_lower_case")
        if isinstance(normalizer, tokenizers.normalizers.BertNormalizer) and lower is not None:
            normalizer.lowercase = lower


def _longest(settings: dict[str, Any], config: dict[str, Any], saved: int | None) -> int:
    stated = int(settings.get("model_max_length") or _NO_LIMIT)
    positions = int(config.get("max_position_embeddings") or config.get("n_positions") or 0)
    if stated > positions > 0:
        return positions - 2  # RoBERTa keeps two positions for itself
    return stated if stated < _NO_LIMIT else saved or _USUAL_LENGTH


def _spelling(token: Any) -> str | None:
    return token["content"] if isinstance(token, dict) else token
