"""Guesses how a reply goes on, from earlier ones and its prompt. Captions are much alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush

_CONTEXTS = (6, 2)  # Tokens that must match, the surer first.
_MOST = 20_000
_WIDEST = 24  # Tokens that are weighed at one place.
_LEAST_CHANCE = 0.005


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


class Phrases:
    """Counts which tokens follow each few in some texts."""

    def __init__(self, texts: Iterable[Sequence[int]], trust: Sequence[float]) -> None:
        """`trust` is the chance that a reply goes on like these, after 0, 1, 2... shared tokens."""
        self._trust = trust
        self._counts: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        for text in texts:
            self.learn(text, 0)

    def learn(self, tokens: Sequence[int], start: int) -> None:
        """Note the tokens from `start` on."""
        for at in range(start, len(tokens)):
            for length in range(min(len(self._trust), at + 1)):
                self._counts[tuple(tokens[at - length : at])][tokens[at]] += 1

    def chances(self, tokens: Sequence[int]) -> Counter[int]:
        """Give the tokens that may follow, each with a rough chance."""
        chances: dict[int, float] = defaultdict(float)
        left = 1.0
        for length in reversed(range(min(len(self._trust), len(tokens) + 1))):
            if counts := self._counts.get(tuple(tokens[len(tokens) - length :])):
                share = left * self._trust[length]
                total, left = counts.total(), left - share
                for token, count in counts.most_common(_WIDEST):
                    chances[token] += share * count / total
        return Counter(chances)


def likely_paths(
    sources: Sequence[Phrases],
    tokens: Sequence[int],
    most: int,
    is_useful: Callable[[tuple[int, ...]], bool],
) -> list[tuple[int, ...]]:
    """Give the `most` likeliest ways to go on. Each is one token more than an earlier one."""
    paths: list[tuple[int, ...]] = []
    waiting: list[tuple[float, tuple[int, ...]]] = [(-1.0, ())]
    while waiting and len(paths) < most:
        against, path = heappop(waiting)
        if path:
            if not is_useful(path):
                continue
            paths.append(path)
        chances: Counter[int] = Counter()
        for source in sources:
            chances |= source.chances([*tokens, *path])
        for token, chance in chances.items():
            if -against * chance >= _LEAST_CHANCE:
                heappush(waiting, (against * chance, (*path, token)))
    return paths
