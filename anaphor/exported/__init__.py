"""A span model as a folder of ONNX graphs, which runs without torch or transformers."""
