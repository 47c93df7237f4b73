import numpy as np
import onnx

from tests.onnx_networks import colour_network
from xai_desktop.files.models.onnx.graph import Graph


def test_a_graph_in_memory_answers_like_its_file(tmp_path):
    colour_network(path := tmp_path / "colours.onnx")
    saved, held = Graph(path), Graph(tmp_path / "colours.keras", onnx.load(path))
    feed = {saved.inputs[0].name: np.random.default_rng(0).random((3, 3, 8, 8), np.float32)}
    np.testing.assert_array_equal(held.run(feed)[0], saved.run(feed)[0])
    np.testing.assert_array_equal(held.last_spatial_layer(feed), saved.last_spatial_layer(feed))
    assert held.outputs == saved.outputs
