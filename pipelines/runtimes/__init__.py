"""From arrays to scores: one interface, in torch or in ONNX Runtime."""
