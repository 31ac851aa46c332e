"""Making a model folder smaller and faster, and measuring what that costs."""

from nutgraf.training.compress.comparison import Comparison
from nutgraf.training.compress.run import compress

__all__ = ["Comparison", "compress"]
