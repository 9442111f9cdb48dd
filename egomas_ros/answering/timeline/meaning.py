"""Compares words and short texts by their vectors."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from egomas_ros.models.embeddings import EmbeddingCache
from egomas_ros.models.interfaces import Embedder, Vectors
from egomas_ros.models.local.base import limit_clock

_MOST_WORDS = 50_000  # About 75 MB with the default model. Later words match by spelling only.
_MOST_TEXTS = 20_000
_AT_ONCE = 512


class Meaning:
    """Vectors are made when first needed, never while storing."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self._embedder = embedder.name, embedder
        self._texts = EmbeddingCache(embedder.name, embedder.embed, _MOST_TEXTS)
        self._guard, self._learning = threading.Lock(), threading.Lock()
        self._words: dict[str, int] = {}  # Each word's row.
        self._vectors: Vectors = np.zeros((0, 0), dtype=np.float32)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Embed some short texts."""
        with self._guard:
            known = {t: self._vectors[self._words[t]] for t in texts if t in self._words}
        known |= self._texts.by_text([text for text in texts if text not in known])
        return np.array([known[text] for text in texts])

    def learn(
        self, vocabulary: Sequence[str], check: Callable[[], None], most: int = _MOST_WORDS
    ) -> int:
        """Embed up to `most` new words, and count those left. `check` may stop it."""
        new = [word for word in vocabulary[:_MOST_WORDS] if word not in self._words]
        for at in range(0, min(len(new), most), _AT_ONCE):
            check()  # What is done is kept, so a later question goes on from here.
            self._learn(new[at : min(at + _AT_ONCE, most)])
        return max(len(new) - most, 0)

    def _learn(self, words: Sequence[str]) -> None:
        if all(word in self._words for word in words):
            return
        # It is part of loading. Warming up and each question would all embed the same words.
        with limit_clock.stopped(), self._learning:
            if not (fresh := [word for word in words if word not in self._words]):
                return
            vectors = self._embedder.embed(fresh)
            with self._guard:
                self._vectors = np.vstack([self._vectors.reshape(-1, vectors.shape[1]), vectors])
                for word in fresh:
                    self._words[word] = len(self._words)

    def near_words(self, texts: Sequence[str], least: float, most: int) -> list[dict[str, float]]:
        """For each text, give the learnt words that are most like it."""
        with self._guard:
            words, vectors = list(self._words), self._vectors
        if not words:
            return [{} for _ in texts]
        return [
            {words[at]: float(row[at]) for at in np.argsort(-row)[:most] if row[at] >= least}
            for row in self.vectors(texts) @ vectors.T
        ]
