"""What a frame must show to answer a question."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.answering.english.visual import any_visual, read_visual
from egomas_ros.looks import Segment


@pytest.mark.parametrize(
    ("question", "wants", "subjects"),
    [
        ("What colour was the mug that Ada saw in the kitchen?", "detail", ["a mug"]),
        ("What's on the whiteboard?", "detail", ["a whiteboard"]),
        ("What does the exit sign say?", "detail", ["an exit sign"]),
        ("What color is the man's jacket?", "detail", ["a man", "a jacket"]),
        ("What is the woman with red gloves holding?", "detail", ["a woman", "red gloves"]),
        ("What was the man stealing?", "detail", ["a man stealing"]),
        ("How many crates are on the pallet?", "detail", ["crates", "a pallet"]),
        ("Is the front door open or closed?", "detail", ["a front door"]),
        ("Is the light on?", "detail", ["a light"]),
        ("Did Ada see a dog on the sofa?", "whether", ["a dog", "a sofa", "a dog on the sofa"]),
        ("Were there any chairs in the video?", "whether", ["chairs"]),
        ("Has a forklift been seen?", "whether", ["a forklift"]),
        ("Which robot saw the cat first?", "who", ["a cat"]),
        ("When was the trash can last seen?", "when", ["a trash can"]),
        ("Where did Ada last see my keys?", "where", ["keys"]),
    ],
)
def test_what_a_question_takes_for_granted(question, wants, subjects):
    visual = read_visual(question, ["Ada"], ["kitchen"])
    assert (visual.wants, list(visual.subjects)) == (wants, subjects)
    assert "Ada" not in visual.question and "kitchen" not in visual.question


@pytest.mark.parametrize(
    "question",
    [
        "Why did the man take the laptop?",
        "When did the man take the laptop?",
        "Did anyone drop the box?",
        "Was the floor cleaned?",
        "How many times was the door opened?",
        "What happened in the hall?",
        "What did the nurse tell the visitor?",
    ],
)
def test_deeds_reasons_and_talk_are_not_for_a_frame(question):
    assert read_visual(question) is None


_WORDS = "what is the a any there did you see where of in with and or red man's , ? ( \\ é how many"


@given(st.text() | st.lists(st.sampled_from(_WORDS.split()), max_size=12).map(" ".join))
def test_any_text_gives_an_order_that_a_robot_takes(text):
    visual = read_visual(text, ["(", "a"], ["\\"]) or any_visual(f"{text}?")
    assert replace(visual.task, segments=(Segment(query=visual.query),)).checked()


@pytest.mark.parametrize(
    ("question", "about", "aspect"),
    [
        ("What color is the man's jacket?", "jacket", "colour"),
        ("what is the colour of crate", "crate", "colour"),
        ("How many boxes are on the pallet?", "box", "count"),
        ("how many cups in sink", "cup", "count"),
        ("What is on the night stand?", "night stand", "contents"),
        ("What is the nurse holding?", "nurse", "contents"),
        ("What is on the floor?", "floor", "thing"),
        ("What is behind the sign?", "sign", "thing"),
        ("What is on the whiteboard?", "whiteboard", "writing"),
        ("What number is on the door?", "door", "writing"),
        ("Is there any writing on the wall?", "wall", "writing"),
        ("Did you see a label that says 'Fragile'?", "fragile", "words"),
        ("Did you see a man reading a book?", "man", ""),
        ("What shape is the sign?", "sign", ""),
    ],
)
def test_what_a_robot_can_check(question, about, aspect):
    visual = read_visual(question)
    assert (visual.about, visual.aspect) == (about, aspect)
