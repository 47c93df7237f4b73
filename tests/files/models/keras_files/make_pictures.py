"""Writes pictures-VERSION.tar.xz and applications-VERSION.tar.xz beside this file: image
classifiers, and what Keras predicts with each. Weights repeat a short series, so that they pack.

Run it in an environment that has that Keras. Keras 3 runs on any backend: KERAS_BACKEND=numpy.
"""

import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np

L, A, losses = keras.layers, keras.applications, keras.losses
THIRD = keras.__version__ >= "3"
SHAPE = (13, 18, 3)
random = np.random.RandomState(0)
SERIES = random.uniform(-1, 1, 1009)
SERIES -= SERIES.mean()
GAINS = {"ResNet50": 2, "VGG16": 6, "MobileNetV2": 5, "EfficientNetB0": 9, "MobileNetV3": 6}
# How each network's pictures are scaled: by the name that the app gives it.
SCALINGS = {
    "0 to 255": lambda x: x,
    "0 to 1": lambda x: x / 255,
    "−1 to 1": A.mobilenet_v2.preprocess_input,
    "Caffe": A.resnet50.preprocess_input,
    "ImageNet": A.densenet.preprocess_input,
}


def chain(*layers, shape=SHAPE, loss=None):
    return compiled(keras.Sequential([keras.Input(shape), *layers]), loss)


def functional(connect, shape=SHAPE, loss=None):
    given = keras.Input(shape)
    return compiled(keras.Model(given, connect(given)), loss)


def compiled(model, loss):
    if loss is not None:
        model.compile("sgd", loss)
    return model


def head(x):
    return L.Dense(3, "softmax")(L.Flatten()(x))


def base():
    def connect(x):
        x = L.BatchNormalization()(L.Conv2D(3, 3, padding="same")(x))
        y = L.BatchNormalization()(L.Conv2D(3, 3, padding="same", activation="relu")(x))
        return L.Conv2D(3, 3, padding="same")(L.Add()([x, y]))

    return functional(connect)


def transfer(network, prepare, shape=SHAPE):
    """As in TensorFlow's tutorial."""
    network.trainable = False
    varied = keras.Sequential([L.RandomFlip("horizontal"), L.RandomRotation(0.2)])

    def connect(x):
        x = network(prepare(varied(x)), training=False)
        return L.Dense(1)(L.Dropout(0.2)(L.GlobalAveragePooling2D()(x)))

    return functional(connect, shape, losses.BinaryCrossentropy(from_logits=True))


def branches(x):
    a = L.SeparableConv2D(4, 3, 2, "same", depth_multiplier=2, activation="swish")(x)
    b = L.Conv2D(4, 1, strides=2, padding="same", use_bias=False)(x)
    merged = [kind()([a, b]) for kind in (L.Add, L.Subtract, L.Average, L.Maximum, L.Minimum)]
    x = L.Concatenate()(merged)
    gate = L.Dense(20, "hard_sigmoid")(L.GlobalMaxPooling2D()(x))
    x = L.Multiply()([L.Multiply()([x, gate]), L.Reshape((1, 1, 20))(gate)])
    x = x * L.GlobalAveragePooling2D(keepdims=True)(x) + 0.5
    x = L.Concatenate(axis=1)([x, 1 - x])
    return L.Activation("softmax")(L.Dense(4)(L.Flatten()(x)))


def networks():
    """Each one's name, the scaling that it should be given, and the network."""
    pool, conv = L.MaxPooling2D, L.Conv2D
    body = [conv(4, 3, activation="relu"), pool(), conv(4, 3, activation="relu"), pool()]
    yield "mnist", "0 to 1", chain(*body, L.Flatten(), L.Dense(10, "softmax"), shape=(28, 28, 1))
    body = [L.Reshape((12, 12, 1)), conv(2, 3), L.Flatten(), L.Dense(3), L.Softmax()]
    yield "reshaped", "0 to 1", chain(*body, shape=(12, 12))
    body = [conv(4, 3, activation="relu"), pool(2, 2), L.Flatten(), L.Dense(5, "relu")]
    yield "cats", "0 to 1", chain(*body, L.Dense(1, "sigmoid"), loss="binary_crossentropy")
    varied = keras.Sequential([L.RandomFlip(), L.RandomRotation(0.1), L.RandomZoom(0.1)])
    body = [varied, L.Rescaling(1 / 255), conv(4, 3, padding="same", activation="relu"), pool()]
    loss = losses.SparseCategoricalCrossentropy(from_logits=True)
    yield "flowers", "0 to 255", chain(*body, L.Dropout(0.2), L.Flatten(), L.Dense(5), loss=loss)
    yield "branches", "0 to 1", functional(branches)
    body = [
        *(L.RandomContrast(0.5), L.RandomBrightness(0.5), L.RandomTranslation(0.2, 0.2)),
        *(L.Resizing(20, 15), L.Resizing(17, 22, "nearest"), L.Rescaling(1 / 127.5, -1)),
        L.Normalization(mean=[0.1, 0.2, 0.3], variance=[1.0, 2, 3]),
        *(L.ZeroPadding2D(((0, 1), (2, 3))), L.Cropping2D(((1, 0), (1, 2)))),
        *(L.DepthwiseConv2D((3, 2), depth_multiplier=2, padding="same"), L.ReLU(6.0)),
        *(conv(4, 3, padding="same", dilation_rate=2, groups=2), L.LayerNormalization()),
        *(L.PReLU(shared_axes=[1, 2]), L.SpatialDropout2D(0.5), L.AveragePooling2D(3, 2, "same")),
        *(L.LeakyReLU(0.1), L.Dense(4, "gelu"), L.BatchNormalization(scale=False), L.ELU()),
        *(pool(3, 2, "same"), L.UpSampling2D((3, 2)), conv(3, 2, strides=3, padding="same")),
        *(L.Activation("mish"), L.Flatten(), L.Dense(3, "softmax")),
    ]
    yield "unusual", "0 to 255", chain(*body)
    body = [conv(4, 3, 2, "same"), pool(padding="same"), L.GlobalAveragePooling2D()]
    yield "any-size", "0 to 1", chain(*body, L.Dense(2, "softmax"), shape=(None, None, 3))
    for name in ("mobilenet_v2", "resnet50", "densenet"):
        yield f"transfer-{name}", "0 to 255", transfer(base(), getattr(A, name).preprocess_input)
    tuned = base()
    for layer in tuned.layers[:3]:
        layer.trainable = False
    top = keras.Sequential([L.GlobalAveragePooling2D(), L.Dense(3), L.Dense(3, "softmax")])
    yield "fine-tuned", "0 to 1", chain(keras.Sequential([tuned, conv(3, 1)]), top)

    def doubled(x):
        return x * 2

    start = [conv(2, 3), L.Flatten()]
    yield "refused-lambda", "", chain(L.Lambda(doubled), conv(2, 3), L.Flatten(), L.Dense(2))
    yield "refused-layer", "", functional(lambda x: head(L.Conv2DTranspose(2, 3)(x)))
    yield "refused-crop", "", functional(lambda x: head(L.RandomCrop(8, 8)(x)))
    yield "refused-first", "", functional(lambda x: head(L.ZeroPadding2D(1, "channels_first")(x)))
    yield "refused-features", "", chain(conv(2, 3))
    yield "refused-labels", "", chain(*start, L.Dense(3, "sigmoid"), loss="binary_crossentropy")
    yield "refused-heads", "", functional(lambda x: [head(conv(2, 3)(x)), head(x)])
    shared = conv(3, 1)
    yield "refused-shared", "", functional(lambda x: head(shared(shared(x))))
    dropout = L.Dropout(0.5)
    yield "refused-random", "", functional(lambda x: head(dropout(conv(2, 3)(x), training=True)))


def applications():
    options = {"weights": None, "input_shape": (48, 48, 3), "classes": 5}
    yield "MobileNetV2", "−1 to 1", A.MobileNetV2(**options)
    yield "EfficientNetB0", "0 to 255", A.EfficientNetB0(**options)
    yield "ResNet50", "Caffe", A.ResNet50(**options)
    features = A.VGG16(False, None, input_shape=(48, 48, 3))
    yield "VGG16", "Caffe", compiled(keras.Model(features.input, head(features.output)), None)
    features = A.MobileNetV3Small((48, 48, 3), include_top=False, weights=None)
    yield "MobileNetV3", "0 to 255", transfer(features, lambda x: x, (48, 48, 3))


def fill(model, gain, first):
    """So that the scores neither saturate nor ignore the picture."""
    for weight in model.weights:
        shape, name = tuple(weight.shape), getattr(weight, "path", weight.name)
        values = np.resize(np.roll(SERIES, random.randint(1009)), shape)
        if "kernel" in name:
            inputs = shape[:2] if shape[3:] == (1,) else shape[:-1]
            values, first = values * first * np.sqrt(gain / np.prod(inputs)), 1
        else:
            values = 1 + values / 4 if "variance" in name or "gamma" in name else values / 10
        if shape and "seed" not in name:
            weight.assign(values.astype("float32"))
    for layer in model.layers:
        if isinstance(layer, L.Normalization):
            layer.finalize_state()  # it keeps a copy of its weights


def write(title, made, suffixes):
    answers = {}
    target = Path(__file__).with_name(f"{title}-{keras.__version__}.tar.xz")
    with TemporaryDirectory() as folder, tarfile.open(target, "w:xz", preset=2) as archive:
        for name, scaling, model in made:
            raw = scaling == "Caffe" or name == "transfer-resnet50"
            fill(model, GAINS.get(name, 4.5), 1 / 64 if raw else 1)
            if scaling:
                shape = [size or 224 for size in model.input_shape[1:]]
                pictures = np.random.RandomState(1).randint(0, 256, (2, *shape))
                pictures[1] //= 3
                batch = SCALINGS[scaling](pictures.astype("float32"))
                scores = np.asarray(model.predict_on_batch(batch)).tolist()
                answers[name] = {"scaling": scaling, "shape": shape, "scores": scores}
            for suffix in suffixes:
                try:
                    model.save(Path(folder, name + suffix))
                except TypeError as error:  # Keras cannot save some operations in both formats
                    print(name + suffix, error)
                    Path(folder, name + suffix).unlink(missing_ok=True)
        Path(folder, "answers.json").write_text(json.dumps(answers))
        for file in sorted(Path(folder).iterdir()):
            archive.add(file, file.name)


if __name__ == "__main__":
    write("pictures", networks(), [".h5", ".keras"])
    write("applications", applications(), [".keras" if THIRD else ".h5"])
