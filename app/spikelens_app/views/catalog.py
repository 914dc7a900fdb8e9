"""The models and examples on offer, and the run that a request describes."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.result import Analysis
from spikelens.checkpoint import list_pretrained_models, read_checkpoint
from spikelens.errors import SpikeLensError
from spikelens.examples import example_path, get_examples
from spikelens.frontend.recording import Recording, read_recording
from spikelens.frontend.samples import DEFAULT_LIMITS, Limits
from spikelens.inference.classifier import Classifier, load
from spikelens_app.views.requests import AnalysisRequest, ModelDescription, Region


@dataclass(frozen=True)
class Run:
    classifier: Classifier
    analysis: Analysis
    request: AnalysisRequest


class ModelCatalog:
    """It caches models and what follows from them, and nothing from any request."""

    def __init__(self, default_model: str | None, limits: Limits = DEFAULT_LIMITS) -> None:
        self.limits = limits
        self.default = load(default_model)
        pretrained_names = list_pretrained_models()
        is_pretrained = default_model is None or default_model in pretrained_names
        self.default_name = Path(default_model or self.default.name).name
        self.titles = {name: read_checkpoint(name).metadata.title for name in pretrained_names}
        if not is_pretrained:
            self.titles.pop(self.default_name, None)
            self.titles = {self.default_name: self.default_name} | self.titles
        self._classifiers = {self.default_name: self.default}
        self._neuron_orders: dict[str, NDArray[np.intp]] = {}
        # This also compiles the kernel, and refuses a model that does not take audio.
        self.get_neuron_order(self.default_name)

    def get_classifier(self, model: ModelDescription) -> Classifier:
        classifier = self._get_base_classifier(model.name)
        if model.taught_words:
            words = [payload.to_taught_word() for payload in model.taught_words]
            classifier = classifier.with_taught_words(words)
        if model.overrides:
            classifier = classifier.altered(
                model.overrides.junctions, delays=model.overrides.delays
            )
        return classifier

    def get_neuron_order(self, model_name: str) -> NDArray[np.intp]:
        """Return the hidden neuron in each row of the model's rasters, from the bottom."""
        if model_name not in self._neuron_orders:
            classifier = self._get_base_classifier(model_name)
            self._neuron_orders[model_name] = _compute_neuron_order(classifier)
        return self._neuron_orders[model_name]

    def run(self, request: AnalysisRequest) -> Run:
        classifier = self.get_classifier(request.model)
        if request.segment:
            analysis = classifier.analyze_segment(request.segment.to_segment())
        else:
            analysis = classifier.analyze_recording(read_example(request.example))
        if request.silenced:
            mask = _build_mask(request.silenced, analysis.decibels.shape)
            analysis = classifier.analyze_segment(analysis.segment, silenced=mask)
        if request.energy_constants:
            energy = replace(analysis.energy, **request.energy_constants.model_dump())
            analysis = replace(analysis, energy=energy)
        return Run(classifier, analysis, request)

    def _get_base_classifier(self, name: str) -> Classifier:
        # Only listed names are loaded, so that a request cannot name a path.
        if name not in self.titles:
            raise SpikeLensError("This server has no such model.")
        if name not in self._classifiers:
            self._classifiers[name] = load(name)
        return self._classifiers[name]


@cache
def read_example(name: str) -> Recording:
    if name not in get_examples():
        raise SpikeLensError("This server has no such example.")
    return read_recording(example_path(name))


def _build_mask(regions: tuple[Region, ...], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    mask = np.zeros(shape, bool)
    for first_step, end_step, first_band, end_band in regions:
        mask[first_step:end_step, first_band:end_band] = True
    return mask


def _compute_neuron_order(classifier: Classifier) -> NDArray[np.intp]:
    """Sort neurons by their mean spike time over the example clips.

    NAR adds neurons of equal index, so one order serves every hidden stage.
    """
    width = classifier.metadata.network.width
    time_sums, spike_counts = np.zeros(width), np.zeros(width)
    for name in get_examples():
        analysis = classifier.analyze_recording(read_example(name))
        for stage in analysis.stages:
            if stage.kind == "module":
                time_sums += np.linspace(0, 1, stage.steps) @ stage.values
                spike_counts += stage.values.sum(axis=0)
    mean_times = np.divide(time_sums, spike_counts, out=np.ones(width), where=spike_counts > 0)
    return np.argsort(mean_times, kind="stable")
