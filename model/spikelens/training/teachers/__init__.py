"""The conventional networks that a recipe's `teacher.model` names."""

import torch

from spikelens.extras import require_extra
from spikelens.training.config import CONVOLUTIONAL_TEACHER
from spikelens.training.device import select_dtype
from spikelens.training.recipe import Recipe
from spikelens.training.teachers.base import Teacher
from spikelens.training.teachers.convolutional import ConvolutionalTeacher


def create_teacher(recipe: Recipe, class_count: int, device: torch.device) -> Teacher:
    config, dtype = recipe.teacher, select_dtype(device)
    if config.model == CONVOLUTIONAL_TEACHER:
        bands = recipe.front_end.bands
        return ConvolutionalTeacher(bands, class_count, config.blocks, dtype).to(device)
    require_extra("synthesis")
    from spikelens.training.teachers.whisper import WhisperTeacher

    return WhisperTeacher(config.model, class_count, dtype).to(device)
