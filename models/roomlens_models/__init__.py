"""Photo decoding, networks, training and inference. Nothing here knows of Spark or the lake."""

import os
import sys

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# OpenVINO and NNCF report usage through this package, and fall back to a silent stub when it cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
