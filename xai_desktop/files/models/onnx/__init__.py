"""ONNX models of tables, text and images, run by onnxruntime."""

import os

# onnxruntime reports to its maker over the network unless this is set before it starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
