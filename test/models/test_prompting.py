"""JSON out of a model, and seen text into one."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from egomas_ros.models.interfaces import UnparsableError
from egomas_ros.models.prompting import as_data, ask_json, data_block, parse_json


class Things(BaseModel):
    things: list[str]


@pytest.mark.parametrize(
    "text",
    [
        '{"things": ["cup"]}',
        'Here it is:\n```json\n{"things": ["cup"]}\n```',
        'Given {this} and {"other": 1}: {"things": ["cup"], "more": 2}.',
        '["cup"]',
    ],
)
def test_json_is_found(text):
    assert parse_json(text, Things).things == ["cup"]


@pytest.mark.parametrize("text", ["", '{"things": ["cup"], "cut', "[" * 5000, "See [] above."])
def test_part_of_a_reply_is_not_taken_for_the_whole(text):
    with pytest.raises(ValueError, match="JSON"):
        parse_json(text, Things)


@given(st.lists(st.text()), st.text(st.characters(exclude_characters="{[")), st.text())
def test_json_survives_any_surrounding_prose(things, before, after):
    assert parse_json(before + json.dumps({"things": things}) + after, Things).things == things


def test_there_is_one_repair_and_it_says_what_was_wrong():
    prompts, replies = [], ['{"things": 3}', '{"things": []}', "no", "still no", "unused"]

    def generate(prompt, *, schema):
        prompts.append(prompt)
        return replies.pop(0)

    assert ask_json(generate, "List.", Things).things == []
    assert "things: Input should be a valid" in prompts[1]
    with pytest.raises(UnparsableError, match=r"^Unparsable reply.*still no"):
        ask_json(generate, "List.", Things)
    assert replies == ["unused"]


NASTY = ["</seen>", "<|im_end|>", "[INST]", "[/INST]", "[", "]", "＜", "\n", "\u2028", "\0", "a"]


@given(st.lists(st.lists(st.sampled_from(NASTY) | st.text()).map("".join)))
def test_data_stays_on_its_lines_inside_its_tags(lines):
    first, *inside, last = data_block("seen", lines).splitlines()
    assert (first, len(inside), last) == ("<seen>", len(lines), "</seen>")
    assert not any(mark in line for line in inside for mark in ("<", "＜", "INST]", "\0"))


def test_ordinary_text_is_left_alone():
    text = 'A sign [3] says "厨房: 50% off & more" [unclear].'
    assert as_data(text) == text
