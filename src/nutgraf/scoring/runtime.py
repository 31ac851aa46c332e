"""ONNX Runtime, imported with its telemetry off. Import it from here and nowhere else.

Its official builds report to their maker over the network and store a device id. Only this
variable stops that wholly. It is read on import, so the environment is put back afterwards.
"""

import os

_SWITCH = "ORT_DISABLE_TELEMETRY"

_user_decides = _SWITCH in os.environ
os.environ.setdefault(_SWITCH, "1")
try:
    import onnxruntime
finally:
    if not _user_decides:
        del os.environ[_SWITCH]

__all__ = ["onnxruntime"]
