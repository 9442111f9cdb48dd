"""Linear layers in 8 bits that need no calibration and keep a transformer's quality.

A transformer's tokens have a few very large values, which would leave no steps for the rest. So
each token has a scale of its own, and is first multiplied by a Hadamard matrix, which spreads a
large value over its neighbours. The weights are turned in the same way, and the two turns cancel
(QuaRot, Ashkboos et al. 2024).
"""

import math
import re
import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

from egomas_ros.models.local.kernels.cpu import has_vnni

_BLOCK = 32  # How many values are mixed. The cost grows with it.
_SMALLEST = 65_536  # Weights. A smaller layer gains nothing.
_TINY = 1e-20


@cache
def _hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1, dtype=torch.float32)  # Loading a model changes the default.
    while len(matrix) < size:
        matrix = torch.kron(matrix.new_tensor([[1, 1], [1, -1]]), matrix)
    # Without signs at random, values that are all positive would add up in the first column.
    signs = torch.randint(2, (size, 1), generator=torch.Generator().manual_seed(0)) * 2 - 1
    return matrix * signs / math.sqrt(size)


def spread(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Give the rows turned and scaled to lie within 1 of zero, and each one's scale."""
    block = math.gcd(rows.shape[-1], _BLOCK)
    turned = (rows.reshape(-1, block) @ _hadamard(block)).view(rows.shape)
    peaks = torch.maximum(turned.amax(-1, True), -turned.amin(-1, True)).clamp_(min=_TINY)
    return turned.div_(peaks), peaks


def whole(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Give the rows turned and in 8 bits, and each one's step."""
    turned, peaks = spread(rows)
    return turned.mul_(127).round_().to(torch.int8), peaks.div_(127)


class LastInput:
    """Queries, keys and values are made of one tensor, which is spread once for the three."""

    def __init__(self) -> None:
        self._last: tuple[Tensor, tuple[Tensor, Tensor]] | None = None

    def converted(
        self, rows: Tensor, convert: Callable[[Tensor], tuple[Tensor, Tensor]]
    ) -> tuple[Tensor, Tensor]:
        """Give `convert(rows)`, which is the same function at every call."""
        if self._last is None or self._last[0] is not rows:
            self._last = rows, convert(rows)
        return self._last[1]


class Int8Linear(nn.Module):
    """Stands in for a linear layer. Takes and gives float32."""

    def __init__(self, rows: Tensor, steps: Tensor, bias: Tensor | None, shared: LastInput) -> None:
        """`rows` and `steps` are what `whole` gives of the weights."""
        super().__init__()
        self._shared, self._steps = shared, 127 if has_vnni() else 63
        self._bias = None if bias is None else bias.detach().to(torch.float32, copy=True)
        zeros = torch.zeros(len(rows), dtype=torch.long)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Deprecated, but its successor needs a compiler.
            weight = torch._make_per_channel_quantized_tensor(rows, steps[:, 0].double(), zeros, 0)
            self._packed = torch.ops.quantized.linear_prepack(weight, None)

    def forward(self, given: Tensor) -> Tensor:
        """Multiply."""
        rows, peaks = self._shared.converted(given, spread)
        sums: Tensor = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            rows, 1 / self._steps, self._steps + 1, self._packed
        )
        if self._bias is None:
            return sums.mul_(peaks)
        return torch.addcmul(self._bias, sums, peaks, out=sums)


def use_int8(model: nn.Module, *, spare: str) -> None:
    """Replace the large linear layers, but for those whose names match `spare`."""
    shared = LastInput()
    names = [
        name
        for name, layer in model.named_modules()
        if type(layer) is nn.Linear
        and layer.weight.numel() >= _SMALLEST
        and not re.search(spare, name)
    ]
    for name in names:  # By name, so that each old layer is freed before the next is made.
        parent, _, own = name.rpartition(".")
        holder = model.get_submodule(parent)
        layer = getattr(holder, own)
        setattr(holder, own, Int8Linear(*whole(layer.weight.detach().float()), layer.bias, shared))
