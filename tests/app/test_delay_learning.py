import numpy as np
import pytest

from spikelens_app.lessons import delay_learning
from spikelens_app.lessons.delay_learning import MAX_DELAY, learn_delay
from spikelens_app.lessons.steps.learning import FIXED_DELAY, GAPS, get_initial_delay

TARGET_DELAYS = [gap + FIXED_DELAY for gap in GAPS]


@pytest.mark.parametrize("target_delay", TARGET_DELAYS)
def test_every_case_of_the_lesson_converges_and_fires(target_delay):
    first, *_, last = learn_delay(get_initial_delay(target_delay), target_delay)
    assert abs(first.delay - target_delay) == 5
    assert first.voltage < 1 <= last.voltage
    assert round(last.delay) == target_delay


@pytest.mark.parametrize("target_delay", [TARGET_DELAYS[0], TARGET_DELAYS[-1]])
def test_training_equals_dcls_and_spikingjelly(target_delay):
    torch = pytest.importorskip("torch")
    from DCLS.construct.modules import Dcls1d
    from spikingjelly.activation_based import neuron, surrogate

    initial_delay, center = get_initial_delay(target_delay), MAX_DELAY // 2
    synapse = Dcls1d(1, 1, 1, dilated_kernel_size=MAX_DELAY + 1, bias=False, version="gauss")
    weight = float(np.float16(0.6))  # Checkpoints store weights as float16.
    synapse.weight.data.fill_(weight)
    synapse.P.data.fill_(center - initial_delay)
    optimizer = torch.optim.Adam(
        [synapse.P], delay_learning.LEARNING_RATE, delay_learning.ADAM_BETAS
    )
    # One spike at step 0, with the causal padding before it.
    padded_input = torch.zeros(1, 1, MAX_DELAY + target_delay + 1)
    padded_input[..., MAX_DELAY] = 1
    fixed_current = torch.zeros(target_delay + 1)
    fixed_current[target_delay] = 0.6

    delays, spikes = [], []
    for sigma in delay_learning.SIGMAS:
        synapse.SIG.data.fill_(sigma)
        lif = neuron.LIFNode(
            tau=1.5, decay_input=False, surrogate_function=surrogate.ATan(2.0), detach_reset=True
        )
        outputs = [lif(current[None]) for current in synapse(padded_input)[0, 0] + fixed_current]
        delays.append(center - synapse.P.item())
        spikes.append(bool(outputs[-1]))
        optimizer.zero_grad()
        ((1 - outputs[-1]) ** 2).backward()
        optimizer.step()
        synapse.clamp_parameters()

    iterations = learn_delay(initial_delay, target_delay)
    assert [each.delay for each in iterations] == pytest.approx(delays, abs=2e-3)
    assert [each.voltage >= 1 for each in iterations] == spikes


def test_drawn_surrogate_equals_spikingjelly():
    torch = pytest.importorskip("torch")
    from spikingjelly.activation_based import surrogate

    voltages = np.linspace(0, 2, 9)
    excess = torch.tensor(voltages - 1, requires_grad=True)
    surrogate.ATan(2.0)(excess).sum().backward()
    smooth = surrogate.ATan(2.0, spiking=False)(excess.detach())
    assert delay_learning.compute_surrogate_slope(voltages) == pytest.approx(excess.grad.numpy())
    assert delay_learning.compute_surrogate_spike(voltages) == pytest.approx(smooth.numpy())
