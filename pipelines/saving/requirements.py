"""The oldest versions that run a checkpoint. setup.py, the cards and each checkpoint's code all take them from here."""

PYTHON = "3.11"
LIBRARIES = [
    "transformers>=5.13",
    "torch>=2.5",  # 2.4 imports ONNX Runtime before we can turn its telemetry off
]
INSTALL_COMMAND = "pip install " + " ".join(f"'{library}'" for library in LIBRARIES)
