"""No model's thoughts, nor the marks around them, reach a reply."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.models.prompting import is_mark, with_thought_closed, without_thinking

CRATE = "A red crate is on the floor."
FORMS = [
    "<think>\nTHOUGHT\n</think>\n\nREPLY",
    "THOUGHT\n</think>\n\nREPLY",
    "<Thinking>THOUGHT</Thinking>REPLY",
    "<reasoning>THOUGHT</reasoning>REPLY",
    "◁think▷THOUGHT◁/think▷REPLY",
    "[THINK]THOUGHT[/THINK]REPLY",
    "<seed:think>THOUGHT</seed:think>REPLY",
    "<think>THOUGHT</think>\n<answer>\nREPLY\n</answer>",
    "<think>THOUGHT</think><answer><|begin_of_box|>REPLY<|end_of_box|>",
    "<|channel|>analysis<|message|>THOUGHT<|end|><|start|>assistant<|channel|>final<|message|>"
    "REPLY<|return|>",
    "analysisWe see THOUGHTassistantfinalREPLY",
    "<|channel>thought\nTHOUGHT<channel|>REPLY<turn|>",
    "<|START_THINKING|>THOUGHT<|END_THINKING|><|START_RESPONSE|>REPLY<|END_RESPONSE|>",
    "Here are my reasoning steps:\nTHOUGHT\n[BEGIN FINAL RESPONSE]REPLY[END FINAL RESPONSE]",
    "<think>THOUGHT</think>REPLY<think>THOUGHT</think>",
    "REPLY<|im_end|>\n<think>THOUGHT",
]
prose = st.text("abc .,\n<[é", max_size=30)


@pytest.mark.parametrize("form", FORMS)
@given(prose, prose)
def test_only_the_reply_is_left(form, thought, more):
    reply = f"{CRATE} {more}."
    assert without_thinking(form.replace("THOUGHT", thought).replace("REPLY", reply)) == reply


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("quoted", ['"exit"', "'Exit.'", "`exit`", "„exit“", '"→"'])
def test_a_mark_between_two_quotations_is_a_mark(form, quoted):
    reply = '"EXIT" is on the door, beside "PUSH"'
    said = form.replace("THOUGHT", f"It says {quoted}").replace("REPLY", reply)
    assert without_thinking(said) == reply


@pytest.mark.parametrize(
    "form", [form for form in FORMS if form.index("THOUGHT") and form[0] != "R"]
)
def test_a_thought_that_is_cut_short_leaves_nothing(form):
    assert without_thinking(form.partition("THOUGHT")[0] + "Hm, maybe a dog") == ""


@pytest.mark.parametrize(
    "text",
    [
        'A poster says "[THINK]" beside a crate.',
        "A screen shows '</think>' and <b>, and x < 3.",
        "analysis of a [think] tank's answer",
        '{"answer": "<answer>"}',
        '{"answer":"</think>","signs":["<think>","[THINK]"]}',
        '"</think>" is on a screen.',
    ],
)
def test_what_only_looks_like_a_mark_stays(text):
    assert without_thinking(text) == text


def test_a_local_model_keeps_the_special_tokens_that_bound_a_thought():
    assert all(map(is_mark, ["[THINK]", "</think>", "<|channel|>", "<channel|>"]))
    assert not any(map(is_mark, ["<|im_end|>", "<pad>", "<end_of_utterance>", "<image>"]))


def test_a_thought_that_the_template_opens_is_closed_for_the_model():
    assert with_thought_closed("assistant\n<think>\n") == "assistant\n<think>\n\n</think>\n\n"
    assert with_thought_closed(closed := "assistant\n<think>\n\n</think>\n\n") == closed
