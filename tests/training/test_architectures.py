"""RadLIF and STSC-SNN, against values worked from their equations."""

import math

import pytest
import torch
from torch.nn.functional import cross_entropy, mse_loss, one_hot

from spikelens.network import Junction
from spikelens.nn import STSCSNN, RadLIF
from spikelens.nn.radlif import RadLIFLayer, RadLIFReadout
from spikelens.nn.stsc import LinearLIF, TemporalAttention, Voting
from spikelens.nn.surrogate import apply_boxcar_surrogate


def test_radlif_neurons_adapt_and_excite_each_other_but_not_themselves():
    layer = RadLIFLayer(1, 2)
    for parameter, value in ((layer.alpha, 0.9), (layer.beta, 0.98), (layer.a, 0.5), (layer.b, 7)):
        parameter.value.data.fill_(value)  # b is clamped to 2.
    layer.recurrent.data = torch.tensor([[100.0, 0], [3, 100]])
    spikes, voltages = layer.fire_neurons(torch.tensor([[12.0, 0], [10, 0], [5, 9]])[:, None])
    # Neuron 0: w is 0, then 0.5 * 1.2 + 2 = 2.6, then 0.98 * 2.6 + 0.5 * 0.92 = 3.008.
    assert voltages[:, 0, 0].tolist() == pytest.approx([1.2, 0.92, 1.0272])
    assert voltages[:, 0, 1].tolist() == pytest.approx([0, 0.3, 1.155])
    assert spikes[:, 0].tolist() == [[1, 0], [0, 0], [1, 1]]


def test_boxcar_surrogate():
    x = torch.tensor([-0.6, -0.4, 0, 0.4, 0.6], requires_grad=True)
    spikes = apply_boxcar_surrogate(x)
    spikes.sum().backward()
    assert (spikes.tolist(), x.grad.tolist()) == ([0, 0, 0, 1, 1], [0, 1, 1, 1, 0])


def test_radlif_readout_sums_the_softmax_of_a_leaky_voltage():
    readout = RadLIFReadout(2, 2)
    readout.feedforward = torch.nn.Identity()
    readout.alpha.value.data.fill_(0.9)
    logits = readout(torch.tensor([[10.0, 0], [0, 0]])[:, None])
    expected = 1 / (1 + math.exp(-1)) + 1 / (1 + math.exp(-0.9))
    assert logits[0].tolist() == pytest.approx([expected, 2 - expected])


def test_attention_filters_its_input_and_gates_it():
    attention = TemporalAttention(1)
    attention.filter.weight.data[0, 0] = torch.tensor([0, 0.5, 1, 0, 0.25])
    attention.gate_convolution.weight.data[0, 0] = torch.tensor([-1.0, 1, 0])
    attention.gate_linear.weight.data.fill_(math.log(3))
    output = attention(torch.tensor([1.0, 0, 2]).view(3, 1, 1))
    # The filter gives 1.5, 0.5, 2. The gate's input is 1, 0, 2, so it is 1/4, 1/2, 1/10.
    assert output.flatten().tolist() == pytest.approx([0.375, 0.25, 0.2])


def test_stsc_neuron_and_voting():
    layer = LinearLIF(1, 1)
    layer.linear.weight.data.fill_(1)
    # The voltages are 0.2, 0.29, 0.311, and after the reset 0.29.
    assert layer(torch.tensor([0.2, 0.11, 0.05, 0.29]).view(4, 1, 1)).flatten().tolist() == [
        0,
        0,
        1,
        0,
    ]
    spikes = torch.tensor([[1.0] * 6 + [0] * 4, [0] * 10])[:, None]
    assert Voting()(spikes)[0].tolist() == pytest.approx([0.5, 0.1])


@pytest.mark.parametrize(("architecture", "millions"), [(RadLIF, 3.9), (STSCSNN, 2.1)])
def test_default_sizes_have_the_papers_parameter_counts(architecture, millions):
    with torch.device("meta"):
        network = architecture()
    assert round(sum(parameter.numel() for parameter in network.parameters()) / 1e6, 1) == millions


def compute_squared_error(rates, targets):
    return mse_loss(rates, one_hot(targets).float())


@pytest.mark.parametrize("junction", [Junction(), Junction(nar=False, reduce="none")])
@pytest.mark.parametrize(
    ("architecture", "compute_loss"), [(RadLIF, cross_entropy), (STSCSNN, compute_squared_error)]
)
def test_network_learns_with_and_without_nar_and_tr(architecture, compute_loss, junction):
    targets = torch.arange(30) % 3
    rates = 0.1 + 0.5 * one_hot(targets).repeat_interleave(4, dim=1)
    network = architecture(12, 3, width=24, junctions=[junction])
    optimizer = torch.optim.Adam(network.parameters(), lr=0.02)
    for _ in range(40):
        optimizer.zero_grad()
        compute_loss(network(rates.expand(15, -1, -1).bernoulli()), targets).backward()
        optimizer.step()
    predictions = network.eval()(rates.expand(15, -1, -1).bernoulli()).argmax(dim=1)
    assert (predictions == targets).float().mean() >= 0.9
