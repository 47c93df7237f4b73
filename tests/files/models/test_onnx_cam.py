"""Grad-CAM of ONNX networks, against differences of their heads' own outputs."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper

from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.files.models.preparation import ImagePreparation

RANDOM = np.random.default_rng(0)
PICTURE = RANDOM.integers(0, 256, (8, 8, 3), dtype=np.uint8)
SHAPES = {"k": (4, 3, 2, 2), "w": (4, 4), "v": (4, 4), "b": (4,), "c": (4, 4, 1, 1), "f": (64, 4)}
WEIGHTS = {name: RANDOM.normal(size=shape).astype(np.float32) for name, shape in SHAPES.items()}
WEIGHTS |= {"two": np.float32(2), "var": WEIGHTS["b"] ** 2, "places": np.array([1, 2])}
WEIGHTS |= {"wide": np.vstack([WEIGHTS["w"], WEIGHTS["v"]]), "lone": WEIGHTS["w"][:, :1]}
# As many channels as rows, so that shapes cannot tell which is which.
BODY = "z = Conv<strides=[2,2]>(image, k) map = Softplus(z)"
POOLED = "g = GlobalAveragePool(map) p = Flatten(g)"
ACTIVATIONS = (
    *("Relu(h)", "LeakyRelu(h)", "PRelu(h, b)", "Elu(h)", "Selu(h)", "Clip(h, , two)", "Neg(h)"),
    *("Sigmoid(h)", "HardSigmoid(h)", "HardSwish(h)", "Softplus(h)", "Tanh(h)", "Erf(h)"),
    *("Gelu(h)", 'Gelu<approximate="tanh">(h)', "Pow(h, two)", "Sqrt(p)", "Mul(h, p)"),
    *("Div(h, p)", "Sub(p, h)", "LayerNormalization(h, b)", "BatchNormalization(h, b, b, b, var)"),
)
HEADS = [
    f"{POOLED} logits = Gemm<transB=1, alpha=0.5>(p, w, b)",
    "t = Transpose<perm=[0,2,3,1]>(map) p = ReduceMean<keepdims=0>(t, places) "
    "logits = MatMul(p, w)",
    "g = AveragePool<kernel_shape=[4,4]>(map) h = Conv(g, c) logits = Flatten(h)",
    f"{POOLED} m = GlobalMaxPool(map) q = Flatten(m) j = Concat<axis=1>(p, q) "
    "logits = MatMul(j, wide)",
    "p = Flatten(map) logits = MatMul(p, f)",
]
DENSE = f"{POOLED} h = Gemm(p, w, b) a = {{}} s = Add(a, p) logits = MatMul(s, v)"


def network(nodes, given="float[n,3,8,8] image", out="logits"):
    header = '<ir_version: 9, opset_import: ["" : 20]>'
    model = onnx.parser.parse_model(f"{header} net ({given}) => (float[] {out}) {{ {nodes} }}")
    used = {name for node in model.graph.node for name in node.input} & WEIGHTS.keys()
    model.graph.initializer.extend(numpy_helper.from_array(WEIGHTS[name], name) for name in used)
    return model


def run(model, values):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: values.astype(np.float32)})[0]


def opened(tmp_path, *arguments, **options):
    onnx.save(network(*arguments, **options), tmp_path / "net.onnx")
    return load_model(tmp_path / "net.onnx")


def by_definition(head):
    """Classes × rows × columns. Raising a whole channel gives the sum of its gradients."""
    maps = run(network(BODY, out="map"), PICTURE.transpose(2, 0, 1)[None] / 255)
    nudges = 0.003 * np.eye(4)[..., None, None]
    up, down = np.split(run(network(head, "float[n,4,4,4] map"), maps + np.r_[nudges, -nudges]), 2)
    return np.tensordot((up - down).T / 0.006 / 16, maps[0], 1)


@pytest.mark.parametrize(
    "head",
    [*HEADS, *(pytest.param(DENSE.format(each), marks=pytest.mark.slow) for each in ACTIVATIONS)],
)
def test_each_head_is_differentiated(tmp_path, head):
    model, truth = opened(tmp_path, f"{BODY} {head}"), by_definition(head)
    found = [model.gradcam(PICTURE, at)["cells"] for at in range(4)]
    np.testing.assert_allclose(found, truth, atol=0.003 * np.abs(truth).max())


def test_the_logit_is_differentiated_and_not_the_probability(tmp_path):
    nodes = f"{BODY} {HEADS[0]} scores = Softmax(logits)"
    model = opened(tmp_path, nodes, "float[2,3,8,8] image", "scores")
    np.testing.assert_allclose(
        model.gradcam(PICTURE, 2)["cells"], by_definition(HEADS[0])[2], atol=1e-3
    )
    head = f"{POOLED} logits = MatMul(p, lone)"
    model = opened(tmp_path, f"{BODY} {head} scores = Sigmoid(logits)", out="scores")
    (truth,) = by_definition(head)
    found = [model.gradcam(PICTURE, at)["cells"] for at in range(2)]
    np.testing.assert_allclose(found, [-truth, truth], atol=1e-3)


def test_what_is_cropped_away_has_no_heat(tmp_path):
    model = opened(tmp_path, f"{BODY} {POOLED} logits = Identity(p)")
    model = model.with_preparation(ImagePreparation(height=8, width=8, crop=1))
    wide, thirds = np.tile(PICTURE, (1, 3, 1)), np.tile(np.arange(24) // 8, (8, 1))
    result = Explainer(model, kind="image").gradcam(wide, segments=thirds)
    weights = {part.segment: part.weight for part in result.parts}
    assert weights == pytest.approx({0: 0, 1: result.prediction, 2: 0})


@pytest.mark.parametrize(
    "head",
    [
        f"{POOLED} h = Sin(p) logits = MatMul(h, w)",  # no rule
        f"{POOLED} h = Pow(two, p) logits = MatMul(h, w)",  # a rule that does not hold
    ],
)
def test_a_head_that_cannot_be_differentiated_gives_scores_only(tmp_path, head):
    explainer = Explainer(opened(tmp_path, f"{BODY} {head}"), kind="image")
    assert explainer.model.scores(PICTURE[None]).shape == (1, 4)
    for method in (explainer.gradcam, explainer.integrated_gradients):
        with pytest.raises(XaiError, match="LIME or SHAP"):
            method(PICTURE, segments="grid")
