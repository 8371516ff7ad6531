"""The runtimes that a caller may ask for. The command line lists them without importing any."""

RUNTIMES = ["onnx", "torch"]
