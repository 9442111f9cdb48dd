"""Runs a Llama decoder on many texts in one row, so that none is padded and a prefix is shared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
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

    def __init__(self, decoder: Any, dtype: torch.dtype | None = None) -> None:
        """`dtype` is that of attention, if not the decoder's own."""
        self._decoder, like = decoder, decoder.norm.weight
        self._width = decoder.layers[0].self_attn.head_dim
        self._heads: int = decoder.config.num_key_value_heads
        self._kept = like.new_empty(self.shape(0), dtype=dtype)
        self._texts: list[int] = []

    def __len__(self) -> int:
        return len(self._texts)

    def shape(self, tokens: int) -> tuple[int, ...]:
        """Give the shape of so many tokens' keys and values."""
        return len(self._decoder.layers), 2, self._heads, tokens, self._width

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

    def keep(self, start: int, places: Sequence[int]) -> None:
        """Of the slots from `start` on, keep those at these places, and close the gaps."""
        slots = [start + place for place in places]
        if moved := [(to, slot) for to, slot in enumerate(slots, start) if to != slot]:
            targets, sources = map(list, zip(*moved, strict=True))
            self._kept[:, :, :, targets] = self._kept[:, :, :, sources]
        self._texts[start:] = [self._texts[slot] for slot in slots]

    def feed_tree(self, state: Tensor, parents: Sequence[int]) -> Tensor:
        """Go on with a row that is all text 0. A token sees that, and its ancestors among these.

        A parent is the place of an earlier one of these tokens, or -1.
        """
        start = self._take([0] * len(state))
        seen = np.eye(len(state), len(self), start, dtype=bool)
        seen[:, :start] = True
        for at, parent in enumerate(parents):
            if parent >= 0:
                seen[at] |= seen[parent]
        visible = torch.from_numpy(seen).to(state.device)
        return self._run_layers(state, visible.sum(1)[None] - 1, visible)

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
        return self._run_layers(state, positions.T, seen)

    def _run_layers(self, state: Tensor, positions: Tensor, seen: Tensor) -> Tensor:
        """The tokens have the last slots, and `seen` tells which of the last slots each sees."""
        count, dtype = len(state), self._kept.dtype
        mask = torch.zeros_like(seen, dtype=dtype).masked_fill_(~seen, -torch.inf)
        # The queries that share keys go as one head, so that the keys are read once.
        mask = mask.repeat(self._decoder.config.num_attention_heads // self._heads, 1)
        cos, sin = (part[0] for part in self._decoder.rotary_emb(state, positions))
        sin = torch.cat([-sin[:, : self._width // 2], sin[:, self._width // 2 :]], -1)

        def by_head(rows: Tensor) -> Tensor:
            return rows.view(len(rows), -1, self._width).transpose(0, 1)

        def placed(rows: Tensor, attention: Any, norm: str) -> Tensor:
            heads = by_head(rows)
            if hasattr(attention, norm):  # Qwen3.
                heads = getattr(attention, norm)(heads)
            if not getattr(attention, "use_rope", True):  # Every fourth layer of SmolLM3.
                return heads
            return torch.addcmul(heads * cos, heads.roll(self._width // 2, -1), sin)

        kept = self._kept[:, :, :, len(self) - seen.shape[1] : len(self)]
        for layer, (keys, values) in zip(self._decoder.layers, kept, strict=True):
            attention, normed = layer.self_attn, layer.input_layernorm(state)
            keys[:, -count:] = placed(attention.k_proj(normed), attention, "k_norm")
            values[:, -count:] = by_head(attention.v_proj(normed))
            queries = placed(attention.q_proj(normed), attention, "q_norm").to(dtype)
            mixed = functional.scaled_dot_product_attention(
                queries.reshape(1, self._heads, -1, self._width), keys[None], values[None], mask
            )
            by_token = mixed.reshape(queries.shape).transpose(0, 1).flatten(1)
            state = state + attention.o_proj(by_token.to(state.dtype))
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
