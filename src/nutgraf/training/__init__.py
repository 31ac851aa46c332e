"""Training and export: the only part of nutgraf that imports torch."""

from nutgraf.errors import require_extra

require_extra("train", "torch", "transformers", "accelerate", "safetensors", "onnx")
