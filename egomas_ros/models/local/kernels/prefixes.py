"""Prompts to SmolVLM and its kin, which read each image once however much is asked about it.

The images come first in a prompt, so the decoder's keys and values for them serve every question.
"""

import hashlib
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from egomas_ros.models.interfaces import Pixels
from egomas_ros.models.local.kernels.cpu import one_thread
from egomas_ros.models.local.kernels.decoder import PackedRow, Run
from egomas_ros.models.local.kernels.guessing import Guesser
from egomas_ros.models.local.kernels.linear import Int8Linear

_KEPT_TOKENS = 640  # Of prefixes. For SmolVLM-500M: nine images at the full size, and 50 MB.
_SMALL = 1024  # A decoder's width.
_FREE_ROWS = 8  # A step is mostly reading weights, so these tokens cost little more than one.

# Prompts, the images of each, and whether at the full size, to the model's inputs.
Encode = Callable[[list[str], Sequence[Sequence[Pixels]], bool], Any]
Check = Callable[[int], None]


@dataclass
class _Prefix:
    """A prompt up to the end of its images."""

    number: int
    text: str
    images: Sequence[Pixels]
    branches: list["Branch"]


@dataclass
class Branch:
    """The rest of a prompt, and then its reply."""

    number: int
    prefix: int
    tokens: list[int]
    asked: int  # How many of the tokens are the prompt's.
    start: int = 0  # The position of the first.

    @property
    def reply(self) -> list[int]:
        """The tokens that the model wrote."""
        return self.tokens[self.asked :]


@dataclass
class Reading:
    """Prompts that have been read, and the logits of the token after each."""

    row: PackedRow
    branches: list[Branch]
    logits: Tensor


def can_share_prefixes(model: Any) -> bool:
    """Tell whether `PrefixReader` writes what the model's own `generate` would."""
    config, writing = model.config, model.generation_config
    return (
        config.model_type in ("idefics3", "smolvlm")
        and config.text_config.model_type == "llama"
        and writing.repetition_penalty in (None, 1)
        and not writing.no_repeat_ngram_size
    )


def _fingerprint(image: Pixels) -> Hashable:
    return image.shape, hashlib.sha256(np.ascontiguousarray(image).data).digest()


class PrefixReader:
    """Reads prompts and writes replies, greedily. Call it within the model's turn."""

    def __init__(self, model: Any, processor: Any, encode: Encode) -> None:
        self._model, self._tokenizer, self._encode = model, processor.tokenizer, encode
        self._decoder, self._mark = model.model.text_model, str(processor.image_token)
        self._ends = set(np.ravel(model.generation_config.eos_token_id).tolist())
        self._kept: OrderedDict[Hashable, Tensor] = OrderedDict()
        self._guesser = Guesser()
        # Waking a second thread for each product of a small 8-bit decoder costs more than it saves.
        is_small = self._decoder.config.hidden_size <= _SMALL
        self._writes_alone = is_small and isinstance(model.lm_head, Int8Linear)

    def read(
        self,
        chats: Sequence[str],
        images: Sequence[Sequence[Pixels]],
        full_size: bool,
        check: Check,
    ) -> Reading:
        """Read prompts, each of which has images. `check` is first given each one's length."""
        prefixes: dict[Hashable, _Prefix] = {}
        branches: list[Branch] = []
        for number, (chat, shown) in enumerate(zip(chats, images, strict=True)):
            before, mark, rest = chat.rpartition(self._mark)
            key = (before, full_size, *map(_fingerprint, shown))
            prefix = prefixes.setdefault(
                key, _Prefix(len(chats) + number, before + mark, shown, [])
            )
            tokens = self._tokenizer.encode(rest, add_special_tokens=False)
            branches.append(Branch(number, prefix.number, tokens, len(tokens)))
            prefix.branches.append(branches[-1])
        row, listed = PackedRow(self._decoder), list(prefixes.items())
        states: dict[int, Tensor] = {}
        # A CPU gains nothing from reading images together, and pays for a longer row.
        step = 1 if self._model.device.type == "cpu" else len(listed)
        for at in range(0, len(listed), step):
            states |= self._read_together(row, dict(listed[at : at + step]), full_size, check)
        last = torch.stack([states[branch.number] for branch in branches])
        return Reading(row, branches, self._model.lm_head(last))

    def write(self, reading: Reading, most: int, deadline: float) -> None:
        """Add a reply to each branch. A guessed token is kept only if the model chooses it too."""
        with one_thread() if self._writes_alone else nullcontext():
            self._write(reading, most, deadline)
        for branch in reading.branches:
            self._guesser.learn(branch.tokens, branch.asked)

    def _write(self, reading: Reading, most: int, deadline: float) -> None:
        def is_open(branch: Branch) -> bool:
            return len(branch.reply) < most and branch.tokens[-1] not in self._ends

        for branch, token in zip(reading.branches, reading.logits.argmax(-1).tolist(), strict=True):
            branch.tokens.append(token)
        row = reading.row
        while (going := list(filter(is_open, reading.branches))) and time.monotonic() < deadline:
            room = _FREE_ROWS // len(going) - 1
            guesses = [self._guesser.guess(branch.tokens, room) for branch in going]
            runs = [
                self._run(branch, len(branch.tokens) - 1, guess)
                for branch, guess in zip(going, guesses, strict=True)
            ]
            first = slot = len(row)
            chosen = self._model.lm_head(row.feed(runs)).argmax(-1).tolist()
            for branch, guess in zip(going, guesses, strict=True):
                end = slot + 1 + len(guess)
                for guessed in (*guess, None):
                    branch.tokens.append(chosen[slot - first])
                    slot += 1
                    if branch.tokens[-1] != guessed or not is_open(branch):
                        break
                row.take_back(slot, end)
                slot = end

    def _read_together(
        self, row: PackedRow, prefixes: dict[Hashable, _Prefix], full_size: bool, check: Check
    ) -> dict[int, Tensor]:
        """Give the state of each branch's last token, by the branch's number."""
        since, runs = len(row), []
        new = {key: prefix for key, prefix in prefixes.items() if key not in self._kept}
        embedded = dict(zip(new, self._embed(list(new.values()), full_size), strict=True))
        for key, prefix in prefixes.items():
            if key in new:
                runs.append(Run(prefix.number, prefix.number, 0, embedded[key]))
            else:
                self._kept.move_to_end(key)
                row.restore(prefix.number, self._kept[key])
            for branch in prefix.branches:
                branch.start = len(embedded[key]) if key in new else self._kept[key].shape[3]
                check(branch.start + branch.asked)
                runs.append(self._run(branch, 0))
        states = torch.split(row.feed(runs, since), [len(run.embeddings) for run in runs])
        self._kept.update({key: row.save(prefix.number) for key, prefix in new.items()})
        while sum(saved.shape[3] for saved in self._kept.values()) > _KEPT_TOKENS:
            self._kept.popitem(last=False)
        return {run.text: state[-1] for run, state in zip(runs, states, strict=True)}

    def _embed(self, prefixes: Sequence[_Prefix], full_size: bool) -> Sequence[Tensor]:
        if not prefixes:
            return []
        texts, images = [prefix.text for prefix in prefixes], [prefix.images for prefix in prefixes]
        inputs = self._encode(texts, images, full_size)
        real = inputs["attention_mask"].bool()
        tokens = inputs["input_ids"][real]
        seen = self._model.model.get_image_features(
            inputs["pixel_values"], inputs.get("pixel_attention_mask"), return_dict=True
        )
        embeddings = self._embeddings(tokens)
        embeddings[tokens == self._model.config.image_token_id] = torch.cat([*seen.pooler_output])
        return torch.split(embeddings, real.sum(1).tolist())

    def _run(self, branch: Branch, first: int, guess: Sequence[int] = ()) -> Run:
        tokens = torch.tensor([*branch.tokens[first:], *guess], device=self._model.device)
        return Run(branch.number, branch.prefix, branch.start + first, self._embeddings(tokens))

    def _embeddings(self, tokens: Tensor) -> Tensor:
        embeddings: Tensor = self._decoder.embed_tokens(tokens)
        return embeddings
