"""`frontend.encoder.Encoder` for batches of tensors, so that it runs on the training device."""

import torch
from torch import Tensor

from spikelens.frontend.encoder import CLICK_FRAMES, WORD_FRAMES, Encoder
from spikelens.frontend.spectrum import (
    DIGITAL_SILENCE,
    FFT_SIZE,
    FRAMES_PER_CLIP,
    HOP_LENGTH,
    WINDOW_LENGTH,
)


def compute_power_spectra(samples: Tensor) -> Tensor:
    """Map (batch, samples) to the power of each whole frame, (batch, frames, bins)."""
    frames = samples.unfold(1, WINDOW_LENGTH, HOP_LENGTH)
    frames = frames - frames.mean(dim=2, keepdim=True)
    frames *= torch.hann_window(WINDOW_LENGTH, device=samples.device)
    spectra = torch.fft.rfft(frames, FFT_SIZE)
    return spectra.real.square() + spectra.imag.square()


class TorchEncoder:
    def __init__(self, encoder: Encoder, device: torch.device) -> None:
        self.config = config = encoder.config
        self.filters = torch.tensor(encoder.filters, device=device).T
        self.thresholds_db = torch.tensor(encoder.thresholds_db, device=device)
        self.tilt = torch.logspace(0, config.tilt_db / 10, config.bands, device=device)

    def compute_decibels(self, power: Tensor) -> Tensor:
        """Map power spectra, (batch, frames, bins), to mel decibels, (batch, frames, bands)."""
        mel_power = power @ self.filters
        nonsilent_mask = mel_power.amax(dim=2, keepdim=True) > DIGITAL_SILENCE * 0.1
        mel_power = mel_power * nonsilent_mask
        frame_count = nonsilent_mask.sum(dim=1, keepdim=True)
        floor_rank = FRAMES_PER_CLIP - frame_count + (frame_count - WORD_FRAMES) // 3
        floor_rank = floor_rank.clamp_min(0).expand(-1, 1, self.config.bands)
        noise_floor = mel_power.sort(dim=1).values.gather(1, floor_rank)
        mel_power = (mel_power - noise_floor).clamp_min(0) * self.tilt
        peak = mel_power.amax(dim=2).topk(CLICK_FRAMES).values[:, -1, None, None]
        return 10 * (mel_power / peak.clamp_min(DIGITAL_SILENCE)).clamp(1e-15, 1).log10()

    def encode(self, decibels: Tensor) -> Tensor:
        """Return the network's input, (steps, batch, inputs)."""
        decibels = decibels.transpose(0, 1).contiguous()
        if self.config.code == "analogue":
            return (decibels / self.config.range_db + 1).clamp_min(0)
        return (decibels[..., None] > self.thresholds_db).flatten(2).float()
