"""Holds a reply to a regular expression or a JSON schema, through llguidance."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import torch
from llguidance import LLMatcher, LLTokenizer
from torch import Tensor

from egomas_ros.models.interfaces import ModelError

# One line, spaced as models write it. With free spacing, a model can write spaces for ever.
_JSON: Any = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "lenient": True,
    "coerce_one_of": True,
}
_KEPT = 16


class Grammar:
    """Follows one reply, and knows which tokens may come next."""

    def __init__(self, matcher: LLMatcher) -> None:
        self._matcher = matcher

    @property
    def is_done(self) -> bool:
        """Whether nothing more may follow."""
        return self._matcher.is_stopped()

    def allows(self, tokens: Sequence[int]) -> bool:
        """Tell whether the reply may go on with these."""
        return self._matcher.validate_tokens(list(tokens)) == len(tokens)

    def forced(self) -> int | None:
        """Give the next token, if there is no choice."""
        return next(iter(self._matcher.compute_ff_tokens()), None)

    def best(self, logits: Tensor) -> int:
        """Give the likeliest token that is allowed."""
        if self.allows([token := int(logits.argmax())]):  # Far cheaper than listing them all.
            return token
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
        return int(logits.cpu().masked_fill(allowed[: len(logits)] == 0, -torch.inf).argmax())

    def take(self, token: int) -> None:
        """Add a token to the reply."""
        if not self._matcher.consume_token(token):
            raise ModelError(f"the reply left its grammar: {_problem(self._matcher)}")

    def only_best(self, _: Tensor, scores: Tensor) -> Tensor:
        """Choose the next token of one reply, as a logits processor of transformers."""
        token = self.best(scores[0])  # Once it is done, that is the end of the text.
        if not self.is_done:
            self.take(token)
        chosen = torch.full_like(scores, -torch.inf)
        chosen[0, token] = 0
        return chosen


def _problem(matcher: LLMatcher) -> str:
    return " ".join(matcher.get_error().split())[:200]


def _closed(schema: Any) -> Any:
    """Allow only the keys that are named. A model would go on with "entries2", which none reads."""
    if isinstance(schema, list):
        return [_closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(part) for key, part in schema.items()}
    if closed.get("type") == "object" and closed.get("properties"):
        closed.setdefault("additionalProperties", False)
    return closed


class Grammars:
    """Makes grammars over one model's tokens. Making this takes about a second."""

    def __init__(self, tokenizer: Any, size: int, ends: Sequence[int]) -> None:
        """`size` is how many logits the model gives, and `ends` are the tokens that end a text."""
        if (backend := getattr(tokenizer, "backend_tokenizer", None)) is None:
            raise ModelError("a grammar needs a tokenizer of the `tokenizers` library")
        backend.no_padding()  # transformers sets both again at each call.
        backend.no_truncation()
        # Slices take time to make, and only speed up listing the allowed tokens, which is rare.
        self._tokens = LLTokenizer(backend.to_str(), size, list(ends), slices=[])
        self._compiled = lru_cache(_KEPT)(self._compile)

    def matching(self, pattern: str) -> Grammar:
        """Begin a reply that a regular expression matches whole."""
        return Grammar(self._compiled(LLMatcher.grammar_from_regex(pattern)).deep_copy())

    def fitting(self, schema: Mapping[str, Any]) -> Grammar:
        """Begin a reply that fits a JSON schema."""
        source = LLMatcher.grammar_from_json_schema(_closed(dict(schema)), _JSON)
        return Grammar(self._compiled(source).deep_copy())

    def _compile(self, source: str) -> LLMatcher:
        matcher = LLMatcher(self._tokens, source, log_level=0)
        if matcher.is_error():
            raise ModelError(f"a reply cannot be held to this grammar: {_problem(matcher)}")
        return matcher
