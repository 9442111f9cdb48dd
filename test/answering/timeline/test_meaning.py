"""Embedding a memory's vocabulary."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from egomas_ros.answering.timeline.meaning import Meaning
from egomas_ros.models.local.base import limit_clock

WORDS = [f"word{number}" for number in range(2000)]


class Counting:
    name, embedded = "counting", 0

    def embed(self, texts):
        self.embedded += len(texts)
        time.sleep(0.01)
        return np.ones((len(texts), 2), np.float32)


def test_a_bounded_turn_leaves_the_rest_for_the_next():
    meaning = Meaning(embedder := Counting())
    assert [meaning.learn(WORDS, lambda: None, 900) for _ in range(3)] == [1100, 200, 0]
    assert embedder.embedded == len(WORDS)


def test_the_vocabulary_counts_against_no_default_limit():
    embedder, stopped = Counting(), []
    plain = embedder.embed
    embedder.embed = lambda texts: stopped.append(limit_clock.waiting > 0) or plain(texts)
    Meaning(embedder).learn(WORDS, lambda: None)
    assert stopped == [True] * 4


def test_threads_share_the_work():
    meaning = Meaning(embedder := Counting())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: meaning.learn(WORDS, lambda: None), range(4))) == [0] * 4
    assert embedder.embedded == len(WORDS)
