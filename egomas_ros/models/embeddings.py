"""Keeps the vectors of texts in bounded memory, so that each is embedded once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from egomas_ros.models.interfaces import Vectors


class EmbeddingCache:
    """An `Embedder` that remembers the `most` texts that were last asked for."""

    def __init__(self, name: str, embed: Callable[[Sequence[str]], Vectors], most: int) -> None:
        self.name, self._embed, self._most = name, embed, most
        self._kept: OrderedDict[str, Vectors] = OrderedDict()
        self._guard = threading.Lock()  # Not held while embedding, so a kept text never waits.

    def missing(self, texts: Sequence[str]) -> list[str]:
        """List, once each, the texts that would have to be embedded."""
        known = self._recall(texts)
        return [text for text in dict.fromkeys(texts) if text not in known]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Give one vector for each text."""
        known = self.by_text(texts)
        return np.array([known[text] for text in texts])

    def by_text(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """Give the kept vectors themselves, which must not be changed."""
        known = self._recall(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            # A row that is not copied would keep its whole batch in memory.
            made = {text: row.copy() for text, row in zip(new, self._embed(new), strict=True)}
            known |= made
            with self._guard:
                self._kept.update(made)
                while len(self._kept) > self._most:
                    self._kept.popitem(last=False)
        return known

    def _recall(self, texts: Sequence[str]) -> dict[str, Vectors]:
        with self._guard:
            known = {text: self._kept[text] for text in texts if text in self._kept}
            for text in known:
                self._kept.move_to_end(text)
        return known
