"""Faster copies of a network: their check, where they run, and how they are kept."""

import os

import numpy as np
import onnxruntime
import pytest

from tests.onnx_networks import colour_network
from xai_desktop.files.models.hub_texts import by_length
from xai_desktop.files.models.onnx import copies, sessions
from xai_desktop.files.models.onnx.graph import Graph
from xai_desktop.files.models.runtime import Runtime

PROBES = [{"x": np.ones((1, 3))}, {"x": np.arange(10.0).reshape(2, 5)}]
PICTURES = {"image": np.random.default_rng(0).random((2, 3, 8, 8), np.float32)}


def total(feed):
    return [feed["x"].sum(axis=1, keepdims=True)]


def nearly(feed):
    return [total(feed)[0] + 1e-6]


@pytest.mark.parametrize(
    ("copy", "why"),
    [
        (lambda feed: [total(feed)[0] + 1e-3], "gave other scores"),
        (lambda feed: [total(feed)[0][:1]], "gave other scores"),  # the batch size is built in
        (lambda feed: [feed["x"][:, :3].sum(axis=1, keepdims=True)], "gave other scores"),
        (lambda feed: [total(feed)[0] * np.nan], "gave other scores"),
        (lambda feed: 1 / 0, "failed"),
    ],
)
def test_a_wrong_copy_is_turned_down(copy, why):
    runtime = Runtime("PyTorch", total, PROBES)
    assert not runtime.adopt("The copy", lambda: copy)
    assert runtime(PROBES[1])[0].tolist() == [[10], [35]]
    assert str(runtime) == f"PyTorch; The copy {why}, and is not used"


@pytest.mark.parametrize("late", [lambda feed: [total(feed)[0] + 1], lambda feed: 1 / 0])
def test_a_copy_is_checked_again_on_a_longer_input(late):
    runtime = Runtime("PyTorch", total, PROBES)
    assert runtime.adopt("A copy", lambda: lambda f: (nearly if f["x"].size < 20 else late)(f))
    assert runtime({"x": np.ones((1, 9))})[0] == 9 + 1e-6
    assert str(runtime) == "A copy, checked against PyTorch"
    assert runtime({"x": np.ones((1, 20))})[0] == 20
    assert runtime({"x": np.ones((1, 9))})[0] == 9
    assert str(runtime).startswith("PyTorch; ")


def test_texts_are_grouped_by_similar_length():
    lengths = [9, 40, 10, 9, 2, 10]
    assert by_length(lengths, 0) == [[1], [2, 5], [0, 3], [4]]
    assert by_length(lengths, 4) == [[1], [2, 5, 0, 3], [4]]


@pytest.mark.parametrize(("setting", "threads"), [("1", 1), ("3,2", 3), ("", 0), ("-2", 0)])
def test_threads_follow_the_environment_and_do_not_spin(tmp_path, monkeypatch, setting, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    session = sessions.open_session(colour_network(tmp_path / "net.onnx"), tmp_path)
    options = session.get_session_options()
    assert options.intra_op_num_threads == threads
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"


def pretend_gpu(monkeypatch, offered, error=0.0, starts=True):
    """Gives the providers that have answered. All in fact run on the processor."""
    real, answered = onnxruntime.InferenceSession, []

    class Session(real):
        def __init__(self, source, options, providers, **keywords):
            self.first = providers[0][0] if providers[1:] and starts else sessions.CPU
            super().__init__(source, options, providers=[sessions.CPU], **keywords)

        def get_providers(self):
            return [self.first]

        def run(self, names, feed):
            answered.append(self.first)
            return [super().run(names, feed)[0] + error * (self.first != sessions.CPU)]

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    listed = ["AzureExecutionProvider", *offered, sessions.CPU]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    return answered


@pytest.mark.parametrize(
    ("gpu", "fault", "used", "words"),
    [
        ("CUDA", {}, "CUDA", "ONNX Runtime on the GPU (CUDA), checked against ONNX Runtime"),
        ("Dml", {}, "Dml", "(DirectML), checked"),
        ("CoreML", {"error": 1e-3}, "CPU", "(CoreML) gave other scores"),
        ("CUDA", {"starts": False}, "CPU", "(CUDA) failed"),
        ("Unheard", {}, "CPU", "ONNX Runtime"),
    ],
)
def test_a_gpu_answers_only_if_it_matches(tmp_path, monkeypatch, gpu, fault, used, words):
    answered = pretend_gpu(monkeypatch, [f"{gpu}ExecutionProvider"], **fault)
    graph = Graph(colour_network(tmp_path / "net.onnx"))
    assert words in str(graph.runtime([PICTURES]))
    np.testing.assert_allclose(graph.run(PICTURES)[0], PICTURES["image"].mean((2, 3)), atol=1e-6)
    assert answered[-1] == f"{used}ExecutionProvider"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XAI_DESKTOP_HOME", str(tmp_path))
    return tmp_path / "cache" / "networks"


def test_a_damaged_copy_is_thrown_away(cache):
    copies.keep("key", b"weights")
    assert copies.kept("other") is None
    assert copies.kept("key").read_bytes() == b"weights"
    copies.kept("key").write_bytes(b"weighty")
    assert copies.kept("key") is None
    assert not list(cache.iterdir())


def test_the_copies_used_longest_ago_make_room(cache, monkeypatch):
    monkeypatch.setattr(copies, "MOST_BYTES", 25)
    for age, key in enumerate(("first", "second")):
        copies.keep(key, bytes(10))
        os.utime(copies.kept(key), (age, age))
    copies.kept("first")
    copies.keep("third", bytes(10))
    assert sorted(file.name.partition(".")[0] for file in cache.iterdir()) == ["first", "third"]
