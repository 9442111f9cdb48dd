"""Writes and rates replies with a text decoder, in as few passes over its weights as it can.

A pass is mostly reading weights, so it also takes a tree of guesses at what comes next. A guess is
kept only if the model chooses it too.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from egomas_ros.models.local.grammar import Grammar
from egomas_ros.models.local.kernels.cpu import has_amx, has_bfloat16, has_vnni
from egomas_ros.models.local.kernels.decoder import PackedRow
from egomas_ros.models.local.kernels.guessing import Phrases, likely_paths
from egomas_ros.models.local.kernels.mapped import MappedLinear

_AT_ONCE = 256  # Tokens of a prompt. More would not stay in the cache.
_COPYING = (0.3, 0.5, 0.6, 0.7)  # How far a prompt is trusted; see `Phrases`.
_CONTEXT = len(_COPYING)

Tokens = tuple[int, ...]


@dataclass
class Text:
    """Tokens that have been read, with their keys and values."""

    row: PackedRow
    tokens: list[int] = field(default_factory=list)

    def cut(self, length: int) -> None:
        """Forget all but the first tokens."""
        del self.tokens[length:]
        self.row.keep(len(self.tokens), [])


class Writer:
    """Greedy, and for one caller at a time. Past its deadline, a call raises `TimeoutError`."""

    def __init__(self, model: Any, ends: Collection[int]) -> None:
        """`ends` are the tokens that end a reply."""
        self._decoder, self._head, self._ends = model.model, model.lm_head, ends
        like = self._decoder.norm.weight
        self._device, is_mapped = like.device, isinstance(self._head, MappedLinear)
        self.dtype = torch.bfloat16 if is_mapped and has_bfloat16() else like.dtype
        # The tokens that a pass takes for little more than one.
        if self._device.type != "cpu" or (is_mapped and has_amx()):
            self._free_rows = 16
        else:
            self._free_rows = 8 if is_mapped and has_vnni() else 4

    def begin(self) -> Text:
        """Give a text with no tokens yet."""
        return Text(PackedRow(self._decoder, self.dtype))

    def read(self, text: Text, tokens: Sequence[int], deadline: float) -> None:
        """Add tokens to a text."""
        for at in range(0, len(tokens), _AT_ONCE):
            some = tokens[at : at + _AT_ONCE]
            self._feed(text, some, range(-1, len(some) - 1), deadline)
            text.tokens += some

    def write(
        self,
        text: Text,
        prompt: Sequence[int],
        *,
        most: int,
        deadline: float,
        grammar: Grammar | None = None,
        usual: Phrases | None = None,
    ) -> list[int]:
        """Add a prompt to a text, and give the reply. `usual` is how other replies went."""
        # What came before is worth copying from too, unless `usual` stands for it.
        own = Phrases([prompt if usual else [*text.tokens, *prompt]], _COPYING)
        sources = [own, usual] if usual else [own]
        early = max(len(prompt) - _AT_ONCE // 4, 0)
        self.read(text, prompt[:early], deadline)
        unread, reply = list(prompt[early:]), list[int]()

        def is_open() -> bool:
            has_ended = (reply and reply[-1] in self._ends) or (grammar and grammar.is_done)
            return len(reply) < most and not has_ended

        def add(token: int) -> None:
            reply.append(token)
            own.learn(last := [*prompt[-_CONTEXT:], *reply[-_CONTEXT:]], len(last) - 1)
            if grammar:
                grammar.take(token)

        while True:
            while grammar and is_open() and (forced := grammar.forced()) is not None:
                add(forced)
                unread.append(forced)
            if not is_open():
                return reply
            guesses = likely_paths(
                sources,
                [*text.tokens[-_CONTEXT:], *unread],
                -len(unread) % self._free_rows,
                grammar.allows if grammar else bool,
            )
            rows = {path: len(unread) - 1 + at for at, path in enumerate([(), *guesses])}
            tokens = [*unread, *(path[-1] for path in guesses)]
            parents = [*range(-1, len(unread) - 1), *(rows[path[:-1]] for path in guesses)]
            logits = self._head(self._feed(text, tokens, parents, deadline)[rows[()] :])
            right, path = list(range(len(unread))), Tokens()
            while True:
                own_logits = logits[rows[path] - rows[()]]
                add(_choose(own_logits, grammar))
                if (path := (*path, reply[-1])) not in rows or not is_open():
                    break
                right.append(rows[path])
            text.row.keep(len(text.tokens), right)
            text.tokens += [tokens[at] for at in right]
            unread = reply[-1:]

    def rate(
        self, text: Text, prompts: Sequence[Tokens], replies: Sequence[Tokens], deadline: float
    ) -> list[list[float]]:
        """Give the log-chance of each reply after each prompt. The text stays as it is."""
        rated: list[list[float]] = []
        batch: list[Tokens] = []
        for prompt in prompts:
            if batch and sum(map(len, batch)) + len(prompt) > _AT_ONCE:
                rated += self._rate_together(text, batch, replies, deadline)
                batch = []
            batch.append(prompt)
        return rated + self._rate_together(text, batch, replies, deadline) if batch else rated

    def _rate_together(
        self, text: Text, prompts: Sequence[Tokens], replies: Sequence[Tokens], deadline: float
    ) -> list[list[float]]:
        length, early = len(text.tokens), 0
        if len(prompts) == 1:  # It may be long.
            early = max(len(prompts[0]) - _AT_ONCE // 4, 0)
            self.read(text, prompts[0][:early], deadline)
        nodes: dict[tuple[int, int], int] = {}  # By parent and token, so that starts are shared.

        def grow(parent: int, tokens: Iterable[int]) -> list[int]:
            line = [parent]
            for token in tokens:
                line.append(nodes.setdefault((line[-1], token), len(nodes)))
            return line

        lasts = [grow(-1, prompt[early:])[-1] for prompt in prompts]
        lines = [[grow(last, reply[:-1]) for reply in replies] for last in lasts]
        states = self._feed(text, [t for _, t in nodes], [parent for parent, _ in nodes], deadline)
        text.cut(length)
        needed = sorted({node for some in lines for line in some for node in line})
        chances = dict(zip(needed, self._head(states[needed]).float().log_softmax(-1), strict=True))
        return [
            [
                sum(float(chances[node][token]) for node, token in zip(line, reply, strict=False))
                for line, reply in zip(some, replies, strict=True)
            ]
            for some in lines
        ]

    def _feed(
        self, text: Text, tokens: Sequence[int], parents: Sequence[int], deadline: float
    ) -> Tensor:
        if time.monotonic() > deadline:
            raise TimeoutError
        embeddings = self._decoder.embed_tokens(torch.tensor(tokens, device=self._device))
        return text.row.feed_tree(embeddings, parents)


def _choose(logits: Tensor, grammar: Grammar | None) -> int:
    if not grammar:
        return int(logits.argmax())
    forced = grammar.forced()  # First, so that a reply is the same whatever was guessed.
    return grammar.best(logits) if forced is None else forced
