"""The one cache of text vectors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from egomas_ros.models.embeddings import EmbeddingCache


def numbers(most):
    asked = []

    def embed(texts):
        asked.extend(texts)
        return np.array([[float(text)] for text in texts], np.float32)

    return EmbeddingCache("numbers", embed, most), asked


def test_each_text_is_embedded_once():
    cache, asked = numbers(10)
    assert cache.embed(["1", "2", "1"]).tolist() == [[1], [2], [1]]
    assert cache.missing(["3", "2", "3"]) == ["3"]
    assert cache.embed(["3", "2"]).tolist() == [[3], [2]]
    assert asked == ["1", "2", "3"]


def test_the_text_that_was_used_longest_ago_is_dropped():
    cache, _ = numbers(2)
    for text in "1213":
        cache.embed([text])
    assert cache.missing(["1", "2", "3"]) == ["2"]


def test_threads_get_their_own_vectors_even_when_they_ask_for_more_than_is_kept():
    cache, _ = numbers(5)
    wanted = [list(range(first, first + 20)) for first in range(200)]
    with ThreadPoolExecutor(4) as pool:
        given = pool.map(lambda some: cache.embed(list(map(str, some)))[:, 0].tolist(), wanted)
    assert list(given) == wanted
