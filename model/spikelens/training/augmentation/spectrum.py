"""Transforms of the power spectrum, (batch, frames, bins): the speaker and the device.

A function named `sample_*_db` returns a gain in decibels, which broadcasts against the spectrum.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.spectrum import FFT_BIN_COUNT, FRAMES_PER_CLIP
from spikelens.training.augmentation.sampling import ClipSampler, convert_db_to_power

_NYQUIST_HZ = SAMPLE_RATE / 2
_EQUALIZER_BAND_COUNT = 64
_FRICATIVE_BIN = 80  # 2.5 kHz
_MASK_DB = -60
_EPSILON = 1e-12


def sample_time_grid(sampler: ClipSampler, stretch: float, half_speed: float) -> Tensor:
    """The source frame of each output frame, (batch, frames, 1): another tempo and rhythm."""
    middle = FRAMES_PER_CLIP // 2
    log_tempo = torch.where(
        sampler.sample_mask(half_speed),
        sampler.sample_uniform(-0.75, -0.42),
        sampler.sample_scaled(-stretch, 0.8 * stretch),
    )
    from_middle = _build_frame_axis(sampler) - middle + sampler.sample_uniform(-8, 8)
    rhythm = sampler.sample_curve(FRAMES_PER_CLIP, 5).mT * 6.2 * stretch
    return middle + from_middle * log_tempo.exp() + rhythm


def resample_time(power: Tensor, time_grid: Tensor) -> Tensor:
    """Interpolate linearly. `power` has as many frames before the clip's second as after it."""
    margin = (power.shape[1] - FRAMES_PER_CLIP) // 2
    source_frames = torch.arange(power.shape[1], device=power.device) - margin
    return (1 - (time_grid - source_frames).abs()).clamp_min(0) @ power


def warp_frequency(sampler: ClipSampler, power: Tensor, warp: float) -> Tensor:
    """Another pitch and length of vocal tract."""
    log_scale = (
        sampler.sample_scaled(-warp, warp) + sampler.sample_curve(FFT_BIN_COUNT, 3) * warp / 4.3
    )
    bins = torch.arange(FFT_BIN_COUNT, device=power.device)
    frequency_grid = (bins * log_scale.exp()).clamp(0, FFT_BIN_COUNT - 1.01)
    below = frequency_grid.long().expand_as(power)
    lower, upper = power.gather(2, below), power[..., 1:].gather(2, below)
    return torch.lerp(lower, upper, frequency_grid.frac())


def suppress_noise(sampler: ClipSampler, power: Tensor, is_noise: Tensor) -> Tensor:
    """Spectral subtraction, as laptops apply it, of the mean of the frames in `is_noise`."""
    weights = is_noise / is_noise.sum(dim=1, keepdim=True).clamp_min(1)
    over_subtraction = sampler.sample_uniform(1, 6)
    noise_power = (weights.mT @ power) * over_subtraction
    smoothed = avg_pool2d(power, 3, stride=1, padding=1)
    min_gain = convert_db_to_power(sampler.sample_uniform(-22, -5))
    gain = torch.maximum(1 - noise_power / (smoothed + _EPSILON), min_gain)
    return power * gain.square()


def sample_equalizer_db(sampler: ClipSampler, equaliser_db: float) -> Tensor:
    """A microphone's frequency response: a smooth curve and a tilt, on the mel scale."""
    bands = _build_band_axis(sampler)
    curve = sampler.sample_curve(_EQUALIZER_BAND_COUNT, 8)[..., bands]
    tilt = sampler.sample_scaled(-3.7, 3.7) * bands / _EQUALIZER_BAND_COUNT
    return (curve + tilt) * equaliser_db


def sample_low_pass_db(sampler: ClipSampler, probability: float) -> Tensor:
    """A narrow band. More than half are telephones, which stop just below 4 kHz."""
    cutoff_hz = torch.where(
        sampler.sample_uniform(0, 1) < 0.55,
        sampler.sample_uniform(3300, 3950),
        sampler.sample_uniform(4000, 7500),
    )
    db_per_hz = sampler.sample_uniform(0.02, 0.2)
    attenuation_db = ((_build_hz_axis(sampler) - cutoff_hz) * db_per_hz).clamp(0, 90)
    return -attenuation_db * sampler.sample_mask(probability)


def sample_high_pass_db(sampler: ClipSampler, probability: float) -> Tensor:
    cutoff_hz = sampler.sample_uniform(80, 500)
    octaves_below = (cutoff_hz / (_build_hz_axis(sampler) + 10)).log2().clamp_min(0)
    return -octaves_below * sampler.sample_uniform(6, 24) * sampler.sample_mask(probability)


def sample_band_mask_db(sampler: ClipSampler, probability: float) -> Tensor:
    distance = (_build_band_axis(sampler) - sampler.sample_uniform(0, _EQUALIZER_BAND_COUNT)).abs()
    is_masked = distance < sampler.sample_uniform(0, 4)
    return _MASK_DB * (is_masked & sampler.sample_mask(probability))


def compute_level_db(power: Tensor) -> Tensor:
    """Each frame's level over 50 ms, relative to the clip's highest, (batch, frames, 1)."""
    smoothed = avg_pool2d(power.sum(dim=2, keepdim=True), (5, 1), stride=1, padding=(2, 0))
    level_db = 10 * (smoothed + _EPSILON).log10()
    return level_db - level_db.amax(dim=1, keepdim=True)


def sample_gate_db(sampler: ClipSampler, level_db: Tensor, probability: float) -> Tensor:
    """A noise gate, which lowers the frames under its threshold."""
    above_threshold_db = level_db - sampler.sample_uniform(-35, -14)
    gain_db = (above_threshold_db * sampler.sample_uniform(0.4, 2.5)).clamp(-45, 0)
    return gain_db * sampler.sample_mask(probability)


def sample_gain_control_db(sampler: ClipSampler, level_db: Tensor, probability: float) -> Tensor:
    """Automatic gain control, which raises the quiet frames."""
    gain_db = -level_db.clamp_min(-25) * sampler.sample_uniform(0.2, 0.6)
    return gain_db * sampler.sample_mask(probability)


def sample_emphasis_db(sampler: ClipSampler, contrast: float) -> Tensor:
    """Another stress on the parts of the word."""
    return sampler.sample_curve(FRAMES_PER_CLIP, 7).mT * 10 * contrast


def sample_fricative_loss_db(sampler: ClipSampler, power: Tensor, probability: float) -> Tensor:
    """Unvoiced frames are lowered, as by a noise suppressor that mistakes them for hiss."""
    high_power = power[..., _FRICATIVE_BIN:].sum(dim=2, keepdim=True)
    unvoiced_fraction = high_power / (power.sum(dim=2, keepdim=True) + _EPSILON)
    return -unvoiced_fraction * sampler.sample_uniform(5, 30) * sampler.sample_mask(probability)


def add_click(sampler: ClipSampler, power: Tensor, probability: float) -> Tensor:
    envelope = (-2 * _sample_frame_distance(sampler)).exp()
    colour = (_build_hz_axis(sampler) / 1000 + 0.2) ** sampler.sample_uniform(-2, 0)
    gain = convert_db_to_power(sampler.sample_uniform(-15, 12)) * sampler.sample_mask(probability)
    return torch.addcmul(power, envelope * gain * power.mean(dim=(1, 2), keepdim=True), colour)


def sample_margin_mask(
    sampler: ClipSampler, frames_before: Tensor, frames_after: Tensor, probability: float
) -> Tensor:
    """The frames in a margin around the word, which with `probability` is cut short.

    `frames_before` and `frames_after` are each frame's distance from the word's start and end.
    """
    is_trimmed = sampler.sample_mask(probability)
    margin_before, margin_after = (
        torch.where(is_trimmed, sampler.sample_uniform(-2, 6), sampler.sample_uniform(12, 40))
        for _ in range(2)
    )
    return (frames_before <= margin_before) & (frames_after <= margin_after)


def sample_dropped_frames(sampler: ClipSampler, probability: float) -> Tensor:
    """A gap of up to 60 ms."""
    is_near = _sample_frame_distance(sampler) < sampler.sample_uniform(0, 3)
    return is_near & sampler.sample_mask(probability)


def change_contrast(sampler: ClipSampler, decibels: Tensor, contrast: float) -> Tensor:
    scale = 1 + sampler.sample_scaled(-contrast, contrast)
    return decibels * scale + sampler.sample_scaled(-contrast, contrast) * 20


def _sample_frame_distance(sampler: ClipSampler) -> Tensor:
    """Each frame's distance from a random moment."""
    return (_build_frame_axis(sampler) - sampler.sample_uniform(0, FRAMES_PER_CLIP)).abs()


def _build_frame_axis(sampler: ClipSampler) -> Tensor:
    return torch.arange(FRAMES_PER_CLIP, device=sampler.device)[:, None]


def _build_hz_axis(sampler: ClipSampler) -> Tensor:
    return torch.linspace(0, _NYQUIST_HZ, FFT_BIN_COUNT, device=sampler.device)


def _build_band_axis(sampler: ClipSampler) -> Tensor:
    """The index of each bin's band, of bands that are equally wide on the mel scale."""
    fraction = (_build_hz_axis(sampler) / 700).log1p() / math.log1p(_NYQUIST_HZ / 700)
    return (fraction * (_EQUALIZER_BAND_COUNT - 1)).round().long()
