"""Finds the half precision that the hardware has instructions for. Emulating one is slower than fp32."""

import torch


def native_precision(on_cpu: bool) -> str:
    """Return the fastest precision of the CPU or the GPU: `bf16`, `fp16` or `fp32`."""
    if on_cpu:
        capabilities = torch.cpu.get_capabilities()
        return "bf16" if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else "fp32"
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "fp32"
