"""Importing this turns ONNX Runtime's telemetry off, unless the user has asked for it."""

import os

# ONNX Runtime reads this once, when it is imported. Without it, it keeps a device id and uploads events.
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
if not os.environ.get(_NO_TELEMETRY):
    os.environ[_NO_TELEMETRY] = "1"


def is_telemetry_wanted() -> bool:
    return os.environ.get(_NO_TELEMETRY) == "0"
