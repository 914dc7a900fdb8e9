"""Gradient descent on one synapse's delay, in NumPy, as DCLS and SpikingJelly would do it.

One neuron has two inputs, and each fires once. The second input's spike arrives `target_delay`
steps after the first was fired. The loss is (1 - spike)^2 at that step, which is zero only if
both spikes arrive together. Only the first input's delay is trained.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from spikelens.network import THRESHOLD
from spikelens_app.lessons.tiny_neuron import SYNAPSE_WEIGHT, run_neuron

MAX_DELAY = 14  # An odd number of taps, so that DCLS's positions are symmetric.
SURROGATE_ALPHA = 2.0
LEARNING_RATE = 0.25
ADAM_BETAS = (0.6, 0.9)
ADAM_EPSILON = 1e-8
SIGMAS = np.geomspace(3, 0.02, 60)  # DCLS's `SIG` at each iteration.
_MIN_WIDTH = 0.27  # DCLS adds this to `SIG`.
_TAPS = np.arange(MAX_DELAY + 1)

type Vector = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Iteration:
    delay: float
    kernel: Vector  # The fraction of the weight at each whole delay.
    voltage: float  # At the step of the second input's arrival.


def compute_surrogate_slope(voltage: Vector | float) -> Vector:
    """Return the arctan surrogate's derivative of the spike with respect to `voltage`."""
    return SURROGATE_ALPHA / 2 / (1 + _scale_voltage(voltage) ** 2)


def compute_surrogate_spike(voltage: Vector) -> Vector:
    """Return the smooth function whose derivative is `compute_surrogate_slope`."""
    return np.arctan(_scale_voltage(voltage)) / np.pi + 0.5


@cache
def learn_delay(initial_delay: int, target_delay: int) -> tuple[Iteration, ...]:
    """Return the state before each Adam update."""
    # Below the threshold the neuron is linear, so one response per tap gives any kernel's voltage.
    responses = np.array([_compute_response(int(tap))[target_delay] for tap in _TAPS])
    delay, first_moment, second_moment = float(initial_delay), 0.0, 0.0
    beta1, beta2 = ADAM_BETAS
    iterations = []
    for count, sigma in enumerate(SIGMAS, start=1):
        kernel, kernel_gradient = _compute_kernel(delay, sigma + _MIN_WIDTH)
        voltage = SYNAPSE_WEIGHT + float(kernel @ responses)
        iterations.append(Iteration(delay, kernel, voltage))

        grad_spike = -2.0 * (voltage < THRESHOLD)
        grad_voltage = grad_spike * float(compute_surrogate_slope(voltage))
        gradient = grad_voltage * float(kernel_gradient @ responses)
        first_moment = beta1 * first_moment + (1 - beta1) * gradient
        second_moment = beta2 * second_moment + (1 - beta2) * gradient**2
        scale = (second_moment / (1 - beta2**count)) ** 0.5 + ADAM_EPSILON
        delay -= LEARNING_RATE * first_moment / (1 - beta1**count) / scale
        delay = min(max(delay, 0), MAX_DELAY)
    return tuple(iterations)


@cache
def _compute_response(delay: int) -> Vector:
    """Return the voltage at each step after one spike, fired at step 0, through `delay`."""
    _, voltage = run_neuron(np.ones((1, 1)), [delay], MAX_DELAY)
    return voltage.astype(np.float64)


def _compute_kernel(delay: float, width: float) -> tuple[Vector, Vector]:
    """Return DCLS's normalised Gaussian over the taps, and its derivative by `delay`."""
    distance = (_TAPS - delay) / width
    kernel = np.exp(-0.5 * distance**2)
    kernel /= kernel.sum()
    log_gradient = distance / width
    return kernel, kernel * (log_gradient - kernel @ log_gradient)


def _scale_voltage(voltage: Vector | float) -> Vector:
    return np.pi / 2 * SURROGATE_ALPHA * (np.asarray(voltage) - THRESHOLD)
