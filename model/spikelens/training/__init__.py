"""Training: `train` is the entry point, and `recipes/` holds the shipped recipes."""

from spikelens.extras import require_extra

require_extra("torch")

from spikelens.training.recipe import Recipe, read_recipe
from spikelens.training.run import TrainingResult, train

__all__ = ["Recipe", "TrainingResult", "read_recipe", "train"]
