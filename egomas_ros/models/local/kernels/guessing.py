"""Guesses how a reply goes on, from earlier ones. A camera's captions are much alike."""

from collections.abc import Sequence

_CONTEXTS = (6, 2)  # Tokens that must match, the surer first.
_MOST = 20_000


class Guesser:
    """Remembers which token last followed each few."""

    def __init__(self) -> None:
        self._next: dict[tuple[int, ...], int] = {}

    def learn(self, tokens: Sequence[int], start: int) -> None:
        """Note the tokens from `start` on, which are a reply to those before."""
        if len(self._next) > _MOST:
            self._next.clear()
        for at in range(start, len(tokens)):
            for length in _CONTEXTS:
                self._next[tuple(tokens[max(at - length, 0) : at])] = tokens[at]

    def guess(self, tokens: Sequence[int], most: int) -> list[int]:
        """Give up to `most` tokens that may follow."""
        longer = list(tokens)
        for _ in range(most):
            known = (self._next.get(tuple(longer[-length:])) for length in _CONTEXTS)
            if (token := next((token for token in known if token is not None), None)) is None:
                break
            longer.append(token)
        return longer[len(tokens) :]
