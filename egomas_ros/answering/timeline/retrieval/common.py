"""Weighs terms that a large memory has everywhere, from the few texts that are being scored.

Listing where such a term occurs would cost more than all else, and tell nothing of any one moment.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from egomas_ros.memory.reader import Memory
from egomas_ros.text import words

_K1, _B = 1.2, 0.75  # Of tantivy's BM25.


class Texts:
    """The terms of some observations, each read once. Serves one question."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._read: dict[int, tuple[str, int]] = {}
        self._usual_length = 0.0

    def weights(self, terms: Sequence[str], changes: Sequence[int]) -> NDArray[np.float64]:
        """Give a term's or a phrase's weight in each observation, as `Postings` has it."""
        if new := [change for change in changes if change not in self._read]:
            self._read |= dict.fromkeys(new, ("", 0))  # It may have been revised since.
            for change, text in self._memory.texts_at(new):
                own = words.terms(text)
                self._read[change] = f" {'  '.join(own)} ", len(own)
        wanted, texts = f" {'  '.join(terms)} ", [self._read[change] for change in changes]
        counts = np.array([text.count(wanted) for text, _ in texts], dtype=float)
        lengths = np.array([length for _, length in texts], dtype=float)
        self._usual_length = self._usual_length or lengths.sum() / max(len(lengths), 1)
        damping = _K1 * (1 - _B + _B * lengths / (self._usual_length or 1))
        return np.asarray(counts / (counts + damping))
