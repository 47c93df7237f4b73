"""Writes keras-VERSION.zip beside this file: small networks, and what Keras predicts with each.

Run it in an environment that has that Keras. Keras 3 runs on any backend: KERAS_BACKEND=jax.
"""

import json
import os
import pickle
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

try:
    from tensorflow import keras
except ImportError:
    import keras

L, losses = keras.layers, keras.losses
VERSION = getattr(keras, "__version__", None) or __import__("keras").__version__
RELEASE = tuple(int(part) for part in VERSION.split(".")[:2])
ACTIVATIONS = [
    "relu",
    "tanh",
    "sigmoid",
    "elu",
    "selu",
    "softplus",
    "softsign",
    "swish",
    "silu",
    "gelu",
    "mish",
    "relu6",
    "leaky_relu",
    "hard_sigmoid",
    "hard_silu",
    "hard_swish",
    "exponential",
    "softmax",
    "log_softmax",
    "linear",
]
Normalization = getattr(L, "Normalization", None) or L.experimental.preprocessing.Normalization
random = np.random.RandomState(0)
ROWS = (random.normal(size=(24, 4)) * [1, 2, 3, 1] + [0, 1, -2, 0]).astype("float32")


def chain(*layers, loss=None, shape=(4,)):
    return compiled(keras.Sequential([keras.Input(shape), *layers]), loss)


def functional(connect, loss=None):
    given = keras.Input((4,))
    return compiled(keras.Model(given, connect(given)), loss)


def compiled(model, loss):
    if loss is not None:
        model.compile("sgd", loss)
    return model


def adapted(**options):
    layer = Normalization(**options)
    layer.adapt(ROWS)
    return layer


def networks():
    yield (
        "sigmoid",
        chain(
            *(L.Dense(5, activation="relu"), L.Dropout(0.5), L.BatchNormalization()),
            *(L.GaussianNoise(1.0), L.Dense(3, use_bias=False), L.LeakyReLU(0.1)),
            L.Dense(1, activation="sigmoid"),
            loss="binary_crossentropy",
        ),
    )
    yield (
        "softmax",
        functional(
            lambda x: L.Activation("softmax")(L.Dense(3)(L.Dropout(0.1)(L.Dense(4, "tanh")(x))))
        ),
    )
    yield "value", chain(adapted(), L.Dense(3), L.LayerNormalization(), L.Dense(1), loss="mse")
    yield (
        "value-unusual",
        chain(
            *(adapted(axis=None), L.Dense(5), L.PReLU(), L.BatchNormalization(scale=False)),
            *(L.ELU(0.5), L.LayerNormalization(center=False), L.ReLU(1.0, 0.2, 0.3)),
            *(L.BatchNormalization(center=False, trainable=False), L.Dense(3, L.LeakyReLU(0.4))),
            L.Dense(1),
        ),
    )
    yield "value-deep", chain(*[L.Dense(2) for _ in range(11)], L.Dense(1))
    yield "value-flattened", chain(L.Flatten(), L.Dense(1), shape=(2, 2))
    yield "value-built-late", keras.Sequential([L.Dense(2, "relu"), L.Dense(1)])
    if RELEASE >= (2, 13):
        given = {"mean": [1.0, 2, 3, 4], "variance": [4.0, 1, 9, 2]}
        back = Normalization(mean=5.0, variance=9.0, invert=True)
        yield "value-stated", chain(Normalization(**given), adapted(), L.Dense(1), back)
    for name in ACTIVATIONS:
        try:
            keras.activations.get(name)
        except ValueError:
            continue
        yield f"value-{name}", chain(L.Dense(4, name), L.Dense(1))
    yield "logit", chain(L.Dense(1), loss=losses.BinaryCrossentropy(from_logits=True))
    yield "logits", chain(L.Dense(3), loss=losses.SparseCategoricalCrossentropy(from_logits=True))
    yield "scores", chain(L.Dense(3, "sigmoid"), loss="categorical_crossentropy")
    yield "softmax-layer", chain(L.Dense(2), L.Softmax())

    def doubled(x):
        return x * 2

    yield "refused-labels", chain(L.Dense(3, "sigmoid"), loss="binary_crossentropy")
    yield "refused-targets", chain(L.Dense(2), loss="mse")
    yield "refused-constant", chain(L.Dense(1, "softmax"))
    yield "refused-lambda", chain(L.Lambda(doubled), L.Dense(1))
    yield "refused-own", chain(L.Dense(1, doubled))
    yield "refused-convolution", chain(L.Conv1D(1, 2), L.Flatten(), L.Dense(1), shape=(4, 1))
    yield "refused-sequence", chain(L.Dense(2), L.Flatten(), L.Dense(1), shape=(2, 2))
    yield "refused-heads", functional(lambda x: [L.Dense(1)(x), L.Dense(1)(x)])
    yield "refused-random", functional(lambda x: L.Dense(1)(L.Dropout(0.5)(x, training=True)))
    shared = L.Dense(4)
    yield "refused-shared", functional(lambda x: L.Dense(1)(shared(shared(x))))


def main():
    answers, target = {}, Path(__file__).resolve().with_name(f"keras-{VERSION}.zip")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, model in networks():
            shape = (4,) if name == "value-built-late" else model.input_shape[1:]
            rows = ROWS.reshape(-1, *shape)
            model(rows)
            for layer in model.layers:
                for weight in () if isinstance(layer, Normalization) else layer.weights:
                    values = random.normal(0, 0.7, tuple(weight.shape)).astype("float32")
                    weight.assign(np.exp(values) if "variance" in weight.name else values)
            for suffix in [".h5"] + [".keras"] * (RELEASE >= (2, 13)):
                model.save(name + suffix)
            if name == "sigmoid":
                model.save_weights("refused.weights.h5")
                if RELEASE >= (2, 13):
                    Path("sigmoid.pkl").write_bytes(pickle.dumps(model, 4))
            if not name.startswith("refused"):
                answers[name] = np.asarray(model(rows, training=False)).tolist()
        Path("answers.json").write_text(json.dumps({"rows": ROWS.tolist(), "answers": answers}))
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in sorted(os.listdir()):
                archive.write(name)
        os.chdir(target.parent)


if __name__ == "__main__":
    main()
