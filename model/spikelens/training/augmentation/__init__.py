"""Other voices, rooms, microphones and noise, made from those that the data set has."""

from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

from spikelens.frontend.spectrum import HOP_LENGTH, WINDOW_LENGTH
from spikelens.training.augmentation import spectrum, waveform
from spikelens.training.augmentation.sampling import ClipSampler, convert_db_to_power
from spikelens.training.augmentation.sources import Sources
from spikelens.training.config import AugmentationConfig
from spikelens.training.front_end import TorchEncoder, compute_power_spectra

_CONTEXT_FRAMES = 13  # on each side of the clip, for noise and echo when the tempo is faster
_HISS_SNR_DB, _RUMBLE_SNR_DB = (4, 40), (-22, 10)
_MAX_ECHO_FRAMES = 15
_FRAME_MASK_RATIO = 0.8  # of the probability of masking bands


@dataclass(frozen=True, eq=False)
class Augmenter:
    config: AugmentationConfig
    sources: Sources
    encoder: TorchEncoder

    @torch.no_grad()
    def augment(self, windows: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """The power spectra and the mel decibels of augmented copies of `windows`.

        `windows` is (batch, samples). `spans` is (batch, 2): each sound's first and last frame.
        """
        config = self.config
        sampler = ClipSampler(len(windows), windows.device)
        room_draw = sampler.sample_uniform(0, 1) / sampler.strength
        has_room = room_draw < config.rerecorded + config.reverberation

        padding = _CONTEXT_FRAMES * HOP_LENGTH + WINDOW_LENGTH // 2
        samples = pad(windows.float(), (padding, padding))[:, None]
        is_measured = room_draw < config.rerecorded
        reverberate = partial(waveform.reverberate, rooms=self.sources.rooms)
        samples = sampler.transform_selected(has_room, reverberate, samples, is_measured)
        samples = self._apply_recorder(samples, sampler)

        time_grid = spectrum.sample_time_grid(sampler, config.stretch, config.half_speed)
        power = spectrum.resample_time(compute_power_spectra(samples[:, 0]), time_grid)
        power = spectrum.warp_frequency(sampler, power, config.warp)

        frames_before = spans[:, :1, None] - time_grid
        frames_after = time_grid - spans[:, 1:, None]
        is_noise = (frames_before > 2) | (frames_after > 6)
        is_suppressed = sampler.sample_mask(config.noise_suppression)
        power = sampler.transform_selected(is_suppressed, spectrum.suppress_noise, power, is_noise)
        power = self._apply_frequency_response(power, sampler)
        power = self._apply_dynamics(power, sampler)
        power = spectrum.add_click(sampler, power, config.clicks)

        frames_after -= has_room * sampler.sample_uniform(0, _MAX_ECHO_FRAMES)
        in_margin = spectrum.sample_margin_mask(
            sampler, frames_before, frames_after, config.trimmed
        )
        is_dropped = spectrum.sample_dropped_frames(sampler, config.masked * _FRAME_MASK_RATIO)
        power *= in_margin & ~is_dropped
        decibels = self.encoder.compute_decibels(power)
        return power, spectrum.change_contrast(sampler, decibels, config.contrast)

    def _apply_recorder(self, samples: Tensor, sampler: ClipSampler) -> Tensor:
        config, sources = self.config, self.sources
        noises = (
            (sources.noise, config.noise_db, config.noise),
            (sources.hiss, _HISS_SNR_DB, config.hiss),
            (sources.rumble, _RUMBLE_SNR_DB, config.rumble),
        )
        level = samples.norm(dim=2, keepdim=True)
        for source, snr_db, probability in noises:
            add_noise = partial(waveform.add_noise, source=source, snr_db=snr_db)
            is_noisy = sampler.sample_mask(probability)
            samples = sampler.transform_selected(is_noisy, add_noise, samples, level)
        samples = waveform.overload(sampler, samples, config.overload)
        return waveform.quantize(sampler, samples, config.quantization)

    def _apply_frequency_response(self, power: Tensor, sampler: ClipSampler) -> Tensor:
        gain_db = (
            spectrum.sample_equalizer_db(sampler, self.config.equaliser_db)
            + spectrum.sample_low_pass_db(sampler, self.config.narrowband)
            + spectrum.sample_high_pass_db(sampler, self.config.high_pass)
            + spectrum.sample_band_mask_db(sampler, self.config.masked)
        )
        return power * convert_db_to_power(gain_db)

    def _apply_dynamics(self, power: Tensor, sampler: ClipSampler) -> Tensor:
        level_db = spectrum.compute_level_db(power)
        gain_db = (
            spectrum.sample_gate_db(sampler, level_db, self.config.gate)
            + spectrum.sample_gain_control_db(sampler, level_db, self.config.gain_control)
            + spectrum.sample_emphasis_db(sampler, self.config.contrast)
            + spectrum.sample_fricative_loss_db(sampler, power, self.config.lost_fricatives)
        )
        return power * convert_db_to_power(gain_db)
