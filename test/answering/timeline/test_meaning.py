"""Embedding a memory's vocabulary: what a question waits for, and what is kept on disk."""

import shutil
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from types import SimpleNamespace

import numpy as np
import pytest
from support.memories import at, files_with, seen, writing

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.timeline import kept_words
from egomas_ros.answering.timeline.meaning import A_TURN, SMALL, Meaning
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.removal import forget
from egomas_ros.models.interfaces import unit_rows
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import limit_clock
from egomas_ros.records import Request, Scope
from egomas_ros.settings.team import Team

CODES = ["qz" + "".join(letters) for letters in islice(product("bcdfghjklmnpr", repeat=4), 4000)]
WORDS = len(CODES) + 2


class Counting:
    """Only "sofa" and "settee" are alike."""

    name = "counting"

    def __init__(self):
        self.embedded, self.were_loading = [], set()

    def embed(self, texts):
        self.embedded += texts
        self.were_loading.add(limit_clock.waiting > 0)
        seeds = (zlib.crc32(text.replace("settee", "sofa").encode()) for text in texts)
        return unit_rows(np.array([np.random.default_rng(s).normal(size=64) for s in seeds], "f"))


def fill(writer, codes):
    writer.add([seen(n, " ".join(codes[n : n + 100])) for n in range(0, len(codes), 100)])
    writer.sync_index()
    writer.add([seen(9000, "A sofa."), seen(9100, "A zebra.", "bo")])
    writer.sync_index()


@pytest.fixture
def writer(tmp_path, monkeypatch):
    monkeypatch.setattr(kept_words, "_LEFT_FREE", 0)
    with writing(tmp_path / "m.db") as writer:
        fill(writer, CODES)
        yield writer


def learn(meaning, memory):
    return meaning.learn(Search(memory), lambda: None)


def test_a_question_waits_for_all_of_a_small_vocabulary_and_leaves_no_file(tmp_path):
    with writing(tmp_path / "small.db") as writer:
        fill(writer, CODES[: SMALL - 2])
        meaning = Meaning(embedder := Counting(), "model")
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(learn, [meaning] * 4, [writer.memory] * 4)) == [0] * 4
    assert len(embedder.embedded) == SMALL
    assert embedder.were_loading == {True}  # So no default time limit ran.
    assert not forget.cache_folder(writer.memory).exists()


def test_of_a_large_one_it_waits_for_a_few_words_and_english_comes_first(writer):
    meaning = Meaning(embedder := Counting(), "model")
    assert learn(meaning, writer.memory) == WORDS - A_TURN
    assert len(embedder.embedded) == A_TURN
    assert list(meaning.near_words(["settee"], 0.9, 8)[0]) == ["sofa"]


def test_the_next_process_goes_on_from_there_unless_its_model_is_another(writer):
    learn(Meaning(Counting(), "model"), writer.memory)
    assert learn(meaning := Meaning(Counting(), "model"), writer.memory) == WORDS - 2 * A_TURN
    assert list(meaning.near_words(["settee"], 0.9, 8)[0]) == ["sofa"]
    assert learn(Meaning(Counting(), "another"), writer.memory) == WORDS - A_TURN


def test_the_background_gives_way_to_a_question_and_stops_no_time_limit(writer):
    meaning, search = Meaning(embedder := Counting(), "model"), Search(writer.memory)
    with meaning.first():
        (helper := threading.Thread(target=meaning.learn_all, args=(search,))).start()
        helper.join(0.2)
        assert not embedder.embedded
    helper.join()
    assert (len(embedder.embedded), embedder.were_loading) == (WORDS, {False})
    assert learn(Meaning(later := Counting(), "model"), writer.memory) == 0
    assert not later.embedded


@pytest.mark.parametrize("knows_of_it", [False, True])
def test_a_forgotten_word_is_not_written_back(writer, tmp_path, knows_of_it):
    meaning, search = Meaning(Counting(), "model"), Search(writer.memory)
    meaning.learn(search, lambda: None)
    assert files_with(forget.cache_folder(writer.memory), "zebra")
    forget.remove(writer, Scope(agents=("bo",)), at(10_000))
    forget.scrub(writer)
    if knows_of_it:
        search.refresh()
        meaning.learn(search, lambda: None)
    meaning.learn_all(search)
    assert forget.cache_folder(writer.memory).exists() == knows_of_it
    assert files_with(tmp_path, "zebra") == []


@pytest.mark.parametrize("trouble", ["damaged", "unwritable", "nearly full"])
def test_trouble_with_the_cache_costs_only_the_embedding(writer, monkeypatch, trouble):
    cache = forget.cache_folder(writer.memory)
    if trouble == "unwritable":
        cache.touch()
    if trouble == "nearly full":
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    learn(Meaning(Counting(), "model"), writer.memory)
    for file in cache.rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:5000])
    assert cache.is_dir() == (trouble == "damaged")
    assert learn(Meaning(Counting(), "model"), writer.memory) == WORDS - A_TURN


def test_not_observed_says_that_words_are_left(writer, monkeypatch):
    monkeypatch.setattr(Models, "embedder", lambda _: Counting())
    answerer = Answerer(writer.memory, Team(models=dict.fromkeys(("judge", "read", "plan"))))
    refused, found = (answerer.ask(Request(question=f"Who saw a {a}?")) for a in ("kayak", "sofa"))
    assert refused.status == "not_observed"
    assert "could not all be searched yet" in refused.answer
    assert "could not all be searched yet" in found.explanation
    answerer.warm_up()
    assert answerer.ask(Request(question="Who saw a kayak?")).answer == "Not observed."
