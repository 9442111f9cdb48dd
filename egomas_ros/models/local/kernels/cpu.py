"""What this CPU, and this build of torch, can do."""

import torch


def _has(feature: str, older_test: str) -> bool:
    if listing := getattr(torch.cpu, "get_capabilities", None):
        return bool(listing().get(feature))
    return bool(getattr(torch.cpu, older_test, bool)())


def has_vnni() -> bool:
    """Tell whether 8-bit products are summed in 32 bits. Without, pairs of them overflow 16."""
    return _has("avx512_vnni", "_is_vnni_supported")


def has_bfloat16() -> bool:
    """Tell whether products in bfloat16 are faster than in float32."""
    return _has("avx512_bf16", "_is_avx512_bf16_supported")
