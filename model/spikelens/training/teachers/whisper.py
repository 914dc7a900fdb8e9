"""Whisper's encoder, cut to one second, with a linear head."""

import torch
from torch import nn
from transformers import WhisperModel
from transformers.audio_utils import mel_filter_bank
from transformers.utils.logging import disable_progress_bar

from spikelens.datasets.hub import limit_timeout
from spikelens.errors import SpikeLensError
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.spectrum import DIGITAL_SILENCE, FFT_BIN_COUNT
from spikelens.training.data import Batch
from spikelens.training.optimizer import create_adamw
from spikelens.training.teachers.base import FEATURE_STEP_COUNT, Teacher, TeacherOutput

_FRAME_COUNT, _POSITION_COUNT = 100, 50  # One second. The encoder halves the frame rate.
_ENCODER_RATE, _HEAD_RATE, _WEIGHT_DECAY = 2e-4, 2e-3, 0.05


class WhisperTeacher(Teacher):
    filters: torch.Tensor

    def __init__(self, name: str, class_count: int, dtype: torch.dtype) -> None:
        """`name` is a model on huggingface.co, such as "openai/whisper-base", or a directory."""
        super().__init__(dtype)
        disable_progress_bar()
        limit_timeout()
        try:
            self.encoder = WhisperModel.from_pretrained(name, dtype=torch.float32).encoder
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise SpikeLensError(f"Cannot load teacher.model {name!r}: {reason}") from error
        config = self.encoder.config
        config.max_source_positions = _POSITION_COUNT
        positions = self.encoder.embed_positions.weight[:_POSITION_COUNT].detach().clone()
        self.encoder.embed_positions = nn.Embedding.from_pretrained(positions, freeze=False)
        self.middle_layer = round(config.encoder_layers * 2 / 3)
        self.middle_size = self.last_size = config.d_model
        self.head = nn.Linear(config.d_model, class_count)
        filters = mel_filter_bank(
            FFT_BIN_COUNT, config.num_mel_bins, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney"
        )
        self.register_buffer("filters", torch.from_numpy(filters).float(), persistent=False)

    def compute_output(self, batch: Batch) -> TeacherOutput:
        assert batch.power is not None
        mel_power = (batch.power[:, :_FRAME_COUNT] @ self.filters).float()
        peak = mel_power.amax(dim=(1, 2), keepdim=True).clamp_min(DIGITAL_SILENCE)
        # Whisper's own scale: 80 dB of range, with the peak of ordinary speech near 1.3.
        features = (mel_power / peak).clamp_min(1e-8).log10() / 4 + 1.3
        output = self.encoder(features.mT, output_hidden_states=True)
        middle = output.hidden_states[self.middle_layer]
        middle = middle.unflatten(1, (FEATURE_STEP_COUNT, -1)).mean(dim=2)
        last = output.last_hidden_state.mean(dim=1)
        return TeacherOutput(middle, last, self.head(last))

    def create_optimizers(self) -> list[torch.optim.Optimizer]:
        groups = [
            {
                "params": self.encoder.parameters(),
                "lr": _ENCODER_RATE,
                "weight_decay": _WEIGHT_DECAY,
            },
            {"params": self.head.parameters(), "lr": _HEAD_RATE},
        ]
        return [create_adamw(groups)]
