"""Array types and helpers that the whole library uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float32]


def make_read_only[Array: NDArray[Any]](array: Array) -> Array:
    array.flags.writeable = False
    return array
