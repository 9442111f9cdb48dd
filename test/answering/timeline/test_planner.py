"""When the planner's model is asked, and what becomes of its plan."""

import pytest
from support.fake_server import FakeServer, failure

NO_MODELS = {"embed": None, "judge": None, "read": None}
CHATTY = "Point me at the red toolbox yesterday morning"


def ask(terminal, question, *script, answering=None, **fields):
    with FakeServer(*script) as server:
        models = NO_MODELS | {"plan": server.settings(retries=0)}
        answerer = terminal.answerer(models, answering=answering or {})
        return terminal.ask(question, answerer, **fields), server.requests


def test_the_model_plans_what_the_rules_cannot_place(terminal):
    reply, requests = ask(terminal, CHATTY, "Where was the red toolbox yesterday morning?")
    assert (reply.answer[:4], reply.value, len(requests)) == ("Quay", "quay", 1)
    assert f"Plan ({reply.model})" in reply.explanation
    assert "“the red toolbox”, from 2026-06-01 00:00 to 2026-06-01 12:00" in reply.understood_as


def test_it_is_not_asked_what_the_rules_place(terminal):
    reply, requests = ask(terminal, "Where is the red toolbox?", "Where is the kayak?")
    assert (reply.value, requests) == ("waiting hall", [])


@pytest.mark.parametrize(
    "step",
    [
        "It is on the quay.",
        "none",
        failure(500),
        "Where was the red toolbox?",
        "Where was the blue toolbox yesterday morning?",
        "Where did Tern see the red toolbox yesterday morning?",
        "Where was it red yesterday morning?",
    ],
)
def test_a_plan_that_fails_or_strays_is_not_run(terminal, step):
    reply, _ = ask(terminal, CHATTY, step)
    assert (reply.status, reply.reason, reply.evidence) == ("not_observed", "not_understood", ())
    assert reply.answer.startswith("Not understood: I could not place “point”")


def test_it_can_be_turned_off(terminal):
    reply, requests = ask(terminal, CHATTY, "unused", answering={"planner": "rules"})
    assert (reply.reason, requests) == ("not_understood", [])


def test_generate_takes_its_place(terminal):
    with FakeServer("Where was the red toolbox yesterday morning?") as server:
        reply = terminal.ask(CHATTY, terminal.answerer(NO_MODELS | {"generate": server.settings()}))
    assert reply.value == "quay"


def test_it_is_told_of_a_name_that_it_lost(terminal):
    reply, requests = ask(terminal, "Gannet, sweep, like", "Who swept?", "When did Gannet sweep?")
    assert reply.answer.startswith("2026-06-02 09:00")
    assert "(keep Gannet)" in requests[1].prompt


@pytest.mark.parametrize("question", ["who saw it?", "what about the witnesses"])
def test_a_follow_up_leans_on_earlier_questions(terminal, question):
    previous = ["Where is the toolbox?", "Where is the kayak?"]
    reply, requests = ask(terminal, question, "Who saw the kayak?", previous=previous)
    assert reply.value == ["Tern"]
    assert f"Earlier: Where is the kayak? Now: {question}" in requests[0].prompt


def test_a_second_question_is_not_dropped_in_silence(terminal):
    reply, _ = ask(terminal, "Where is the kayak? And who swept?", "Where is the kayak?")
    assert reply.answer.endswith("at a time, and this was “Where is the kayak?”")


def test_a_plan_may_not_turn_who_into_whether(terminal):
    reply, _ = ask(terminal, "Who saw the kayak, like", "Did anyone see the kayak?")
    assert reply.reason == "not_understood"


def test_a_remark_is_not_mixed_into_a_question_that_stands_alone(terminal):
    reply, _ = ask(terminal, "I am due a break. Where is the kayak?", "Where is the break?")
    assert reply.value == "quay"


def test_slang_that_finds_nothing_gets_a_second_plan_and_the_answer_says_so(terminal):
    reply, _ = ask(terminal, "Where is the green yak?", "Where is the green kayak?")
    assert reply.answer.startswith("Quay")
    assert "It was taken as “Where is the green kayak?”" in reply.answer


def test_an_ambiguous_date_is_asked_back(terminal):
    reply, requests = ask(terminal, "Who swept on 01/06?", "unused")
    assert (reply.reason, requests) == ("not_understood", [])
    assert "1st of June or the 6th of January" in reply.answer


@pytest.mark.model
def test_a_real_model_is_held_to_the_grammar_and_cannot_make_it_invent(terminal):
    answerer = terminal.answerer({"plan": {"name": "HuggingFaceTB/SmolLM2-135M-Instruct"}})
    question = "My shift is nearly over. Any clue where the green kayak is?"
    reply = terminal.ask(question, answerer, time_limit=600)
    assert (reply.value, reply.completion_tokens > 0) == ("quay", True)
    weighed = terminal.ask("Who saw the yellow submarine dive?", answerer, time_limit=600)
    assert weighed.status == "not_observed"
