"""The ways of searching a large memory, on a small one that is taken for large."""

import random

import numpy as np
import pytest
from support.memories import at, seen, writing

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.timeline import ends
from egomas_ros.answering.timeline.retrieval import ranking
from egomas_ros.answering.timeline.retrieval.common import Texts
from egomas_ros.facts import Facts, Thing
from egomas_ros.memory.index import search as index
from egomas_ros.memory.removal import forget
from egomas_ros.records import Request, Scope
from egomas_ros.settings.team import Team

TEAM = Team(models=dict.fromkeys(("embed", "judge", "read", "plan")))
HOURS = 600


@pytest.fixture(autouse=True)
def taken_for_large(monkeypatch):
    for module, name in ((ends, "LARGE"), (ranking, "_HUGE"), (index, "_MANY"), (index, "_LARGE")):
        monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(ranking, "_MOST_POSTINGS", 50)


@pytest.fixture
def writer(tmp_path):
    draw, colours, things = random.Random(0), ("red", "blue", "green"), ("box", "door", "chair")
    texts = [f"A {draw.choice(colours)} {draw.choice(things)} is here." for _ in range(HOURS)]
    texts[100], texts[200] = "A harp leans on a red box.", "A harp is by the window."
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(hour * 3600, text) for hour, text in enumerate(texts)])
        writer.sync_index()
        yield writer


def search(writer, question):
    writer.sync_index()
    return Answerer(writer.memory, TEAM).search(Request(question=question))


def test_common_words_count_in_a_rare_words_records_and_are_never_listed(writer, monkeypatch):
    listed, postings = [], index.Search.postings
    monkeypatch.setattr(index.Search, "postings", lambda *a: listed.append(a[1]) or postings(*a))
    assert search(writer, "harp red box")[0].text == "A harp leans on a red box."
    assert ("harp",) in listed and ("box",) not in listed


@pytest.mark.parametrize(("end", "step"), [("last", -1), ("first", 1)])
def test_the_mentions_at_that_end_lead(writer, end, step):
    doors = [one.id for one in writer.memory.observations() if "green door" in one.text]
    found = search(writer, f"When was a green door {end} seen?")
    assert [one.id for one in found[:11]] == doors[::step][:11]


def test_as_many_are_given_as_are_asked_for(writer):
    assert len(Answerer(writer.memory, TEAM).search(Request(question="box"), 150)) == 150


def test_a_robots_facts_lead_too(writer):
    facts = Facts(things=(Thing(name="couch"),)).extra()
    views = [seen(n, "A couch.", name, extra=facts) for n, name in enumerate(("bo", "cy", "bo"))]
    writer.add(views)
    assert search(writer, "When did bo last see a sofa?")[0].id == views[2].id


def test_weights_from_texts_are_those_of_the_index(writer):
    for values in (["box"], ["red", "box"]):
        listed = index.Search(writer.memory).postings(values, Scope(), HOURS)
        own = Texts(writer.memory).weights(values, listed.changes.tolist())
        assert np.allclose(own, listed.weights, atol=0.02)


@pytest.mark.parametrize("newest_first", [True, False])
def test_a_stream_that_begins_with_one_day_loses_and_repeats_nothing(writer, newest_first):
    boxes = [one for one in writer.memory.observations() if "box" in one.text]
    stream = index.Search(writer.memory).matching
    found = list(stream(index.term("box"), Scope(), newest_first=newest_first))
    assert found == (boxes[::-1] if newest_first else boxes)


def test_a_word_is_known_only_within_its_scope_and_while_a_record_has_it(writer):
    found = index.Search(writer.memory)
    assert found.has(["harp"], Scope()) and found.has(["red", "box"], Scope())
    assert not found.has(["harp"], Scope(until=at(0)))
    assert not found.has(["box", "red"], Scope())
    forget.remove(writer, Scope(until=at(300 * 3600)), at(HOURS * 3600))
    forget.scrub(writer)
    found.refresh()
    assert not found.has(["harp"], Scope())
