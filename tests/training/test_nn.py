"""`spikelens.nn` against literal values, stock DCLS and SpikingJelly, and torch's transforms."""

import copy
import pickle

import pytest
import torch
from DCLS.construct.modules import Dcls1d
from spikingjelly.activation_based import neuron, surrogate
from torch import nn
from torch.nn.functional import pad
from torch.testing import assert_close

from spikelens.nn import NAR, TR, DelayedSynapses, DelayModule
from spikelens.nn.layers import POSITION_SCALE


def generate_spikes(*shape):
    return (torch.rand(shape) < 0.4).float()


def test_a_spike_arrives_after_each_synapses_delay():
    synapses = DelayedSynapses(1, 1, synapses=4, max_delay=4, padding=4).eval()
    synapses.weight.data[0, 0] = torch.tensor([1.0, 2, 4, 8])
    synapses.position.data[0, 0] = torch.tensor([-3, 2.2, 9, 1]) / POSITION_SCALE
    synapses.mask[0, 0, 3] = 0
    current = synapses(torch.tensor([0.0, 1]).view(2, 1, 1))
    assert current.flatten().tolist() == pytest.approx([0, 1, 0, 2, 0, 4])


@pytest.mark.parametrize(("reset", "expected"), [("hard", [0, 1, 0, 0]), ("soft", [0, 1, 1, 0])])
def test_neuron_follows_the_equation_in_its_docstring(reset, expected):
    module = DelayModule(1, 1, leak=0.5, reset=reset).eval()
    current = torch.tensor([0.9, 1.55, 0.6, 0.6]).view(4, 1, 1)
    assert module.fire_neurons(current).flatten().tolist() == expected


@pytest.mark.parametrize(("max_delay", "sigma"), [(15, 0.23), (30, 0.05), (15, 2), (2, 0.23)])
@pytest.mark.parametrize("reset", ["hard", "soft"])
def test_module_equals_stock_layers_in_spikes_and_gradients(max_delay, sigma, reset):
    module = DelayModule(6, 5, synapses=3, max_delay=max_delay, padding=7, reset=reset)
    dcls = Dcls1d(6, 5, 3, dilated_kernel_size=max_delay + 1, bias=False)
    module.synapses.sigma = sigma
    dcls.SIG.data.fill_(sigma)
    dcls.weight.data = module.synapses.weight.detach().clone()
    dcls.P.data[0] = max_delay - (max_delay + 1) // 2 - module.synapses.delay.detach()
    lif = neuron.LIFNode(
        tau=1.5,
        decay_input=False,
        v_reset=0.0 if reset == "hard" else None,
        surrogate_function=surrogate.ATan(2.0),
        detach_reset=True,
        step_mode="m",
    )
    x = generate_spikes(40, 4, 6)
    current = dcls(pad(x.permute(1, 2, 0), (max_delay, 7)))
    expected = lif(nn.BatchNorm1d(5)(current).permute(2, 0, 1).contiguous())
    actual = module(x)
    assert 0.05 < expected.mean() < 0.5
    assert torch.equal(actual, expected)

    direction = torch.randn_like(expected)
    expected.backward(direction)
    actual.backward(direction)
    assert_close(module.synapses.weight.grad, dcls.weight.grad, rtol=1e-3, atol=1e-3)
    grad_delay = module.synapses.position.grad / POSITION_SCALE
    assert_close(grad_delay, -dcls.P.grad[0], rtol=1e-3, atol=1e-3)


def test_a_delay_past_its_limit_still_has_a_gradient():
    synapses = DelayedSynapses(1, 1, synapses=1, max_delay=4)
    synapses.position.data.fill_(1)
    synapses(torch.ones(1, 1, 1))[3].sum().backward()
    assert synapses.delay.item() == 4
    assert synapses.position.grad.item() != 0


def test_dropout_silences_a_neuron_for_the_whole_clip():
    module = DelayModule(1, 200, dropout=0.5)
    kept = module.drop_neurons(torch.ones(5, 1, 200))
    assert kept.unique().tolist() == [0, 2]
    assert (kept == kept[0]).all()
    assert module.eval().drop_neurons(torch.ones(5, 1, 200)).min() == 1


def test_nar_and_tr_take_a_time_dimension():
    skip, output = torch.tensor([[1, 0]]), torch.tensor([[1, 0, 1]])
    assert NAR(dim=1)(skip, output).tolist() == [[2, 0, 1]]
    assert TR(window=2, hop=2, dim=1)(output).tolist() == [[1, 1]]
    assert TR(window=2, hop=2, dim=1, tail=False)(output).tolist() == [[1]]


class UserNetwork(nn.Module):
    def __init__(self):
        super().__init__()
        self.module = DelayModule(4, 4, synapses=2, max_delay=3, padding=2)
        self.nar, self.tr, self.head = NAR(), TR(window=2, hop=2), nn.Linear(4, 3)
        self.module.synapses.weight.data *= 3

    def forward(self, x):
        return self.head(self.tr(self.nar(x, self.module(x)))).mean(dim=0)


def compute_gradients(network, x):
    return torch.autograd.grad(network(x).square().sum(), list(network.parameters()))


def test_layers_compile_to_one_graph():
    network, x = UserNetwork(), generate_spikes(5, 2, 4)
    compiled = torch.compile(copy.deepcopy(network), fullgraph=True, backend="aot_eager")
    assert_close(compute_gradients(compiled, x), compute_gradients(network, x))


def test_layers_give_per_clip_gradients_under_torch_func():
    network, clips = UserNetwork(), generate_spikes(3, 5, 1, 4)
    network.module.norm.eval()  # torch.func forbids updates to running statistics.

    def compute_loss(parameters, x):
        return torch.func.functional_call(network, parameters, x).square().sum()

    per_clip = torch.func.vmap(torch.func.grad(compute_loss), in_dims=(None, 0))
    gradients = per_clip(dict(network.named_parameters()), clips)
    assert gradients["module.synapses.position"].abs().max() > 0
    assert_close([g[1] for g in gradients.values()], compute_gradients(network, clips[1]))


def test_layers_export_and_pickle():
    network, example, x = UserNetwork().eval(), generate_spikes(5, 2, 4), generate_spikes(5, 2, 4)
    exported = torch.export.export(network, (example,))
    assert "sj_lif" not in str(exported.graph)  # It runs without SpikingJelly.
    assert_close(exported.module()(x), network(x))
    assert_close(pickle.loads(pickle.dumps(network))(x), network(x))
