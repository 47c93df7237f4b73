"""ONNX text classifiers that read tokens, behind their tokenizer.json."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.special import logit, softmax

from xai_desktop.engine.adapters import from_fields
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.hub_network import distinct, texts_per_call
from xai_desktop.files.models.hub_texts import TokenBatches
from xai_desktop.files.models.onnx import sidecars
from xai_desktop.files.models.onnx.graph import Feed, Graph
from xai_desktop.files.models.onnx.outputs import LOGITS_ASSUMED, failed_trial
from xai_desktop.files.models.onnx.tokenizer import FileTokenizer
from xai_desktop.files.models.runtime import Forward, agree
from xai_desktop.messages import Phrase

# What an input is, by its name. The first that fits counts.
_ROLES = {
    "": r"decoder|past|cache|global|pixel|bbox",
    "attention_mask": r"mask",
    "token_type_ids": r"type|segment",
    "position_ids": r"position",
    "input_ids": r"ids|token",
}
_TOKENS = re.compile(r"(?i)(input|word|token)_ids|attention_mask")
_EMBEDDING = re.compile(r"(?i)embed|hidden|pool")
_SCORES = re.compile(r"(?i)logit|prob|score")
_COUNT_FROM_PAD = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer")  # their positions
_TRIALS = ("It was not what we had hoped for, but it had its moments.", "A very good film, I say.")


def reads_tokens(graph: Graph) -> bool:
    if any(_TOKENS.search(given.name) for given in graph.inputs):
        return True
    whole = graph.inputs[0].dtype.kind == "i" and len(graph.inputs[0].shape) == 2
    return whole and bool(sidecars.beside(graph.path, "tokenizer.json"))


def open_text_model(graph: Graph) -> Model:
    roles, config = _roles(graph), sidecars.settings_of(graph.path)
    fixed = next(filter(None, (given.shape[1] for given in graph.inputs)), None)
    tokenizer = FileTokenizer(graph.path, config, fixed)
    first = (tokenizer.pad or 0) + 1 if config.get("model_type") in _COUNT_FROM_PAD else 0

    def feed(tokens: Feed) -> Feed:
        positions = first + np.maximum(tokens["attention_mask"].cumsum(axis=1) - 1, 0)
        tokens = {**tokens, "position_ids": positions}
        return {given.name: tokens[roles[given.name]].astype(given.dtype) for given in graph.inputs}

    pair = _equally_long(tokenizer)
    try:
        answers = graph.run(feed({name: rows[:1] for name, rows in pair.items()}))
    except Exception as error:  # onnxruntime's errors share no base class
        raise failed_trial(graph, error) from error
    at = _scores_among(graph, answers, config)

    def forward(tokens: Feed) -> list[Any]:
        scores = np.asarray(graph.run(feed(tokens))[at], np.float64)
        return [scores.reshape(len(tokens["input_ids"]), -1)]

    pad = tokenizer.pad if _keeps_rows_apart(forward, pair) else None  # None: one text a pass
    try:
        batches = TokenBatches(tokenizer, tokenizer.longest, pad, forward)
        runtime = graph.runtime([feed(tokens) for tokens in batches.probes()])
    except Exception as error:  # such as a length that was traced into the graph
        raise failed_trial(graph, error) from error
    width = np.size(answers[at])
    fields = _outputs(graph, at, width, config, lambda texts: batches.logits(texts, forward))
    fields.update(
        name="Text network",
        kind="text",
        network=True,
        runtime=runtime,
        batch_rows=texts_per_call(graph.parameters),
        facts=[
            (
                Phrase("Reads", context="a model's facts"),
                Phrase("at most {most:,} tokens", most=tokenizer.longest),
            )
        ],
    )
    return from_fields(fields)


def _roles(graph: Graph) -> dict[str, str]:
    def role(name: str) -> str:
        found = (role for role, words in _ROLES.items() if re.search(words, name.lower()))
        return next(found, "input_ids" if name == graph.inputs[0].name else "")

    roles = {
        given.name: role(given.name) if len(given.shape) == 2 else "" for given in graph.inputs
    }
    if not all(roles.values()) or list(roles.values()).count("input_ids") != 1:
        raise XaiError(
            "“{name}” takes {names:quoted,5}. A text classifier takes only input_ids, and perhaps "
            "attention_mask, token_type_ids and position_ids, each as texts × tokens. Export it "
            "for text classification, with those names.",
            name=graph.path.name,
            names=list(roles),
        )
    return roles


def _equally_long(tokenizer: FileTokenizer) -> Feed:
    rows = [tokenizer(text) for text in _TRIALS]
    length = min(len(row["input_ids"]) for row in rows)
    return {name: np.array([row[name][:length] for row in rows]) for name in rows[0]}


def _keeps_rows_apart(forward: Forward, pair: Feed) -> bool:
    """A quantised network scales its numbers by the whole batch, and some exports take one text."""
    with suppress(Exception):
        alone = [forward({name: rows[[at]] for name, rows in pair.items()})[0] for at in (0, 1)]
        return agree(forward(pair), [np.concatenate(alone)])
    return False


def _scores_among(graph: Graph, answers: list[Any], config: dict[str, Any]) -> int:
    """The position of the output that scores the whole text."""
    numbers = {
        name: np.shape(answer)
        for name, answer in zip(graph.outputs, answers, strict=True)
        if np.asarray(answer).dtype.kind == "f"
    }

    def is_embedding(name: str) -> bool:
        width = (numbers[name] or (1,))[-1]
        wide = width == config.get("hidden_size", config.get("dim")) or width % 128 == 0
        return not _SCORES.search(name) and bool(_EMBEDDING.search(name) or wide)

    others = [name for name in numbers if not is_embedding(name)]
    whole = [name for name in others if len(numbers[name]) <= 2 and "start" not in name]
    if whole and "start_logits" not in numbers:
        return graph.outputs.index(next(filter(_SCORES.search, whole), whole[0]))
    if others:
        gives = Phrase("scores each token, as taggers and language models do")
    elif numbers:
        gives = Phrase("is an embedding model: it turns a text into a vector")
    else:
        gives = Phrase("gives no scores")
    raise XaiError(
        "“{name}” {gives} ({outputs:quoted,3}), so it is no classifier of whole texts. Open a "
        "model that was trained to classify them, and that gives a score for each class.",
        name=graph.path.name,
        gives=gives,
        outputs=graph.outputs,
    )


def _outputs(
    graph: Graph, at: int, width: int, config: dict[str, Any], answer: Callable[..., np.ndarray]
) -> ModelFields:
    last, problem = graph.last_operators[at], config.get("problem_type")
    if width == 1 and last != "Sigmoid":
        return {"predict": answer, "output": "value"}
    labels, notices = sidecars.stated_labels(graph.path, graph.metadata, max(width, 2))
    fields = {"classes": distinct(list(labels or range(max(width, 2)))), "notices": notices}
    if last == "Softmax" or width == 1:
        return {**fields, "predict": answer, "output": "probability"}
    # Classes that do not exclude each other are no shares of a whole.
    if last == "Sigmoid":
        edge = float(np.finfo(np.float32).epsneg)
        margins = {"predict": lambda texts: logit(answer(texts).clip(1e-38, 1 - edge))}
        return {**fields, **margins, "output": "margin"}
    if problem in ("multi_label_classification", "regression"):
        return {**fields, "predict": answer, "output": "margin"}
    if not (labels or problem or last == "LogSoftmax" or "logit" in graph.outputs[at].lower()):
        notices.append(LOGITS_ASSUMED)
    return {**fields, "predict": lambda texts: softmax(answer(texts), 1), "output": "probability"}
