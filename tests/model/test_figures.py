"""`Analysis.plot`, and the specification that it shares with the page."""

import subprocess
import sys

import numpy as np
import plotly.io
import pytest

from model_helpers import build_random_model
from spikelens import SpikeLensError
from spikelens.analysis.attribution import compute_votes
from spikelens.analysis.figures.attribution import build_vote_figure
from spikelens.analysis.figures.captions import format_stage_title
from spikelens.analysis.figures.neuron import build_delay_figure, build_synapse_figure
from spikelens.analysis.figures.palette import PALETTE
from spikelens.examples import example_path
from spikelens.network import Junction


@pytest.fixture(scope="module")
def analysis(model):
    return model.analyze(example_path("stop"))


def get_heatmaps(figure):
    return [trace for trace in figure.data if trace.type == "heatmap"]


def test_network_plot_holds_every_stage(analysis):
    figure = analysis.plot()
    sound, *rasters = get_heatmaps(figure)
    assert sound.z.shape == (64, 101)
    assert [raster.name for raster in rasters] == [stage.name for stage in analysis.stages[:-1]]
    for raster in rasters:
        assert np.array_equal(raster.z.T, analysis.stage(raster.name).values)
    assert "stop" in figure.layout.title.text
    assert rasters[0].colorscale[1][1] == PALETTE["spike1"].light


@pytest.mark.parametrize("stage", [None, "input", "module2", "nar7", "tr1"])
def test_every_cell_of_a_large_model_has_a_pixel(model, stage):
    large_model = build_random_model(model, width=512, junctions=[Junction(hop=1)] * 7)
    figure = large_model.analyze(example_path("stop")).plot(stage)
    layout = figure.layout
    for heatmap in get_heatmaps(figure):
        left, right = layout[heatmap.xaxis.replace("x", "xaxis")].domain
        width = (layout.width - layout.margin.l - layout.margin.r) * (right - left)
        assert layout.height - layout.margin.t - layout.margin.b >= heatmap.z.shape[0]
        assert width >= heatmap.z.shape[1] - 1e-6


@pytest.mark.parametrize(
    ("stage", "expected_names"),
    [
        ("input", ["sound", "input"]),
        ("module3", ["module3"]),
        ("nar1", ["module1", "module2", "nar1"]),
        ("tr2", ["nar2", "tr2"]),
    ],
)
def test_stage_plot_shows_its_sources(analysis, stage, expected_names):
    assert [heatmap.name for heatmap in get_heatmaps(analysis.plot(stage))] == expected_names


def test_tr_plot_marks_merged_spikes(analysis):
    merged = analysis.reduction("tr2").merged
    (marks,) = analysis.plot("tr2").select_traces({"name": f"{merged.sum():,} merged"})
    assert sorted(zip(marks.x, marks.y, strict=True)) == list(map(tuple, np.argwhere(merged)))


def test_left_padding_shifts_the_skip(model):
    junctions = [Junction(pad="left"), Junction()]
    figure = model.altered(junctions).analyze(example_path("stop")).plot("nar1")
    assert [heatmap.x0 for heatmap in get_heatmaps(figure)] == [15, 0, 0]


def test_readout_plot_ends_on_the_confidence(analysis):
    final_values = [trace.y[-1] for trace in analysis.plot("readout").data if len(trace.y) > 1]
    assert len(final_values) == len(analysis.labels)
    assert final_values[-1] == pytest.approx(100 * analysis.confidence)


def test_labels_stay_text(model):
    labels = ("<b>a</b>", "<i>b</i>")
    figure = build_random_model(model, labels=labels).analyze(example_path("stop")).plot("readout")
    texts = [figure.layout.title.subtitle.text, *(trace.name or "" for trace in figure.data)]
    assert "&lt;b&gt;a" in "".join(texts)
    assert "<" not in "".join(texts)


def test_unknown_stage_lists_the_stages(analysis):
    with pytest.raises(SpikeLensError, match="module1, module2, nar1"):
        analysis.plot("tr9")


def test_rich_display_is_the_figure(analysis, monkeypatch):
    monkeypatch.setattr(plotly.io.renderers, "default", "plotly_mimetype")
    bundle = analysis._repr_mimebundle_(include=None, exclude=None)
    assert bundle["text/plain"] == repr(analysis)
    assert bundle["application/vnd.plotly.v1+json"]["data"][1]["name"] == "input"


def test_plotly_is_imported_lazily():
    code = "import sys, spikelens.analysis.figures; sys.exit('plotly' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("window", "hop", "expected"),
    [(1, 1, "every step"), (1, 3, "one step in 3"), (3, 2, "the strongest spike in every 3 steps")],
)
def test_tr_title_fits_its_window(model, window, hop, expected):
    altered_model = model.altered([Junction(window=window, hop=hop), Junction()])
    stage = altered_model.analyze(example_path("stop")).stage("tr1")
    assert format_stage_title(stage) == f"TR 1: keep {expected}"


def test_delay_and_synapse_figures_count_the_models_synapses(model, analysis):
    synapses = model.get_synapses("module3")
    module, stage = model.get_module("module3"), analysis.stage("module3")
    excitatory, inhibitory = build_delay_figure(module, stage).panels[0].layers
    delays = synapses["delay_ms"] // stage.step_ms
    assert np.array_equal(inhibitory.y1, np.bincount(delays, minlength=31))
    assert np.array_equal(excitatory.y1, np.bincount(delays[synapses["weight"] > 0], minlength=31))

    dots = build_synapse_figure(module, stage, 7).panels[0].layers[0]
    mask = (synapses["target"] == 7) & (synapses["weight"] > 0)
    assert np.array_equal(dots.x - 0.5, delays[mask])
    assert np.array_equal(dots.y - 0.5, synapses["source"][mask])


def test_vote_figure_has_a_dot_for_each_vote(model, analysis):
    votes = compute_votes(model, analysis)
    order = np.arange(128)[::-1]
    _, _, supporting = build_vote_figure(analysis, votes, order).panels[0].layers
    steps, neurons = supporting.x.astype(int), order[supporting.y.astype(int)]
    assert np.all(votes.spikes["stop"][steps, neurons] > 0)
    assert len(steps) == np.count_nonzero(votes.spikes["stop"] > 0)
