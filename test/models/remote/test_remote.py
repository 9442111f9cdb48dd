"""Servers that are slow, down, rate-limiting, cutting the prompt or ignoring the schema."""

import base64
import io
import logging
import traceback

import numpy as np
import pytest
from PIL import Image
from support.fake_server import FakeServer, Response, completion, failure, word_vectors

from egomas_ros.models.interfaces import ModelError, PromptTooLongError
from egomas_ros.models.remote import client as server_module
from egomas_ros.models.remote.chat import RemoteChat, RemoteEmbedder

SCHEMA = {"type": "object"}
KEY = "sk-made-up-for-this-test"


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    clock = type("Clock", (), {"monotonic": server_module.time.monotonic, "sleep": taken.append})
    monkeypatch.setattr(server_module, "time", clock)
    return taken


def chat(server, *script, **settings):
    server.script = list(script)
    return RemoteChat(server.settings(**settings))


def gemini_429(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "37s"}]
    return Response([{"error": {"code": 429, "message": "Too fast.", "details": details}}], 429)


def test_a_request_is_greedy_and_its_tokens_are_reported(server):
    model = chat(server, completion("two words", prompt_tokens=9), extra_body={"seed": 1})
    reply = model.generate("Hello", system="Be brief.", schema=SCHEMA, max_tokens=20)
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("two words", 9, 2)
    (request,) = server.requests
    assert (request.prompt, request.schema) == ("Be brief.\nHello", SCHEMA)
    assert [request.body[key] for key in ("temperature", "max_tokens", "seed")] == [0, 20, 1]


@pytest.mark.parametrize(
    "trouble",
    [
        failure(503, "Loading model"),
        failure(429),
        Response(b"<html>proxy</html>"),
        Response({"choices": []}),
        Response(b"", hang_up=True),
        Response(b"{", headers={"content-length": 50}),
    ],
)
def test_passing_trouble_is_retried_but_not_for_ever(server, pauses, trouble):
    assert chat(server, trouble, trouble, "fine").generate("Hi").text == "fine"
    assert pauses[0] < pauses[1]
    server.requests.clear()
    with pytest.raises(ModelError, match=r"fake at http.*\(3 tries\)"):
        chat(server, trouble, retries=2).generate("Hi")
    assert len(server.requests) == 3


def test_a_server_that_is_down_is_named():
    with FakeServer() as server:
        model = RemoteChat(server.settings())
    with pytest.raises(ModelError, match=f"{server.url} cannot be reached"):
        model.generate("Hi")


def test_the_wait_that_a_server_asks_for_is_kept(server, pauses):
    model = chat(server, failure(429, retry_after="9"), gemini_429("RequestsPerMinute"), "fine")
    assert model.generate("Hi").text == "fine"
    assert pauses == [9, 37]


def test_a_wait_past_the_deadline_is_not_begun(server, pauses):
    with pytest.raises(ModelError, match=r"429: Too fast\. \(1 try\)"):
        chat(server, gemini_429("RequestsPerMinute")).generate("Hi", timeout=30)
    assert pauses == []


@pytest.mark.parametrize(
    ("refusal", "told"),
    [
        (gemini_429("RequestsPerDayPerProject"), "used up its quota"),
        (failure(401), "key_env"),
        (failure(404), "name"),
        (failure(400, "no such field"), "no such field"),
    ],
)
def test_lasting_trouble_is_not_retried(server, refusal, told):
    with pytest.raises(ModelError, match=told):
        chat(server, refusal).generate("Hi")
    assert len(server.requests) == 1


@pytest.mark.parametrize("slowness", [{"delay": 60}, {"trickle": 0.1}])
def test_a_slow_server_is_left_at_the_deadline(server, slowness):
    model = chat(server, Response(completion("late " * 999).body, **slowness))
    with pytest.raises(ModelError, match="did not reply in time"):
        model.generate("Hi", timeout=0.3)


@pytest.mark.parametrize(
    "reply",
    [
        failure(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"),
        failure(400, "This model's maximum context length is 4096 tokens."),
        failure(400, "At most 1 image(s) may be provided in one prompt."),
        failure(413),
        completion("an answer to half of it", prompt_tokens=2050),
    ],
)
def test_a_prompt_that_is_refused_or_cut_is_too_long(server, reply):
    with pytest.raises(PromptTooLongError):
        chat(server, reply).generate("a cup " * 2100, schema=SCHEMA)
    assert len(server.requests) == 1


def test_a_refused_schema_is_left_out_from_then_on(server):
    model = chat(server, lambda r: failure(400, "unknown field") if r.schema else "{}")
    assert [model.generate("Hi", schema=SCHEMA).text for _ in range(2)] == ["{}", "{}"]
    assert [request.schema for request in server.requests] == [SCHEMA, None, None]


def test_another_refusal_does_not_cost_the_schema(server):
    model = chat(server, failure(400), failure(400), "{}")
    with pytest.raises(ModelError):
        model.generate("Hi", schema=SCHEMA)
    model.generate("Hi", schema=SCHEMA)
    assert server.requests[-1].schema == SCHEMA


def test_refused_sampling_fields_are_replaced(server):
    refusals = failure(400, "Use max_completion_tokens"), failure(400, "temperature is fixed")
    assert chat(server, *refusals, "fine").generate("Hi", max_tokens=7).text == "fine"
    assert server.requests[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (completion("Yes.", reasoning_content="No?"), "Yes."),
        (completion("<think>No?</think>\nYes."), "Yes."),
        (completion([{"type": "thinking", "text": "No?"}, {"type": "text", "text": "Y"}]), "Y"),
        (completion(None, reasoning='{"a": 1}'), '{"a": 1}'),
        (completion("", reasoning='Perhaps {"a": 1}, or not'), ""),
    ],
)
def test_thinking_is_not_the_reply(server, reply, text):
    assert chat(server, reply).generate("Hi").text == text


def test_a_model_that_only_thought_gets_more_room_once(server):
    thought = completion("", finish="length", prompt_tokens=5, reasoning="Let me see")
    reply = chat(server, thought, completion("Yes.", prompt_tokens=5)).generate("Hi", max_tokens=9)
    assert (reply.text, reply.prompt_tokens) == ("Yes.", 10)
    assert server.requests[1].body["max_tokens"] > 4000
    with pytest.raises(ModelError, match="raise its `thinking`"):
        chat(server, thought).generate("Hi")


def test_openai_credentials_go_only_where_they_are_named(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nApi-Key: {KEY}")
    chat(server, "ok").generate("Hi")
    assert KEY not in str(server.requests[0])
    chat(server, "ok", key_env="OPENAI_API_KEY").generate("Hi")
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"


def test_a_key_reaches_no_error_or_log(server, monkeypatch, caplog):
    monkeypatch.setenv("TEAM_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    model = chat(server, failure(503, KEY), failure(401, f"Wrong key {KEY}"), key_env="TEAM_KEY")
    with pytest.raises(ModelError, match=r"Wrong key \[key\]") as raised:
        model.generate("Hi")
    assert "trying again" in caplog.text
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_a_missing_key_names_its_variable(server, monkeypatch):
    monkeypatch.delenv("TEAM_KEY", raising=False)
    with pytest.raises(ModelError, match=r"\$TEAM_KEY is not set"):
        chat(server, "ok", key_env="TEAM_KEY").generate("Hi")
    assert not server.requests


def test_each_image_gets_its_own_caption(server):
    def size(request):
        (url,) = request.images
        return str(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size)

    images = [np.zeros((8, width, 3), np.uint8) for width in (16, 2048, 24)]
    captions = chat(server, size).caption(images, prompt="Describe.", max_tokens=9)
    assert captions == ["(16, 8)", "(1024, 4)", "(24, 8)"]


def test_embeddings_are_ordered_and_long_texts_are_cut(server):
    def embed(request):
        if max(map(len, request.body["input"])) > 100:
            return failure(500, "input is too large to process")
        return Response({"data": word_vectors(request).body["data"][::-1]})

    server.embeddings = embed
    vectors = RemoteEmbedder(server.settings(batch=3)).embed(["cup", "mop", "cup " * 50, "mop"])
    np.testing.assert_allclose(vectors @ vectors[0], [1, 0, 1, 0], atol=1e-6)


def test_missing_embeddings_are_an_error(server):
    server.embeddings = Response({"data": [{"embedding": [1.0]}]})
    with pytest.raises(ModelError, match="one vector for each text"):
        RemoteEmbedder(server.settings()).embed(["cup", "mop"])
