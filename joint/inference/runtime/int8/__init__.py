"""Layers in int8, for a CPU. ONNX Runtime runs them.

Values are scaled by their token's range, or their window's. The usual dynamic quantisation scales a whole batch at
once, which is coarser, and lets one document change another's result.
"""

from joint.inference.runtime.int8.layers import Int8Layers
from joint.inference.runtime.int8.transformer import window_reader

__all__ = ["Int8Layers", "window_reader"]
