"""Figures of the sound, before it becomes spikes."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.spec import (
    Axis,
    Cells,
    Figure,
    KeyEntry,
    Labels,
    Layer,
    Line,
    Panel,
    Points,
    Rectangles,
)
from spikelens.arrays import FloatArray
from spikelens.frontend.encoder import Encoder
from spikelens.frontend.spectrum import STEP_MS

if TYPE_CHECKING:
    from spikelens.analysis.result import Analysis

_DISPLAY_RANGE_DB = 60
_WAVEFORM_COLUMNS = 250
_FREQUENCY_TICKS_HZ = (250, 1000, 2000, 4000, 7000)
_MIN_PEAK_AMPLITUDE = 1e-4


def quantize_levels(fractions: NDArray[np.floating]) -> NDArray[np.uint8]:
    """Map values from 0 to 1 onto the 256 levels of a `Cells` layer."""
    return np.round(np.clip(fractions, 0, 1) * 255).astype(np.uint8)


def build_spectrogram_panel(analysis: Analysis, band_hz: FloatArray | None = None) -> Panel:
    """Return the mel spectrogram. Its axis is in Hz if `band_hz` gives the bands' centres."""
    step_count, band_count = analysis.decibels.shape
    levels = quantize_levels(analysis.decibels / _DISPLAY_RANGE_DB + 1)
    y_axis = Axis(0, band_count, "band", cells=True)
    if band_hz is not None:
        positions = np.interp(_FREQUENCY_TICKS_HZ, band_hz, np.arange(band_count) + 0.5)
        labels = [f"{frequency / 1000:g}" for frequency in _FREQUENCY_TICKS_HZ]
        y_axis = Axis(0, band_count, "kHz", list(zip(positions.tolist(), labels, strict=True)))
    x_axis = Axis(0, step_count, "step", cells=True, step_ms=STEP_MS)
    return Panel(x_axis, y_axis, [Cells(levels, "level")], "Spectrogram")


def build_sound_figure(analysis: Analysis, band_hz: FloatArray) -> Figure:
    """Return the waveform beside its spectrogram."""
    spectrogram = build_spectrogram_panel(analysis, band_hz)
    step_count, band_count = analysis.decibels.shape
    columns = analysis.segment.window.reshape(_WAVEFORM_COLUMNS, -1)
    columns = columns / max(np.abs(columns).max(), _MIN_PEAK_AMPLITUDE)
    # Frame n is centred on its first sample, so the samples run from the first to the last centre.
    edges = np.linspace(0.5, step_count - 0.5, _WAVEFORM_COLUMNS + 1)
    layers: list[Layer] = [
        Line([0, step_count], [0, 0], "grid", 1),
        Rectangles(edges[:-1], columns.min(axis=1), edges[1:], columns.max(axis=1), "accent"),
    ]
    waveform = Panel(spectrogram.x, Axis(-1.05, 1.05, "air pressure", ticks=()), layers, "Waveform")
    caption = f"1 second → {step_count} steps of {STEP_MS} ms × {band_count} bands"
    return Figure(
        "sound",
        "One second of sound, split by pitch",
        [waveform, spectrogram],
        caption,
        [KeyEntry("louder", "text")],
        f"The waveform and the mel spectrogram. {caption}.",
    )


def build_band_figure(analysis: Analysis, encoder: Encoder, neuron: int) -> Figure:
    """Return the level of the band that feeds input `neuron`, with its neurons' thresholds."""
    inputs = analysis.stages[0].values
    spectrogram = build_spectrogram_panel(analysis)
    neurons_per_band = inputs.shape[1] // encoder.config.bands
    band = neuron // neurons_per_band
    floor_db = -encoder.config.range_db - 5
    steps = np.arange(len(inputs)) + 0.5
    layers: list[Layer] = []
    key = [KeyEntry("level", "text", "line")]
    if encoder.config.code == "thresholds":
        key += [KeyEntry("threshold", "textMuted", "dash"), KeyEntry("spike", "spike1")]
        for index, threshold in enumerate(encoder.thresholds_db[band], band * neurons_per_band):
            spike_steps = steps[inputs[:, index] > 0]
            layers += [
                Line([0, len(inputs)], [threshold, threshold], "textMuted", 1, dashed=True),
                Points(spike_steps, np.full(len(spike_steps), threshold), "spike1", 5, "square"),
                Labels([1], [threshold + 4], [f"neuron {index}"], "textMuted", "start"),
            ]
    layers.append(Line(steps, np.maximum(analysis.decibels[:, band], floor_db), "text"))
    title = f"The band near {encoder.band_hz[band]:,.0f} Hz"
    panel = Panel(spectrogram.x, Axis(floor_db, 6, "dB from the peak"), layers, title)
    description = f"{title}: its level at each step, and the input neurons that it drives."
    return Figure("band", "How a band's level becomes the input", [panel], "", key, description)
