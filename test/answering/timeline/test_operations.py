"""What `timeline` computes with no model at all."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.records import Request

# The question, how the answer starts, and the time of the first piece of evidence.
ANSWERED = [
    ("When was the red toolbox first seen?", "2026-06-01 08:00", "01T08:00"),
    ("when did we last see the toolbox", "2026-06-02 10:00", "02T10:00"),
    ("Where is the red toolbox?", "Waiting hall", "01T14:00"),
    ("blue toolbox where", "Quay", "02T10:00"),
    ("I need the red tolbox. Where has it got to?", "Waiting hall", "01T14:00"),
    ("Where was the blue toolbox yesterday morning?", "Cafe", "01T08:30"),
    ("Where was the red toolbox before it turned up in the waiting hall?", "Quay", "01T08:00"),
    ("When did the pilot arrive?", "2026-06-01 11:00", "01T11:00"),
    ("Which robots saw the barrier snap on Monday?", "Gannet and Puffin", "01T09:30"),
    ("How many times did the barrier snap?", "2 times", "02T09:20"),
    ("How many robots saw a toolbox?", "2 (Puffin and Tern)", None),
    ("How many robots have swept?", "2 (Gannet and Tern)", None),
    ("How many crates were stacked?", "40", "01T20:00"),
    ("Who sweeps the most?", "Tern", "01T16:00"),
    ("Who swept today?", "Gannet", "02T09:00"),
    ("when did ganet last sweep", "2026-06-02 09:00", "02T09:00"),
    ("Did anyone see a kayak?", "Yes", "02T10:00"),
    ("Is there a ladder on the quay?", "No", "02T07:00"),
    ("Is the red toolbox still on the quay?", "No", "01T14:00"),
    ("Did the pilot arrive before or after the kayak was seen?", "Before", "01T11:00"),
    ("Which came first, the kayak or the crates?", "The crates", None),
    ("What was Tern doing when the barrier fell?", "Tern recorded “I coil a rope”", "01T09:30"),
    ("What did the purser say about the crossing?", "Purser said “The evening", "02T12:00"),
    ("What colour is the kayak?", "Green", "02T10:00"),
    ("What happened in the last 90 minutes?", "2026-06-02 16:30", "02T16:30"),
]


@pytest.mark.parametrize(("question", "lead", "cited"), ANSWERED)
def test_answers_lead_with_the_answer_and_cite_it(terminal, question, lead, cited):
    reply = terminal.ask(question)
    assert (reply.status, reply.answer[: len(lead)]) == ("answered", lead), reply
    assert reply.evidence[0].start.startswith(f"2026-06-{cited or ''}")
    assert 0 < reply.confidence < 1
    assert (reply.method, reply.model) == ("timeline", "none")


@pytest.mark.parametrize(
    "question",
    [
        "Where is the elephant?",
        "Where is the yellow toolbox?",
        "Where is the ladder?",
        "When did the crane arrive?",
        "When did Puffin sweep?",
        "When did Gannet see the kayak?",
        "What has Skua seen today?",
        "Who saw the pilot today?",
        "Who saw the kayak in the cafe?",
        "What colour is the briefcase?",
        "What did the captain say?",
        "What was Tern doing when the ship sank?",
        "Did anyone see a whale?",
    ],
)
def test_what_nothing_supports_is_not_observed(terminal, question):
    reply = terminal.ask(question)
    assert (reply.status, reply.confidence) == ("not_observed", 0), reply


def test_a_refusal_shows_the_nearest_thing(terminal):
    reply = terminal.ask("Where is the crane?")
    assert "only talked about" in reply.answer
    assert reply.evidence[0].speaker == "purser"


def test_a_recap_names_who_spoke(terminal):
    assert (
        "heard purser say “The evening" in terminal.ask("What happened in the cafe today?").answer
    )


def test_between_two_happenings(terminal):
    reply = terminal.ask("What did Tern do between sweeping the quay and sweeping the car deck?")
    assert "coil a rope" in reply.answer
    assert "kayak" not in reply.answer


def test_the_explanation_shows_the_plan_and_how_words_were_read(terminal):
    explanation = terminal.ask("wher was the kayack this morning?").explanation
    assert "last of “the kayak”" in explanation
    assert "“kayack” was read as “kayak”" in explanation
    assert "2026-06-02 00:00 to 2026-06-02 12:00" in explanation


def test_a_request_narrows_by_agents_and_times(terminal):
    question = "When was a toolbox last seen?"
    assert terminal.ask(question, agents=["puffin"]).answer.startswith("2026-06-01 14:00")
    assert terminal.ask(question, until="2026-06-01T09:00").answer.startswith("2026-06-01 08:30")
    assert terminal.ask(question, since="2026-06-02T11:00").status == "not_observed"


def test_what_comes_after_now_changes_nothing(own_terminal):
    questions = [question for question, _, _ in ANSWERED] + ["Where is the kayack?"]

    def replies():
        found = [own_terminal.ask(question, now="2026-06-02T18:00") for question in questions]
        return [(r.answer, r.explanation, [e.id for e in r.evidence]) for r in found]

    before = replies()
    own_terminal.add("02 18:01", "Tern", "cafe", "I sweep up the red toolbox and a kayack.")
    own_terminal.add("02 18:02", "Gannet", "quay", "The barrier snaps.")
    assert replies() == before


def test_summaries_and_looks_add_to_no_count(own_terminal):
    for kind in ("summary", "look"):
        own_terminal.add("02 15:00", "Tern", "quay", "The barrier snaps.", kind=kind)
    assert own_terminal.ask("How many times did the barrier snap?").answer.startswith("2 times")


def test_operations_go_past_any_top_k(own_terminal):
    for n in range(72):
        own_terminal.add(f"01 {n // 3:02}:{n % 3 * 20:02}", "Tern", "quay", "A gull lands.")
    assert own_terminal.ask("How many times did a gull land?").answer.startswith("72 times")
    assert own_terminal.ask("When did a gull first land?").answer.startswith("2026-06-01 00:00")


def test_search_puts_first_what_the_answer_would_cite(terminal):
    found = terminal.answerer().search(Request(question="When was a toolbox first seen?"), 2)
    assert [seen.start[8:16] for seen in found] == ["01T08:00", "01T08:30"]


PIECES = """who what when where how many times did was the red toolbox Tern quay before after or and
    between first last most say said doing yesterday 3pm day 0 99 since while ? , . ( ) A) B) " \\
    * AND 梯子 no not it recap order""".split()  # noqa: SIM905


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(" ".join),
    st.lists(st.sampled_from([*PIECES, "", "A-B", "1 PM to 2 PM"]), max_size=4),
)
def test_any_jumble_gets_a_reply(terminal, question, options):
    reply = terminal.ask(question, options=options)
    assert reply.status in ("answered", "not_observed", "bad_request")
    assert reply.evidence or reply.status != "answered"
    if reply.status != "bad_request":
        assert (0 <= reply.choice < len(options)) if options else reply.choice == -1


NEAR_MISSES = [
    (["I close the hatch.", "I open the hatch."], "Is the hatch closed?", "No"),
    (["Oil is on the deck.", "I mop up the oil."], "Is there oil now?", "No"),
    (["The fire exit is clear."], "Was there a fire?", "Not observed"),
    (["The mate hands Ada to Bo."], "Did the mate hand Bo to Ada?", "Not observed"),
    (["I try to lift the hatch but fail."], "Did Tern lift the hatch?", "No"),
    (["A poster of a whale is on the wall."], "Did anyone see a whale?", "Not observed"),
    (["A mop is here.", "I look for the mop."], "When was the mop last seen?", "2026-06-02 13:00"),
    ([], "Did Tern and Puffin both see the kayak?", "No"),
    (
        ["A van backs in.", "The van is open.", "The van drives away."],
        "How often did the van come?",
        "1",
    ),
    (["I unload 12 sacks.", "I unload 8 sacks."], "How many sacks were unloaded?", "20"),
    ([], "How many toolboxes are there?", "2"),
    (["A chair stands by the wall."], "How many chairs stand by the wall?", "1 at least"),
    ([], "Which robots never swept?", "Puffin"),
    ([], "When did the barrier snap the second time?", "2026-06-02 09:20"),
    ([], "When does the barrier snap most?", "09:00 to 10:00"),
    ([], "Who swept in the morning?", "Gannet"),
    ([], "Who swept on 2400-01-01?", "Nobody looked"),
    ([], "Where is it?", "Not understood"),
    ([], "???", "Not understood"),
]


@pytest.mark.parametrize(("captions", "question", "lead"), NEAR_MISSES)
def test_the_words_alone_do_not_settle_it(own_terminal, captions, question, lead):
    for hour, caption in enumerate(captions, 13):
        own_terminal.add(f"02 {hour}:00", "Tern", "quay", caption)
    answer = own_terminal.ask(question).answer
    assert re.match(rf"{lead}\b", answer), answer
