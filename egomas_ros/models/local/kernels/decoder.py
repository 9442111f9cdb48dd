"""Runs a Llama decoder on many texts in one row, so that none is padded and a prefix is shared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_NOBODY = -1
_SPARE_SLOTS = 128


@dataclass(frozen=True, slots=True)
class Run:
    """Tokens that go on with a text. They see that text so far, and the text `after`."""

    text: int
    after: int
    position: int
    embeddings: Tensor


class PackedRow:
    """The keys and values of every token so far. Each has a slot, and a numbered text."""

    def __init__(self, decoder: Any) -> None:
        self._decoder, like = decoder, decoder.norm.weight
        self._width = decoder.layers[0].self_attn.head_dim
        heads = decoder.config.num_key_value_heads
        self._kept = like.new_empty(len(decoder.layers), 2, heads, 0, self._width)
        self._texts: list[int] = []

    def __len__(self) -> int:
        return len(self._texts)

    def save(self, text: int) -> Tensor:
        """Give a copy of a text's keys and values."""
        slots = [slot for slot, owner in enumerate(self._texts) if owner == text]
        kept: Tensor = self._kept[:, :, :, slots]
        return kept

    def restore(self, text: int, saved: Tensor) -> None:
        """Add what `save` gave, of this row or another."""
        start = self._take([text] * saved.shape[3])
        self._kept[:, :, :, start : len(self)] = saved

    def take_back(self, start: int, end: int) -> None:
        """Hide the tokens in these slots from all that follow."""
        self._texts[start:end] = [_NOBODY] * (end - start)
        while self._texts[-1] == _NOBODY:
            self._texts.pop()

    def feed(self, runs: Sequence[Run], since: int = 0) -> Tensor:
        """Give the last layer's state of each token. None needs a slot before `since`."""
        state = torch.cat([run.embeddings for run in runs])
        tokens = [(run, at) for run in runs for at in range(len(run.embeddings))]
        start = self._take([run.text for run, _ in tokens])
        own, after, positions = torch.tensor(
            [(run.text, run.after, run.position + at) for run, at in tokens], device=state.device
        ).T[:, :, None]
        texts = torch.tensor(self._texts[since:], device=state.device)
        seen = ((texts == own) | (texts == after)).tril(start - since)
        mask = torch.zeros_like(seen, dtype=state.dtype).masked_fill_(~seen, -torch.inf)
        cos, sin = (part[0] for part in self._decoder.rotary_emb(state, positions.T))
        sin = torch.cat([-sin[:, : self._width // 2], sin[:, self._width // 2 :]], -1)

        def by_head(rows: Tensor) -> Tensor:
            return rows.view(len(rows), -1, self._width).transpose(0, 1)

        def placed(rows: Tensor) -> Tensor:
            heads = by_head(rows)
            return torch.addcmul(heads * cos, heads.roll(self._width // 2, -1), sin)

        kept = self._kept[:, :, :, since : len(self)]
        for layer, (keys, values) in zip(self._decoder.layers, kept, strict=True):
            attention, normed = layer.self_attn, layer.input_layernorm(state)
            keys[:, start - since :] = placed(attention.k_proj(normed))
            values[:, start - since :] = by_head(attention.v_proj(normed))
            queries = placed(attention.q_proj(normed))
            mixed = functional.scaled_dot_product_attention(
                queries[None], keys[None], values[None], mask, enable_gqa=True
            )
            state = state + attention.o_proj(mixed[0].transpose(0, 1).flatten(1))
            state += layer.mlp(layer.post_attention_layernorm(state))
        last: Tensor = self._decoder.norm(state)
        return last

    def _take(self, texts: list[int]) -> int:
        start = len(self)
        self._texts += texts
        if (lacking := len(self) - self._kept.shape[3]) > 0:
            shape = list(self._kept.shape)
            shape[3] = lacking + max(_SPARE_SLOTS, start // 2)
            self._kept = torch.cat([self._kept, self._kept.new_empty(shape)], 3)
        return start
