"""skl2onnx, which makes the ONNX files that the tests read."""

from unittest import mock

from sklearn import linear_model

# skl2onnx 1.20 imports two classes that scikit-learn 1.10 has dropped. No test uses them.
_DROPPED = ("PassiveAggressiveClassifier", "PassiveAggressiveRegressor")
_STAND_INS = {name: type(name, (), {}) for name in _DROPPED if not hasattr(linear_model, name)}

with mock.patch.dict(vars(linear_model), _STAND_INS):
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType, StringTensorType

__all__ = ["FloatTensorType", "StringTensorType", "to_onnx"]
