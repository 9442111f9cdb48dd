"""The comparisons without a shared memory, and the paper's scoring."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi
from support.fake_server import failure

from egomas_ros.answering.paper import corpus as corpora
from egomas_ros.answering.paper.ranking import tokens
from egomas_ros.answering.reader.prompt import spread
from egomas_ros.records import Request

ANSWER = {"evidence": [1], "answer": "Apples.", "choice": "A"}


def scores(answerer, question, **more):
    found = answerer.search(Request(question=question, method="bm25", **more), top=100)
    return {evidence.id: evidence.score for evidence in found}


def minutes_shown(request):
    return [int(m) for m in re.findall(r"^\[\d+\] DAY1 00:(\d\d)", request.prompt, re.MULTILINE)]


def test_the_tokens_are_the_papers():
    assert tokens("She's RUNNING to the\ntea-room, 我们走.") == [
        *("shes", "running", "to", "the", "tearoom", "我们走")
    ]


@pytest.mark.parametrize("minute", [59, 20])
def test_scores_are_rank_bm25s_over_what_came_before_now(site, minute):
    answerer = site.answerer()
    scores(answerer, "green")  # What is kept from a wider scope must not show.
    seen = [o for o in site.memory.observations() if o.start <= minute * 60e9]
    corpus = [tokens(f"DAY1 00:{o.id.split('-')[1]:0>2}:00 {o.agent} {o.text}") for o in seen]
    expected = BM25Okapi(corpus).get_scores(tokens("green green apples bo unknown lift van"))
    found = scores(
        answerer,
        "Green, green apples? Bo unknown",
        options=["lift", "van"],
        now=f"1970-01-01T00:{minute}",
    )
    assert len(found) >= 4
    assert [found.get(o.id, 0) for o in seen] == pytest.approx(list(expected), abs=1e-4)


def test_the_index_follows_the_memory_and_leaves_out_summaries(site):
    answerer = site.answerer()
    assert scores(answerer, "forklift") == {}
    site.add("bo", 5, "A forklift.")
    site.add("bo", 6, "A forklift.", kind="summary")
    assert list(scores(answerer, "forklift")) == ["bo-5"]
    assert scores(answerer, "forklift", now="1970-01-01T00:00") == {}


@pytest.mark.parametrize("method", ["bm25", "all-captions"])
def test_too_many_records_are_refused(site, monkeypatch, method):
    monkeypatch.setattr(corpora, "MOST_DOCUMENTS", 10)
    reply = site.answerer(ANSWER).ask(Request(question="Apples?", method=method))
    assert (reply.status, "up to 10 records" in reply.answer) == ("bad_request", True)


def test_all_captions_are_shown_in_time_order(site):
    site.answerer(ANSWER).ask(Request(question="What?", method="all-captions"))
    assert minutes_shown(site.server.requests[0]) == [1, 2, 12, 13, 24, *range(30, 50)]


@pytest.mark.parametrize("script", [[ANSWER], [failure(400, "maximum context length"), ANSWER]])
def test_captions_that_do_not_fit_are_thinned_evenly_and_it_is_said(site, script):
    answerer = site.answerer(*script, context=1024 if len(script) == 1 else 8192)
    reply = answerer.ask(Request(question="What?", method="all-captions"))
    shown = minutes_shown(site.server.requests[-1])
    assert shown[0] < 20 < 45 < shown[-1]
    assert f"Of 25 records the model read the {len(shown)} that fit" in reply.explanation


def test_frames_are_shown_without_their_captions(site):
    request = Request(question="What?", method="frames")
    assert "no frames" in site.answerer(ANSWER).ask(request).answer
    for minute in range(12):
        site.add_frame("dee", minute)
    reply = site.answerer(ANSWER, frames=3).ask(request)
    (sent,) = site.server.requests
    assert (minutes_shown(sent), len(sent.images), reply.frames_examined) == ([2, 6, 10], 3, 3)
    assert "not shown" not in sent.prompt
    assert reply.evidence[0].id == "dee-2"


def test_blind_sees_no_record_and_claims_no_support(site):
    request = Request(question="What fell?", options=["pears", "plums"], method="blind")
    reply = site.answerer(ANSWER).ask(request)
    assert (reply.status, reply.choice, reply.evidence) == ("not_observed", 0, ())
    assert minutes_shown(site.server.requests[0]) == []


def test_dense_embeds_each_record_once(site):
    answerer = site.answerer()
    for now in ("1970-01-01T00:20", "", "1970-01-01T00:25"):
        found = answerer.search(Request(question="crate of apples", method="dense-flat", now=now))
        assert found[0].id == "ada-1"
    assert sum(len(request.body["input"]) for request in site.server.requests) == 25 + 1


@pytest.mark.model
def test_bm25_and_blind_answer_with_no_generative_model(site):
    asked = {"question": "Who sweeps the apples?", "options": ["a courier", "a woman"]}
    answerer = site.answerer()
    reply = answerer.ask(Request(**asked, method="bm25"))
    assert (reply.status, reply.choice) == ("answered", 1)
    reply = answerer.ask(Request(**asked, method="blind"))
    assert (reply.status, reply.choice >= 0, reply.evidence) == ("not_observed", True, ())


@given(st.integers(1, 300), st.integers(1, 300))
def test_every_beginning_of_a_spread_is_even(length, taken):
    order = list(spread(range(length)))
    assert sorted(order) == list(range(length))
    edges = [0, *sorted(order[:taken]), length]
    assert max(b - a for a, b in pairwise(edges)) <= 3 * length / taken + 2


def test_a_caption_and_the_speech_of_its_span_are_one_document(site):
    site.add("ada", 70, "A heron lands.")
    site.writer.add(
        [replace(site.memory.get(["ada-70"])[0], id="said", kind="speech", text="Shoo!")]
    )
    answerer = site.answerer({"evidence": [1], "answer": "Shoo."})
    assert [e.id for e in answerer.search(Request(question="heron", method="bm25"))] == ["ada-70"]
    assert [e.id for e in answerer.search(Request(question="shoo", method="bm25"))] == ["said"]
    answerer.ask(Request(question="What was said to the heron?", method="bm25"))
    assert "Shoo!" in site.server.requests[0].prompt
