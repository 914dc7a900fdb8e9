"""The spike function, and gradients that stand in for its own, which is zero."""

import math

from torch import Tensor

ALPHA = 2.0  # sharpness of the arctan surrogate


def apply_arctan_surrogate(x: Tensor) -> Tensor:
    """1 where x >= 0 and 0 elsewhere, with the gradient of atan(pi / 2 * ALPHA * x) / pi.

    It equals SpikingJelly's `surrogate.ATan`. That class selects a fused operator, which
    `torch.func.grad` rejects and ROCm lacks; this function selects SpikingJelly's plain torch loop.
    """
    smooth = (math.pi / 2 * ALPHA * x).atan() / math.pi
    return (x >= 0).to(x.dtype) + (smooth - smooth.detach())


def apply_boxcar_surrogate(x: Tensor) -> Tensor:
    """1 where x > 0 and 0 elsewhere, with a gradient of 1 between -0.5 and 0.5."""
    ramp = x.clamp(-0.5, 0.5)
    return (x > 0).to(x.dtype) + (ramp - ramp.detach())
