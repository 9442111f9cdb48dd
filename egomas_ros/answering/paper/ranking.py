"""Scores a fixed list of documents for a query: by the paper's BM25, or by embeddings."""

from __future__ import annotations

import string
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

from egomas_ros.answering.inquiry import Inquiry
from egomas_ros.models.embeddings import EmbeddingCache
from egomas_ros.models.interfaces import Vectors

Scores = NDArray[np.float64]  # One for each document; minus infinity where it is no match.

_EMBEDDED_AT_ONCE = 128
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def tokens(text: str) -> list[str]:
    """Lower the case, drop punctuation, split on spaces. Nothing is stemmed or left out."""
    return text.lower().translate(_NO_PUNCTUATION).split()


class Ranker(Protocol):
    """Scores the documents that it was made with."""

    def scores(self, inquiry: Inquiry, query: str) -> Scores:
        """Score every document."""

    def over(self, documents: Sequence[str]) -> Ranker:
        """Give a ranker of other documents, reusing the work done on those that are the same."""


class _CountedOkapi(BM25Okapi):  # type: ignore[misc]
    """`BM25Okapi` given each document's word counts, which are most of the cost of building it."""

    def _initialize(self, corpus: Sequence[Counter[str]]) -> Counter[str]:
        self.doc_freqs, self.corpus_size = corpus, len(corpus)
        self.doc_len = [counts.total() for counts in corpus]
        self.avgdl = sum(self.doc_len) / len(corpus)
        holding: Counter[str] = Counter()
        for counts in corpus:
            holding.update(counts.keys())
        return holding


class Bm25:
    """The paper's scoring. Word weights come from these documents alone."""

    def __init__(
        self, documents: Sequence[str] = (), known: dict[str, Counter[str]] | None = None
    ) -> None:
        known = known or {}
        self._counts = {
            text: known.get(text) or Counter(map(sys.intern, tokens(text))) for text in documents
        }
        self._corpus = [self._counts[text] for text in documents]
        self._by_word: dict[str, tuple[NDArray[np.intp], Scores]] = {}

    def over(self, documents: Sequence[str]) -> Bm25:
        """Give a ranker of other documents."""
        return Bm25(documents, self._counts)

    @cached_property
    def _okapi(self) -> BM25Okapi:
        return _CountedOkapi(self._corpus)

    def scores(self, inquiry: Inquiry, query: str) -> Scores:
        """Score with `rank_bm25`. A document that shares no word with the query is no match."""
        total = np.zeros(len(self._corpus))
        asked = Counter(tokens(query))
        for word, times in asked.items():
            inquiry.check()
            if self._corpus and word in self._okapi.idf:
                holders, scores = self._word_scores(word)
                total[holders] += times * scores
        # In a tiny corpus a match can score 0 too.
        for at in np.flatnonzero(total == 0):
            if self._corpus[at].keys().isdisjoint(asked.keys()):
                total[at] = -np.inf
        return total

    def _word_scores(self, word: str) -> tuple[NDArray[np.intp], Scores]:
        """A score is a sum over words, and each word costs a pass over every document."""
        if word not in self._by_word:
            scores = self._okapi.get_scores([word])
            holders = np.flatnonzero(scores)
            self._by_word[word] = (holders, scores[holders])
        return self._by_word[word]


class Dense:
    """The cosine of embeddings. Those made before a time limit are kept for the next question."""

    def __init__(self, embedder: EmbeddingCache, documents: Sequence[str] = ()) -> None:
        self._embedder, self._documents = embedder, documents
        self._guard = threading.Lock()
        self._matrix: Vectors | None = None

    def over(self, documents: Sequence[str]) -> Dense:
        """Give a ranker of other documents. Embeddings cost too much to be dropped."""
        return Dense(self._embedder, documents)

    def scores(self, inquiry: Inquiry, query: str) -> Scores:
        """Embed what is new, then score."""
        if not self._documents:
            return np.zeros(0)
        while not self._guard.acquire(timeout=0.1):
            inquiry.check()
        try:
            if self._matrix is None:
                self._matrix = self._embed(inquiry)
        finally:
            self._guard.release()
        return np.asarray(self._matrix @ self._embedder.embed([query])[0], dtype=np.float64)

    def _embed(self, inquiry: Inquiry) -> Vectors:
        new = sorted(self._embedder.missing(self._documents), key=len)
        for at in range(0, len(new), _EMBEDDED_AT_ONCE):
            inquiry.stage(f"embedding {at} of {len(new)}")
            self._embedder.embed(new[at : at + _EMBEDDED_AT_ONCE])
        return self._embedder.embed(self._documents)


def best(scores: Scores, top: int) -> list[int]:
    """Give the positions of the best matches; of equals, the earlier."""
    return [int(at) for at in np.argsort(-scores, kind="stable")[:top] if scores[at] > -np.inf]
