"""Tiny ONNX image classifiers whose answer can be worked out by hand."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def colour_network(path, shape=("n", 3, 8, 8), last=None, metadata=None, dtype=np.float32):
    """Its logits are the mean of each channel that it is given."""
    channels_last = shape[3] in (1, 3)
    channels = shape[3 if channels_last else 1]
    weights = np.eye(channels, dtype=np.float32)[..., None, None]
    order = [0, 3, 1, 2] if channels_last else [0, 1, 2, 3]
    nodes = [
        helper.make_node("Cast", ["image"], ["floats"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Transpose", ["floats"], ["planes"], perm=order),
        helper.make_node("Conv", ["planes", "weights"], ["map"]),
        helper.make_node("GlobalAveragePool", ["map"], ["pooled"]),
        helper.make_node("Flatten", ["pooled"], ["logits"]),
        helper.make_node(last or "Identity", ["logits"], ["scores"]),
    ]
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    graph = helper.make_graph(
        nodes,
        "colours",
        [helper.make_tensor_value_info("image", element, shape)],
        [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path
