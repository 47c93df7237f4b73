"""Tiny ONNX text classifiers whose answer can be worked out by hand."""

import numpy as np
import onnx
from onnx import helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WORDS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "film", "good", "bad", "not", "!")
# Padding counts too, unless it is masked.
WORTH = {"[PAD]": 9, "[SEP]": 0.125, "film": 0.03, "good": 0.7, "bad": -1.1, "not": -0.3, "!": 0.2}


def write_tokenizer(folder):
    tokenizer = Tokenizer(models.WordPiece({word: at for at, word in enumerate(WORDS)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.enable_padding(length=64)  # as a last call often leaves it
    tokenizer.save(str(folder / "tokenizer.json"))


def word_network(
    path,
    names=("input_ids", "attention_mask"),
    shape=("n", "length"),
    dtype=np.int64,
    width=2,
    last=None,
    output="logits",
    pooled=True,
    quantised=False,
):
    """Its logits are ∓ half the sum of the tokens' worth, each times its position if given."""
    ids = next(name for name in names if name in ("input_ids", "input_word_ids:0", "input"))
    worth = [WORTH.get(word, 0) for word in WORDS]
    table = np.outer(worth, np.resize([-0.5, 0.5], width)).astype(np.float32)
    nodes = [helper.make_node("Gather", ["table", ids], ["0"])]

    def then(operator, *others, **attributes):
        inputs = [nodes[-1].output[0], *others]
        nodes.append(helper.make_node(operator, inputs, [str(len(nodes))], **attributes))

    for name in names:
        if "mask" in name or "position" in name:
            cast = helper.make_node("Cast", [name], [f"{name} as float"], to=onnx.TensorProto.FLOAT)
            nodes[:0] = [cast, helper.make_node("Unsqueeze", [*cast.output, "two"], [f"{name} up"])]
            then("Mul", f"{name} up")
    if quantised:
        inputs, outputs = nodes[-1].output, ["bytes", "scale", "zero"]
        nodes.append(helper.make_node("DynamicQuantizeLinear", inputs, outputs))
        then("DequantizeLinear", "scale", "zero")
    if pooled:
        then("ReduceSum", "one", keepdims=0)
    then(last or "Identity")
    nodes[-1].output[0] = output
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    constants = {"table": table, "one": np.array([1]), "two": np.array([2])}
    graph = helper.make_graph(
        nodes,
        "words",
        [helper.make_tensor_value_info(name, element, shape) for name in names],
        [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    imports = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, ir_version=9, opset_imports=imports), path)
    return path
