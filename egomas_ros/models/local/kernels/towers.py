"""Puts the fast parts into a transformers model that runs on an x86 CPU."""

from itertools import chain
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from egomas_ros.models.local.kernels.cpu import has_bfloat16
from egomas_ros.models.local.kernels.linear import use_int8

_ATTENTION = "egomas_by_head"
_LONG = 256  # Tokens. With fewer, attention is too small a part to matter.
# A detector's last layers are small, and an error there moves a box.
_HEADS = r"box_head|bbox|class_head|class_labels"


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> Any:
    """Attend in bfloat16 a head at a time, which keeps the scores in the cache."""
    if mask is not None or query.shape[2] < _LONG or getattr(module, "is_causal", False):
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    scaled = query * (options.get("scaling") or query.shape[-1] ** -0.5)
    # Taking the same from every key changes no weight, and leaves the scores more digits.
    centred = key - key.mean(2, keepdim=True)
    heads = (
        part.to(torch.bfloat16, memory_format=torch.contiguous_format).flatten(0, 1)
        for part in (scaled, centred, value)
    )
    mixed = torch.stack([(q @ k.T).softmax(-1) @ v for q, k, v in zip(*heads, strict=True)])
    by_token = mixed.view(query.shape).transpose(1, 2)
    return by_token.to(query.dtype, memory_format=torch.contiguous_format), None


class _QuickGelu(nn.Module):
    """The same as transformers' own, with two large tensors fewer."""

    def forward(self, given: Tensor) -> Tensor:
        return nn.functional.silu(given.mul_(1.702), inplace=True).div_(1.702)


def speed_up(model: Any) -> None:
    """Give a model 8-bit linear layers, and float32 for the rest, whatever it was loaded in."""
    use_int8(model, spare=_HEADS)
    for tensor in chain(model.parameters(), model.buffers()):
        # A copy, or one small tensor keeps the whole file of weights mapped.
        dtype = torch.float32 if tensor.is_floating_point() else tensor.dtype
        tensor.data = tensor.data.to(dtype, copy=True)
    for module in list(model.modules()):
        kind = type(getattr(module, "activation_fn", None)).__name__
        if kind == "QuickGELUActivation":
            module.activation_fn = _QuickGelu()
        elif kind in ("GELUTanh", "PytorchGELUTanh"):
            module.activation_fn = nn.GELU()  # Within 0.0005, and three times as fast.
    vision = getattr(model.config, "vision_config", None)
    if has_bfloat16() and getattr(vision, "_attn_implementation", "") == "sdpa":
        transformers.AttentionInterface.register(_ATTENTION, _attend)
        transformers.AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
        model.config.vision_config._attn_implementation = _ATTENTION
