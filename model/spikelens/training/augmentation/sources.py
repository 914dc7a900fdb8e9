"""The noises and impulse responses that the waveform transforms draw from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.training.augmentation.sampling import ClipSampler, convert_db_to_amplitude

RESPONSE_LENGTH = SAMPLE_RATE * 6 // 10
_NOISE_LENGTH = 2**15  # samples in each generated noise
_NOISE_COUNT = 128
_BABBLE_RATIO = 0.22  # the length of babble over that of the recorded noise
_MIN_BABBLE_COUNT = 16
_BABBLE_VOICE_COUNTS = (3, 9)


@dataclass(frozen=True, eq=False)
class Sources:
    """Each noise is one long float16 signal. `rooms` is (count, RESPONSE_LENGTH)."""

    noise: Tensor
    hiss: Tensor
    rumble: Tensor
    rooms: Tensor

    @classmethod
    def from_recordings(
        cls,
        noise: Sequence[NDArray[np.floating]],
        speech: Sequence[NDArray[np.floating]],
        rooms: Sequence[NDArray[np.floating]],
        device: torch.device,
    ) -> Self:
        """Babble, mixed from `speech`, joins `noise`. With neither, hiss takes their place."""
        hiss = _generate_hiss()
        parts = [torch.from_numpy(samples).half() for samples in noise]
        if speech:
            babble_count = round(_BABBLE_RATIO * sum(map(len, parts)) / _NOISE_LENGTH)
            parts += _mix_babble(speech, max(babble_count, _MIN_BABBLE_COUNT))
        if sum(map(len, parts)) < _NOISE_LENGTH:
            parts.append(hiss)
        responses = torch.zeros(len(rooms), RESPONSE_LENGTH)
        for response, samples in zip(responses, rooms, strict=True):
            from_direct_sound = samples[np.abs(samples).argmax() :][:RESPONSE_LENGTH]
            response[: len(from_direct_sound)] = torch.from_numpy(from_direct_sound)
        signals = (torch.cat(parts), hiss, _generate_rumble(), responses)
        return cls(*(signal.to(device) for signal in signals))


def _mix_babble(speech: Sequence[NDArray[np.floating]], count: int) -> list[Tensor]:
    """Several people talking at once."""
    voices = torch.cat([torch.from_numpy(samples).half() for samples in speech])
    voices = voices.repeat(_NOISE_LENGTH // len(voices) + 1)
    excerpts = voices.unfold(0, _NOISE_LENGTH, 1)
    fewest, most = _BABBLE_VOICE_COUNTS
    voice_counts = torch.randint(fewest, most + 1, (count,)).tolist()
    starts = (torch.randint(len(excerpts), (voice_count,)) for voice_count in voice_counts)
    return [normalize(excerpts[start].float()).sum(dim=0).half() for start in starts]


def _generate_hiss() -> Tensor:
    """Steady noise of many colours, some of it with mains hum."""
    sampler, hz = _create_sampler_and_frequencies()
    octaves = (hz + 40).log2()
    gain_db = octaves * sampler.sample_uniform(-5.7, 0.9)
    for cycles in (1, 2, 3):
        ripple = (octaves * cycles * 0.8 + sampler.sample_uniform(0, 7)).cos()
        gain_db += ripple * sampler.sample_uniform(0, 6)
    has_hum = sampler.sample_uniform(0, 1) < 0.3
    hum = _mask_mains_harmonics(sampler, hz) * torch.rand_like(gain_db) * 200 / (hz + 200)
    hum_gain = 1 + has_hum * hum * sampler.sample_uniform(0, 60)
    return _filter_white_noise(convert_db_to_amplitude(gain_db) * hum_gain)


def _generate_rumble() -> Tensor:
    """Noise or mains hum below about 50 to 180 Hz."""
    sampler, hz = _create_sampler_and_frequencies()
    low_pass = 1 / (1 + (hz / sampler.sample_uniform(50, 180)) ** sampler.sample_uniform(2, 6))
    is_hum = sampler.sample_uniform(0, 1) < 0.4
    comb = torch.where(is_hum, _mask_mains_harmonics(sampler, hz) + 1e-3, 1)
    return _filter_white_noise(low_pass * comb)


def _create_sampler_and_frequencies() -> tuple[ClipSampler, Tensor]:
    hz = torch.fft.rfftfreq(_NOISE_LENGTH, 1 / SAMPLE_RATE)
    return ClipSampler(_NOISE_COUNT, hz.device), hz


def _mask_mains_harmonics(sampler: ClipSampler, hz: Tensor) -> Tensor:
    mains_hz = torch.where(sampler.sample_uniform(0, 1) < 0.5, 50, 60)
    return (hz + 1) % mains_hz < 1


def _filter_white_noise(gain: Tensor) -> Tensor:
    noise = torch.fft.irfft(torch.randn(gain.shape, dtype=torch.complex64) * gain)
    return (noise / noise.std(dim=2, keepdim=True)).flatten().half()
