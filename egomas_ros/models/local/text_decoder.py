"""Loads a Llama-like language model for the package's own decoder."""

import math
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from egomas_ros.models import hub
from egomas_ros.models.local.base import LocalModel, choose_device
from egomas_ros.models.local.grammar import Grammar
from egomas_ros.models.local.kernels import mapped
from egomas_ros.models.local.kernels.kept import folder_for, kept
from egomas_ros.models.local.kernels.writer import Text, Writer
from egomas_ros.models.local.tuning import set_limits

KINDS = ("llama", "qwen2", "qwen3", "smollm3")
_KEPT_PREFIXES = 8


def can_decode(config: Any) -> bool:
    """Tell whether `TextDecoder` computes what this model does."""
    return config.model_type in KINDS and not getattr(config, "use_sliding_window", False)


def end_tokens(tokenizer: Any, *configs: Any) -> list[int]:
    """List the tokens with which a model ends its reply."""
    named = (getattr(source, "eos_token_id", None) for source in (tokenizer, *configs))
    return list(dict.fromkeys(int(t) for ends in named if ends is not None for t in np.ravel(ends)))


class TextDecoder:
    """Make it in a model's `load`, and call `finish` after that."""

    def __init__(self, owner: LocalModel, config: Any, tokenizer: Any) -> None:
        self._name, self._config, self._files = owner.name, config, list[Path]()
        loader: Any = transformers.AutoModelForCausalLM
        # A CPU has no 4 bits. The nearest is 8, where 32 would not fit a small machine.
        is_small = owner.settings.weights in ("auto", "int4")
        if is_small and choose_device(owner.settings.device)[0] == "cpu":
            set_limits(owner.settings, "cpu")
            self._files = hub.weight_files(owner.name)
            with torch.device("meta"):
                self._model = loader.from_config(config, trust_remote_code=False).eval()
            self._model.model.rotary_emb = type(self._model.model.rotary_emb)(config)
        else:
            self._model = owner.load_weights(loader)
        self.ends = end_tokens(tokenizer, config, self._model.generation_config)

    def finish(self) -> None:
        """Do the slow part of loading, which needs nothing of transformers."""
        if self._files:
            mapped.fill(self._model, self._files, folder_for(self._name))
        self.writer = Writer(self._model, self.ends)
        self._last = self.writer.begin()

    def reply(
        self, prompt: Sequence[int], most: int, deadline: float, grammar: Grammar | None
    ) -> list[int]:
        """Write a reply. As far as the prompt begins like the last one, it is not read again."""
        pairs = zip(self._last.tokens, prompt[:-1], strict=False)
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        self._last.cut(same)
        return self.writer.write(
            self._last, prompt[same:], most=most, deadline=deadline, grammar=grammar
        )

    def prefix(self, tokens: Sequence[int]) -> Text:
        """Read the start of many prompts. With 8-bit weights, it is kept for later processes."""
        text = self.writer.begin()
        if not self._files:
            self.writer.read(text, tokens, math.inf)
            return text

        def read() -> torch.Tensor:
            self.writer.read(first := self.writer.begin(), tokens, math.inf)
            return first.row.save(0).contiguous().view(torch.uint8).flatten()

        shape, dtype = text.row.shape(len(tokens)), self.writer.dtype
        key = mapped.identity(self._files), self._config.to_json_string(), dtype, list(tokens)
        size = math.prod(shape) * dtype.itemsize
        saved = kept(folder_for(self._name), "prefix", key, size, read, most=_KEPT_PREFIXES)
        text.row.restore(0, saved.view(dtype).view(shape))
        text.tokens += tokens
        return text
