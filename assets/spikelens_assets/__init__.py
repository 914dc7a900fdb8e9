"""The pretrained models and example clips that ship inside the wheel."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
EXAMPLES = Path(__file__).parent / "examples"
STUDY = Path(__file__).parent / "study.json"
MODEL_CARD = Path(__file__).parent / "model-card.md"
