"""Where to train, and in what precision."""

from contextlib import AbstractContextManager, nullcontext

import torch

from spikelens.errors import SpikeLensError


def select_device(name: str) -> torch.device:
    """The torch device `name`, after checking that it can compute."""
    try:
        device = torch.device(name)
        torch.ones(1, device=device).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise SpikeLensError(f"Cannot train on device {name!r} ({reason}).") from error
    return device


def select_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has instructions for it, and float32 elsewhere."""
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # oneDNN does the products, and its ONEDNN_MAX_CPU_ISA may rule the instructions out.
        has_bfloat16 = (
            device.type == "cpu"
            and torch.cpu.get_capabilities().get("avx512_bf16", False)
            and torch.ops.mkldnn._is_mkldnn_bf16_supported()
        )
    return torch.bfloat16 if has_bfloat16 else torch.float32


def use_precision(device: torch.device, dtype: torch.dtype) -> AbstractContextManager[object]:
    """Within this context, layers with float32 parameters compute in `dtype`."""
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype)
