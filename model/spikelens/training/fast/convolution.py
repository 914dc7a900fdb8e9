"""`nn.DelayedSynapses`' convolution, computed in the frequency domain at a fraction of the cost.

Convolution in time is a product at each frequency. All three transforms are real matrix
products, so they run in bfloat16, which `torch.fft` cannot, and autograd does the rest.
"""

import math
from functools import lru_cache

import torch
from torch import Tensor


def convolve(x: Tensor, kernel: Tensor, max_delay: int, padding: int) -> Tensor:
    """Map (steps, batch, inputs) to (steps + padding, batch, outputs).

    `kernel` is (inputs, outputs, taps). Tap d holds the weight at a delay of d steps, and any taps
    past `max_delay` are zero.
    """
    step_count, batch_size, input_size = x.shape
    tap_count = kernel.shape[2]
    input_transform, kernel_transform, inverse_transform = _build_transforms(
        step_count, tap_count, max_delay, padding, x.dtype, x.device
    )
    row_count = len(input_transform)
    input_spectrum = input_transform @ x.reshape(step_count, -1)
    kernel_spectrum = kernel_transform @ kernel.to(x.dtype).view(-1, tap_count).T
    products = torch.bmm(
        input_spectrum.view(row_count, batch_size, input_size),
        kernel_spectrum.view(row_count, input_size, -1),
    )
    current = inverse_transform @ products.view(row_count, -1)
    return current.view(step_count + padding, batch_size, -1)


@lru_cache(maxsize=32)
def _build_transforms(
    step_count: int,
    tap_count: int,
    max_delay: int,
    padding: int,
    dtype: torch.dtype,
    device: torch.device,
) -> tuple[Tensor, ...]:
    """Matrices A, B, C such that the convolution of x and k is C (A x * B k).

    A complex product (a + ib)(c + id) needs only three real ones: c(a + b), a(d - c) and
    b(c + d). Its real part is the first minus the third, its imaginary part the sum of the first
    two.
    """
    # Long enough that nothing wraps around, and odd, so that there is no Nyquist term.
    size = (step_count + max(max_delay, padding)) | 1
    frequency = torch.arange(size // 2 + 1, dtype=torch.float64)[:, None] * 2 * math.pi / size

    def build_basis(length: int) -> tuple[Tensor, Tensor]:
        phase = frequency * torch.arange(length)
        return phase.cos(), -phase.sin()

    a, b = build_basis(step_count)
    c, d = build_basis(tap_count)
    gain = torch.where(frequency > 0, 2 / size, 1 / size)
    real, imaginary = (part * gain for part in build_basis(step_count + padding))
    matrices = (
        torch.cat([a + b, a, b]),
        torch.cat([c, d - c, c + d]),
        torch.cat([real + imaginary, imaginary, -real]).T,
    )
    return tuple(matrix.contiguous().to(device, dtype) for matrix in matrices)
