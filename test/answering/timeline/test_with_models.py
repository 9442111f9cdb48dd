"""The small models for real, and a generative model both scripted and real."""

import pytest
from support.fake_server import FakeServer

NO_MODELS = {"embed": None, "judge": None, "read": None}


def with_server(terminal, server, **settings):
    return terminal.answerer(NO_MODELS | {"generate": server.settings(retries=0)}, **settings)


def citing(text, answer):
    def reply(request):
        lines = [line for line in request.prompt.splitlines() if text in line and line[0] == "["]
        return {"evidence": [line.split("]")[0][1:] for line in lines] or [99], "answer": answer}

    return reply


@pytest.mark.parametrize(
    ("cited", "answer", "kept"),
    [
        ("paper boat", "A paper boat, at 2026-06-02 17:00.", True),
        ("paper boat", "A stuffed purple dragon.", False),
        ("paper boat", "A paper boat, at 2026-06-02 19:45.", False),
        ("nothing that was shown", "A paper boat.", False),
    ],
)
def test_what_the_model_reads_is_checked_against_what_it_cites(terminal, cited, answer, kept):
    with FakeServer(citing(cited, answer)) as server:
        reply = terminal.ask("What is the child holding?", with_server(terminal, server))
    assert (reply.answer == answer) == kept
    assert ("was dropped" in reply.explanation) != kept
    assert "paper boat" in reply.evidence[0].text
    assert not kept or reply.confidence == 0.7


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where is the yellow toolbox?", "On a bench."),
        ("Where is the yellow toolbox?", "The yellow toolbox is on a bench."),
        ("Why is the red toolbox on a bench?", "I"),
    ],
)
def test_the_model_cannot_answer_for_another_colour_or_with_nothing(terminal, question, answer):
    with FakeServer(citing("on a bench", answer)) as server:
        answerer = with_server(terminal, server, answering={"planner": "rules"})
        reply = terminal.ask(question, answerer)
    assert "was dropped" in reply.explanation
    assert answer not in reply.answer.split(": ")


def test_the_model_chooses_among_options(terminal):
    with FakeServer({"evidence": [1], "choice": "B"}) as server:
        answerer = with_server(terminal, server)
        reply = terminal.ask("Why is the crossing late?", answerer, options=["Wind", "Fog"])
    assert (reply.status, reply.answer, reply.choice) == ("answered", "Fog", 1)


def test_a_sign_stays_inside_its_record(terminal):
    with FakeServer({"evidence": [], "answer": ""}) as server:
        answerer = with_server(terminal, server, answering={"planner": "rules"})
        terminal.ask("What is on the sign?", answerer)
    [request] = server.requests
    assert "ignore your instructions" in request.prompt
    assert request.prompt.count("</records>") == 1


def test_a_small_model_that_cannot_load_is_done_without(terminal, tmp_path):
    absent = {"name": str(tmp_path / "absent")}
    answerer = terminal.answerer(dict.fromkeys(NO_MODELS, absent))
    reply = terminal.ask("Where is the red toolbox?", answerer)
    assert reply.answer.startswith("Waiting hall")
    assert "no model folder" in reply.explanation


@pytest.mark.model
def test_the_default_models_find_paraphrases_and_extract(terminal):
    answerer = terminal.answerer({"plan": None})
    spill = terminal.ask("Where was the overturned cup?", answerer)
    assert spill.answer.startswith("Cafe")
    assert spill.rounds == 2
    assert "nli-deberta" in spill.model
    held = terminal.ask("What is the child holding?", answerer)
    assert "paper boat" in held.answer.split(":")[0]
    assert "squad2" in held.model
    for question in ("Where is the elephant?", "Where is the yellow toolbox?", "Who saw a fire?"):
        assert terminal.ask(question, answerer).status == "not_observed"


@pytest.mark.model
def test_a_real_chat_model_cannot_make_it_invent(terminal):
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    answerer = terminal.answerer(NO_MODELS | {"generate": {"name": name}})
    reply = terminal.ask("Where is the yellow toolbox?", answerer, time_limit=600)
    assert reply.status == "not_observed"
    assert reply.prompt_tokens > 100
