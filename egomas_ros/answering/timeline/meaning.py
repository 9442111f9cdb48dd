"""Compares words and short texts by their vectors."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from egomas_ros.answering.english.spelling import commonest_first
from egomas_ros.answering.timeline.kept_words import KeptWords
from egomas_ros.memory.index.search import Search
from egomas_ros.models.embeddings import EmbeddingCache
from egomas_ros.models.interfaces import Embedder, Vectors
from egomas_ros.models.local.base import limit_clock

MOST_WORDS = 50_000  # About 75 MB with the default model. Others match by spelling only.
SMALL = 2_500  # Words. A question waits for so small a vocabulary, which takes a second or two.
A_TURN = 512  # What a question embeds of a larger one, where nothing else will.
_MOST_TEXTS = 20_000
_IN_THE_BACKGROUND = 64  # At once. A question that arrives waits for no more.
_A_FILE = 2_048


class Meaning:
    """Vectors are made when first needed, never while storing."""

    def __init__(self, embedder: Embedder, settings: str = "") -> None:
        """`settings` is a digest of the model's, under which its vectors are kept on disk."""
        self.name, self._embedder, self._settings = embedder.name, embedder, settings
        self._texts = EmbeddingCache(embedder.name, embedder.embed, _MOST_TEXTS)
        self._learning, self._idle = threading.Lock(), threading.Condition()
        self._questions, self._has_helper = 0, False
        # Rows are only added, and before their words, so a reader needs no lock.
        self._vectors: Vectors = np.zeros((0, 0), dtype=np.float32)
        self._rows: dict[str, int] = {}
        self._words: list[str] = []
        self._source: tuple[Path | None, int] = None, 0  # The index, and how many words it has.
        self._waiting: list[str] = []  # The likeliest to be asked about come first.
        self._kept: KeptWords | None = None
        self._unkept: list[str] = []

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Embed some short texts."""
        known = {text: self._vectors[self._rows[text]] for text in texts if text in self._rows}
        known |= self._texts.by_text([text for text in texts if text not in known])
        return np.array([known[text] for text in texts])

    @contextmanager
    def first(self) -> Iterator[None]:
        """Hold `learn_all` back for the length of a question."""
        with self._idle:
            self._questions += 1
        try:
            yield
        finally:
            with self._idle:
                self._questions -= 1
                self._idle.notify_all()

    def learn(self, search: Search, check: Callable[[], None]) -> int:
        """Embed what a question may wait for, and count the words left. `check` may stop it."""
        with self._learning:
            self._follow(search)
            is_small, left = self._source[1] <= SMALL, len(self._waiting)
        # The likeliest words are worth a wait even while the rest are on their way.
        most = A_TURN - len(self._words) if self._has_helper and left > A_TURN else A_TURN
        most = left if is_small else min(most, left)
        for done in range(0, most, A_TURN):
            check()  # What is done is kept, so a later question goes on from here.
            with limit_clock.stopped(), self._learning:  # It is part of loading.
                self._embed(min(most - done, A_TURN))
                self._keep(_IN_THE_BACKGROUND)
        return len(self._waiting)

    def learn_all(self, search: Search) -> None:
        """Embed the whole vocabulary, while no question is being answered."""
        self._has_helper = True
        try:
            while True:
                with self._idle:
                    self._idle.wait_for(lambda: not self._questions)
                with self._learning:
                    if not self._waiting:
                        self._follow(search)
                    self._embed(_IN_THE_BACKGROUND)
                    self._keep(_A_FILE if self._waiting else _IN_THE_BACKGROUND)
                    if not self._waiting:
                        return
        finally:
            self._has_helper = False

    def _follow(self, search: Search) -> None:
        """Take in new words, and after a forget drop those that are waiting and have gone."""
        folder, vocabulary = search.vocabulary_with_its_folder()
        if (folder, len(vocabulary)) == self._source:
            return
        is_new = folder is None or folder != self._source[0]
        if is_new or not self._kept:
            self._kept, self._unkept = None, []
            if folder and self._settings and len(vocabulary) > SMALL:
                self._open(KeptWords(search.memory, folder, self._settings), vocabulary)
        added = vocabulary if is_new else [*self._waiting, *vocabulary[self._source[1] :]]
        waiting = [word for word in added if word not in self._rows]
        waiting = commonest_first(waiting) if len(vocabulary) > SMALL else waiting
        self._waiting = waiting[: MOST_WORDS - len(self._words)]
        self._source = folder, len(vocabulary)

    def _open(self, kept: KeptWords, vocabulary: Sequence[str]) -> None:
        on_disk: set[str] = set()
        for words, vectors in kept.read():
            on_disk.update(words)
            self._add(words, vectors)
        self._kept = kept
        self._unkept = [word for word in vocabulary if word in self._rows and word not in on_disk]

    def _add(self, words: Sequence[str], vectors: Vectors) -> None:
        if not self._words:  # Pages that are never written take no memory.
            self._vectors = np.zeros((MOST_WORDS, vectors.shape[1]), np.float32)
        for word, vector in zip(words, vectors, strict=True):
            if word not in self._rows and len(self._words) < MOST_WORDS:
                self._vectors[len(self._words)] = vector
                self._rows[word] = len(self._words)
                self._words.append(word)

    def _embed(self, count: int) -> None:
        if words := self._waiting[:count]:
            self._add(words, self._embedder.embed(words))
            del self._waiting[:count]
            self._unkept += words

    def _keep(self, least: int) -> None:
        if self._kept and len(self._unkept) >= least:
            self._kept.write(self._unkept, self.vectors(self._unkept))
            self._unkept = []

    def near_words(self, texts: Sequence[str], least: float, most: int) -> list[dict[str, float]]:
        """For each text, give the learnt words that are most like it."""
        if not (count := len(self._words)):
            return [{} for _ in texts]
        found = []
        for row in self.vectors(texts) @ self._vectors[:count].T:
            near = np.flatnonzero(row >= least)
            best = near[np.argsort(-row[near])[:most]]
            found.append({self._words[at]: float(row[at]) for at in best})
        return found
