"""The fast forms against `spikelens.nn`, and Muon against torch's."""

import copy

import pytest
import torch

from spikelens.network import NetworkConfig, compute_scores
from spikelens.nn import DelayedSynapses, DelayModule, SNNDelays
from spikelens.training import fast
from spikelens.training.fast.neurons import fire_neurons, fire_neurons_portably
from spikelens.training.optimizer import Muon, ScheduledOptimizers


def assert_near(actual, expected, relative_error):
    assert expected.norm() > 0
    assert (actual.float() - expected).norm() <= relative_error * expected.norm()


@pytest.mark.parametrize(
    ("step_count", "max_delay", "padding"), [(1, 30, 15), (101, 30, 15), (20, 15, 15), (20, 2, 9)]
)
@pytest.mark.parametrize("sigma", [3.0, 0.4, 0.05])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_synapses_equal_nn_in_values_and_gradients(step_count, max_delay, padding, sigma, dtype):
    synapses = DelayedSynapses(6, 5, 3, max_delay, padding, sigma)
    synapses.mask.bernoulli_(0.8)
    x = torch.rand(step_count, 4, 6, requires_grad=True)
    expected = synapses(x)
    actual = fast.apply_synapses(synapses, x.to(dtype), whole_steps=False)
    is_exact = dtype == torch.float32
    assert_near(actual, expected, 2e-4 if is_exact else 0.02)

    direction = torch.randn_like(expected)
    gradients = [
        torch.autograd.grad(y.float(), (x, synapses.weight, synapses.position), direction)
        for y in (actual, expected)
    ]
    # A position's gradient is the slope between two tabulated Gaussians, so it is coarser.
    for a, b, relative_error in zip(*gradients, (2e-4, 2e-4, 0.02), strict=True):
        assert_near(a, b, relative_error if is_exact else 0.05)


@pytest.mark.parametrize("fire", [fire_neurons, fire_neurons_portably])
@pytest.mark.parametrize("reset", ["hard", "soft"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_neurons_equal_nn_in_spikes_statistics_and_gradients(fire, reset, dtype):
    module = DelayModule(1, 20, reset=reset)
    torch.nn.init.uniform_(module.norm.weight, 0.5, 2)
    torch.nn.init.uniform_(module.norm.bias, -0.5, 0.5)
    reference = copy.deepcopy(module)
    current = (torch.randn(40, 8, 20) * 3 + 1).to(dtype).requires_grad_()
    actual, expected = fire(module, current), reference.fire_neurons(current.float())
    assert 0.1 < expected.mean() < 0.5
    assert torch.equal(actual.float(), expected)
    assert_near(module.norm.running_var, reference.norm.running_var, 1e-5)
    assert_near(module.norm.running_mean, reference.norm.running_mean, 1e-5)

    direction = torch.randn_like(expected)
    for a, b in zip(
        torch.autograd.grad(actual.float(), (current, *module.norm.parameters()), direction),
        torch.autograd.grad(expected, (current, *reference.norm.parameters()), direction),
        strict=True,
    ):
        assert_near(a, b.float(), 1e-4 if dtype == torch.float32 else 0.02)


@pytest.mark.parametrize("readout", ["delayed", "linear"])
def test_whole_network_with_whole_steps_equals_nn(readout):
    network = SNNDelays(NetworkConfig(width=12, synapses=2, readout=readout), 10, 4)
    for synapses in network.list_synapses():
        synapses.eval()
    x = (torch.rand(30, 6, 10) < 0.3).float()
    stages = fast.compute_stages(network, x, whole_steps=True)
    assert_near(compute_scores(stages), network(x), 1e-4)


@pytest.mark.parametrize("shape", [(8, 6, 4), (30, 3, 2)])
def test_muon_in_float32_equals_torchs(shape):
    initial = torch.randn(shape)
    actual, expected = initial.clone(), initial.flatten(1).clone()
    optimizers = (
        Muon([actual], 0.01, 0.1, torch.float32),
        torch.optim.Muon([expected], 0.01, 0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        actual.grad = torch.randn(shape)
        expected.grad = actual.grad.flatten(1).clone()
        for optimizer in optimizers:
            optimizer.step()
    assert_near((actual - initial).flatten(1), expected - initial.flatten(1), 0.03)


def test_learning_rate_rises_and_then_falls_to_zero():
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
    optimizers, rates = ScheduledOptimizers([optimizer], 100), []
    for _ in range(101):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizers.step()
    assert [rates[step] for step in (0, 3, 50, 100)] == pytest.approx([0.02, 1, 50 / 97, 0])
