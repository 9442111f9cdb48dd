"""Gives a large decoder 8-bit weights on any CPU, without ever holding its own in memory.

They are turned as in `linear`, but stay plain rows. So they can be mapped from a file, and oneDNN
multiplies a few tokens by them as fast as the memory can be read. That needs VNNI, so on older x86
they are packed for FBGEMM at each load, which multiplies three to six times as fast as floats do.
"""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn

from egomas_ros.models.local.kernels.cpu import has_vnni, one_thread
from egomas_ros.models.local.kernels.kept import kept
from egomas_ros.models.local.kernels.linear import Int8Linear, LastInput, spread, whole
from egomas_ros.models.local.tuning import has_int8

logger = logging.getLogger(__name__)

_FORMAT = 1  # Raise it when the file's layout or `spread` changes.
_FEW = 64  # Tokens. With more, the time goes into products and not into reading weights.
_FEW_WITHOUT_VNNI = 16
_IN_CACHE = 262_144  # Weights that are converted at once.
_EMBEDDINGS = "model.embed_tokens.weight"


def _convert(weight: Tensor, rows: Tensor, steps: Tensor) -> None:
    """Fill in what `whole` gives of a weight, a few rows at a time."""
    count = max(_IN_CACHE // rows.shape[1], 1)
    for at in range(0, len(rows), count):
        some = slice(at, at + count)
        rows[some], steps[some, None] = whole(weight[some].float())


class MappedLinear(nn.Module):
    """Stands in for a linear layer. Takes and gives rows of float32."""

    def __init__(self, rows: Tensor, steps: Tensor, bias: Tensor | None, shared: LastInput) -> None:
        super().__init__()
        self._rows, self._steps, self._bias, self._shared = rows, steps, bias, shared
        self._multiply = self._in_integers if has_vnni() else self._in_floats

    def forward(self, given: Tensor) -> Tensor:
        """Multiply."""
        product = self._multiply(given)
        return product if self._bias is None else product.add_(self._bias)

    def _in_integers(self, given: Tensor) -> Tensor:
        tokens, steps = self._shared.converted(given, whole)
        if len(tokens) <= _FEW:  # The left side is read as it lies, and the right is repacked.
            sums = torch._int_mm(
                self._rows, tokens.T.clone(memory_format=torch.contiguous_format)
            ).T
        else:
            sums = torch._int_mm(tokens, self._rows.T)
        product = sums.to(torch.float32, memory_format=torch.contiguous_format)
        return product.mul_(self._steps).mul_(steps)

    def _in_floats(self, given: Tensor) -> Tensor:
        tokens, peaks = self._shared.converted(given, spread)
        if len(tokens) <= _FEW_WITHOUT_VNNI and tokens.shape[1] % 16 == 0:
            ones = torch.ones(len(self._rows), dtype=torch.bfloat16)
            product = torch._weight_int8pack_mm(tokens.bfloat16(), self._rows, ones).float()
        else:
            parts = torch.split(self._rows, max(4 * _IN_CACHE // tokens.shape[1], 1))
            product = torch.cat([tokens @ part.float().T for part in parts], 1)
        return product.mul_(self._steps).mul_(peaks)


class _Embeddings(nn.Module):
    """Looks tokens up in the model's own file, so that only their rows come into memory."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self._table = table

    def forward(self, tokens: Tensor) -> Tensor:
        return self._table[tokens].float()


class _Stored:
    """A model's own weights. Each is mapped anew, so that it leaves memory when it is dropped."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files: dict[str, Path] = {}
        for file in files:
            with safe_open(file, "pt") as opened:
                self._files |= dict.fromkeys(opened.keys(), file)

    def __getitem__(self, name: str) -> Tensor:
        if name == "lm_head.weight" and name not in self._files:
            name = _EMBEDDINGS
        with safe_open(self._files[name], "pt") as opened:
            tensor: Tensor = opened.get_tensor(name)
        if tensor.element_size() < 2 or not tensor.is_floating_point():
            raise ValueError("`weights: auto` needs weights that are not quantized yet")
        return tensor


def identity(files: Sequence[Path]) -> object:
    """Give what tells these weights, in this form, from any others."""
    return _FORMAT, [(f.resolve().name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]


def _mapped(
    layers: Mapping[str, nn.Linear], stored: _Stored, key: object, folder: Path
) -> list[tuple[Tensor, Tensor]]:
    """Give each layer's rows and steps, from one file."""
    sizes = [n for one in layers.values() for n in (one.weight.numel(), 4 * one.out_features)]

    def parts(block: Tensor) -> list[tuple[Tensor, Tensor]]:
        pieces = torch.split(block, sizes)
        return [
            (rows.view(torch.int8).view(layer.weight.shape), steps.view(torch.float32))
            for layer, rows, steps in zip(layers.values(), pieces[::2], pieces[1::2], strict=True)
        ]

    def convert() -> Tensor:
        logger.info(
            "Converting the weights to 8 bits, once: %.1f GB in %s", sum(sizes) / 1e9, folder
        )
        block = torch.empty(sum(sizes), dtype=torch.uint8)
        for name, part in zip(layers, parts(block), strict=True):
            _convert(stored[f"{name}.weight"], *part)
        return block

    return parts(kept(folder, "int8", key, sum(sizes), convert, most=1))


def fill(model: Any, files: Sequence[Path], folder: Path) -> None:
    """Give weights to a model that was made with none. Those to be mapped are kept in `folder`."""
    stored, shared = _Stored(files), LastInput()
    layers = {name: layer for name, layer in model.named_modules() if type(layer) is nn.Linear}
    # The largest first, while there is room for its copies.
    names = sorted(layers, key=lambda name: -layers[name].weight.numel())

    def bias(name: str) -> Tensor | None:
        has_bias = layers[name].bias is not None
        return stored[f"{name}.bias"].to(torch.float32, copy=True) if has_bias else None

    def packed(name: str) -> Int8Linear:
        rows = torch.empty(layers[name].weight.shape, dtype=torch.int8)
        with one_thread():
            _convert(stored[f"{name}.weight"], rows, steps := torch.empty(len(rows)))
            return Int8Linear(rows, steps[:, None], bias(name), shared)

    if has_int8() and not has_vnni():
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            for name, layer in zip(names, pool.map(packed, names), strict=True):
                model.set_submodule(name, layer)
    else:
        for name, part in zip(
            layers, _mapped(layers, stored, identity(files), folder), strict=True
        ):
            model.set_submodule(name, MappedLinear(*part, bias(name), shared))
    model.model.embed_tokens = _Embeddings(stored[_EMBEDDINGS])
    rest = {name: stored[name].to(torch.float32, copy=True) for name, _ in model.named_parameters()}
    model.load_state_dict(rest, assign=True)
