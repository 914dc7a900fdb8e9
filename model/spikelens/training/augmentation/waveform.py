"""Transforms of the waveform, (batch, 1, samples): the room, its noise, and the recorder."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.training.augmentation.sampling import ClipSampler, convert_db_to_amplitude
from spikelens.training.augmentation.sources import RESPONSE_LENGTH

_NOISE_AMPLITUDE_RATIO = 1.13  # noise fills 1.28 s, and its level is set against a 1 s clip


def reverberate(
    sampler: ClipSampler, samples: Tensor, is_measured: Tensor, rooms: Tensor
) -> Tensor:
    """Play each clip in a room: one of `rooms` if `is_measured`, else a simulated one."""
    seconds = torch.arange(RESPONSE_LENGTH, device=samples.device) / SAMPLE_RATE
    response = _simulate_reflections(sampler, seconds)
    if len(rooms):
        indices = torch.randint(len(rooms), (len(samples), 1), device=samples.device)
        response = torch.where(is_measured, rooms[indices], response)
    # Most measured rooms are halls. A faster decay makes them classrooms.
    seconds_to_60_db = 0.12 + sampler.sample_uniform(0, 1) ** 1.5
    response = normalize(
        response * convert_db_to_amplitude(-60 * seconds / seconds_to_60_db), dim=2
    )
    direct_sound = convert_db_to_amplitude(sampler.sample_uniform(-8, 14))
    response[..., :1] += direct_sound.copysign(response[..., :1])
    size = 2 ** (samples.shape[2] + RESPONSE_LENGTH).bit_length()
    spectrum = torch.fft.rfft(samples, size) * torch.fft.rfft(response, size)
    return torch.fft.irfft(spectrum, size)[..., : samples.shape[2]]


def _simulate_reflections(sampler: ClipSampler, seconds: Tensor) -> Tensor:
    """Diffuse reflections after a short gap, with a few strong ones in the first 50 ms."""
    reflections = torch.randn(sampler.batch_size, 1, len(seconds), device=seconds.device)
    is_strong = (torch.rand_like(reflections) < 0.004) & (seconds < 0.05)
    has_begun = seconds > sampler.sample_uniform(0.001, 0.013)
    return reflections * has_begun * (1 + 12 * is_strong)


def add_noise(
    sampler: ClipSampler,
    samples: Tensor,
    level: Tensor,
    source: Tensor,
    snr_db: tuple[float, float],
) -> Tensor:
    """Add an excerpt of `source`, `snr_db` below `level`, which is the norm of the clean clip."""
    excerpts = source.unfold(0, samples.shape[2], 1)
    starts = torch.randint(len(excerpts), (len(samples), 1), device=samples.device)
    noise = normalize(excerpts[starts].float(), dim=2)
    gain = convert_db_to_amplitude(-sampler.sample_uniform(*snr_db))
    return torch.addcmul(samples, noise, level * gain * _NOISE_AMPLITUDE_RATIO)


def overload(sampler: ClipSampler, samples: Tensor, probability: float) -> Tensor:
    """Scale to a peak of 1, then amplify by up to 20 dB and clip."""
    gain = convert_db_to_amplitude(sampler.sample_uniform(0, 20) * sampler.sample_mask(probability))
    peak = samples.abs().amax(dim=2, keepdim=True).clamp_min(1e-9)
    return (samples * (gain / peak)).clamp(-1, 1)


def quantize(sampler: ClipSampler, samples: Tensor, probability: float) -> Tensor:
    """Round to about 15 bits, or with `probability` to between 4 and 8."""
    level_count = torch.where(sampler.sample_mask(probability), sampler.sample_uniform(8, 100), 2e4)
    return (samples * level_count).round() / level_count
