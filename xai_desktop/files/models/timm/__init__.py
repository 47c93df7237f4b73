"""timm's image classifiers: as ONNX graphs where that has been checked, else through timm."""
