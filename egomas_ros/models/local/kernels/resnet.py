"""A bottleneck ResNet, made fast: batch norm folded in, channels last, and 8 bits with VNNI."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_EPSILON = 1e-5  # Batch norm's.
_MOST_ERROR = 0.3  # Rounding alone gives far less.
# By stage, the least range of a channel, as a share of its layer's. A late channel is for one
# kind of thing, and may be quiet only because the samples do not show it.
_LEAST_RANGES = (0.6, 1.0)


def can_fold(backbone: Any) -> bool:
    """Tell whether a backbone is transformers' ResNet, of the kind that `FoldedResNet` runs."""
    config: Any = getattr(backbone, "config", None)
    return (
        type(backbone).__name__ == "ResNetBackbone"
        and (config.layer_type, config.hidden_act) == ("bottleneck", "relu")
        and config.out_features[-1] == config.stage_names[-1]
    )


class _Folded(nn.Module):
    """A convolution with its batch norm."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        convolution, norm = layer.convolution, layer.normalization
        scale = norm.weight.float() * (norm.running_var.float() + _EPSILON).rsqrt()
        weight = convolution.weight.detach() * scale.view(-1, 1, 1, 1)
        bias = norm.bias.float() - norm.running_mean.float() * scale
        self.weight = weight.to(convolution.weight.dtype, memory_format=torch.channels_last)
        self.bias = bias.to(self.weight.dtype)
        self.stride, self.padding = convolution.stride, convolution.padding

    def forward(self, given: Tensor) -> Tensor:
        return functional.conv2d(given, self.weight, self.bias, self.stride, self.padding)


@dataclass
class _Block:
    path: list[_Folded]
    shortcut: _Folded | None


class FoldedResNet(nn.Module):
    """Stands in for transformers' `ResNetBackbone`, and gives its last stage. For any device."""

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        self.stem = _Folded(backbone.embedder.embedder)
        self.stages = [
            [
                _Block(
                    [_Folded(layer) for layer in block.layer],
                    None if isinstance(block.shortcut, nn.Identity) else _Folded(block.shortcut),
                )
                for block in stage.layers
            ]
            for stage in backbone.encoder.stages
        ]

    def forward(
        self, pixels: Tensor, watch: Callable[[_Folded, Tensor], None] = lambda *_: None
    ) -> list[Tensor]:
        """`watch` is shown each layer's output."""
        state = _pooled(self.stem(pixels.contiguous(memory_format=torch.channels_last)).relu_())
        watch(self.stem, state)
        for block in (block for stage in self.stages for block in stage):
            skipped = state
            if block.shortcut:
                watch(block.shortcut, skipped := block.shortcut(state))
            *inner, last = block.path
            for layer in inner:
                watch(layer, state := layer(state).relu_())
            watch(last, state := last(state).add_(skipped).relu_())
        return [state]


def _pooled(state: Tensor) -> Tensor:
    """Take the largest of each 3 by 3, at every other place.

    torch's own pooling also works out where each came from, and takes several times as long.
    """
    for axis in (2, 3):
        rows = state.movedim(axis, 0)
        even, odd = rows[::2].clone(), rows[1::2]
        even[: len(odd)].clamp_(min=odd)
        even[1:].clamp_(min=odd[: len(even) - 1])
        state = even.movedim(0, axis)
    return state.contiguous(memory_format=torch.channels_last)


class _Int8:
    """A folded convolution from bytes to bytes. A step is what one unit of a channel stands for.

    One of 1 by 1 runs as a linear layer. As a convolution, the order of its weights would follow
    the image's size, and oneDNN would sort them anew at each call.
    """

    def __init__(self, layer: _Folded, steps_in: Tensor, steps_out: Tensor) -> None:
        weight = layer.weight * steps_in.view(1, -1, 1, 1) / steps_out.view(-1, 1, 1, 1)
        scales = weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / 127
        whole = (weight / scales.view(-1, 1, 1, 1)).round().to(torch.int8).contiguous()
        self._is_linear, self._stride = whole.shape[2] == 1, layer.stride[0]
        self._shape = list(layer.stride), list(layer.padding), [1, 1], 1
        width = whole.shape[1]
        if self._is_linear:
            packed = torch.ops.onednn.qlinear_prepack(whole.flatten(1), [1024, width])
        else:
            usual = [1, width, 32, 32]
            packed = torch.ops.onednn.qconv_prepack(whole, scales, 1.0, 0, *self._shape, usual)
        zeros = torch.zeros(len(scales), dtype=torch.long)
        self._weights = 1.0, 0, packed, scales, zeros
        self._bias = layer.bias / steps_out

    def run(self, given: Tensor, *, signed: bool = False) -> Tensor:
        """Take and give channels last. The result is cut off at zero, or has its zero at 128."""
        zero, cut = (128, "none") if signed else (0, "relu")
        after: tuple[Any, ...] = (1.0, zero, None, cut, [], "")
        if self._is_linear:
            given = given[:, :: self._stride, :: self._stride].contiguous()
            rows: Tensor = torch.ops.onednn.qlinear_pointwise(
                given, *self._weights, self._bias, *after
            )
            return rows
        planes: Tensor = torch.ops.onednn.qconv2d_pointwise(
            given.permute(0, 3, 1, 2), *self._weights, self._bias, *self._shape, *after
        )
        return planes.permute(0, 2, 3, 1)

    def add_to(self, total: Tensor, given: Tensor, scale: float, zero: int) -> Tensor:
        """Run a layer of 1 by 1, add it to `total` in place, and cut off at zero."""
        result: Tensor = torch.ops.onednn.qlinear_pointwise.binary(
            *(given, *self._weights, total, self._bias, 1.0, 0, None),
            *(scale, zero, "sum", 1.0, "relu", [], ""),
        )
        return result


class Int8ResNet(nn.Module):
    """A `FoldedResNet` in 8 bits from end to end, through oneDNN. Needs a CPU with VNNI.

    The range of each channel is taken from a few sample pictures.
    """

    def __init__(self, folded: FoldedResNet, samples: Sequence[Tensor]) -> None:
        super().__init__()
        peaks: dict[_Folded, Tensor] = {}

        def watch(layer: _Folded, output: Tensor) -> None:
            peak = output.abs().amax((0, 2, 3))
            peaks[layer] = torch.maximum(peak, peaks.get(layer, peak))

        for pixels in samples:
            folded(pixels, watch)

        def steps_for(peak: Tensor, stage: int) -> Tensor:
            least = float(peak.max()) * _LEAST_RANGES[min(stage, len(_LEAST_RANGES) - 1)]
            return peak.clamp(min=max(least, 1e-6)) / 255

        # The first layer stays in float32: rounding it costs more than rounding all the others.
        self._stem, steps = folded.stem, steps_for(peaks[folded.stem], 0)
        self._first_steps = steps.view(1, -1, 1, 1)
        self._blocks: list[tuple[_Int8 | None, float, list[_Int8]]] = []
        for number, stage in enumerate(folded.stages):
            # A stage's blocks add to one sum, so their steps can differ only by a factor.
            sums = [peaks[block.path[-1]] for block in stage]
            stage_steps = steps_for(
                torch.stack([peak / peak.max() for peak in sums]).amax(0), number
            )
            before = 0.0
            for block, total in zip(stage, sums, strict=True):
                factor, shortcut = float(total.max()), None
                if block.shortcut:
                    before = float((peaks[block.shortcut] / stage_steps).max()) / 127
                    shortcut = _Int8(block.shortcut, steps, stage_steps * before)
                path = []
                for layer in block.path:
                    is_last = layer is block.path[-1]
                    out = stage_steps * factor if is_last else steps_for(peaks[layer], number)
                    path.append(_Int8(layer, steps, out))
                    steps = out
                self._blocks.append((shortcut, before / factor, path))
                before = factor
        self._last_steps = steps.view(1, -1, 1, 1)
        exact = folded(samples[0])[0]
        if not (self(samples[0])[0] - exact).norm() < _MOST_ERROR * exact.norm():
            raise RuntimeError("in 8 bits it strays too far")

    def forward(self, pixels: Tensor) -> list[Tensor]:
        """Take and give float32."""
        first = _pooled(self._stem(pixels.contiguous(memory_format=torch.channels_last)))
        whole = first.div_(self._first_steps).round_().clamp_(0, 255)
        state = whole.permute(0, 2, 3, 1).to(torch.uint8)
        for shortcut, scale, (*inner, last) in self._blocks:
            total = shortcut.run(state, signed=True) if shortcut else state
            for layer in inner:
                state = layer.run(state)
            state = last.add_to(total, state, scale, 128 if shortcut else 0)
        return [state.permute(0, 3, 1, 2) * self._last_steps]
