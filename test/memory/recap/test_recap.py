"""A recap that can be handed over, as a question gives it and as the console does."""

from contextlib import closing
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.console_site import NO_MODELS
from support.memories import at, merge, seen, writing

from egomas_ros.answering.english.time_words import read_period
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.console import recap as sheet
from egomas_ros.console.selection import Selection
from egomas_ros.console.source import Source
from egomas_ros.memory.recap.dangers import dangers_in
from egomas_ros.memory.recap.excerpts import excerpt
from egomas_ros.memory.recap.incidents import incidents
from egomas_ros.offline import Archive
from egomas_ros.records import Request
from egomas_ros.settings.team import Team
from egomas_ros.times import HOUR, Calendar, find_zone

FALL, NO_SMOKE = "A resident has fallen and is lying on the floor.", "There is no smoke."
ROUND = "Did the midnight round. " + "Straightened the chairs and the cushions in turn. " * 9
AREAS = [
    {"name": "wing", "corners": [[0, 0], [9, 9]]},
    {"name": "hall", "corners": [[1, 1], [2, 2]]},
    {"name": "attic", "corners": [[20, 20], [22, 22]]},
    {"name": "bathroom", "corners": [[30, 30], [32, 32]]},
]
TEAM = Team(models=NO_MODELS | {"plan": None}, areas=AREAS, privacy={"areas": ["bathroom"]})


def night(hours, text, place, **more):
    return seen((8 + hours) * 3600, text, place=place, **more)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with writing(tmp_path_factory.mktemp("night") / "m.db") as writer:
        writer.add(night(n / 10, f"A chair stands at table {n % 7}.", "hall") for n in range(99))
        writer.add(
            [
                seen(0, "A rake.", place="shed"),
                night(1, FALL, "room 1"),
                night(1.01, "A person is on the floor after a fall.", "room 1", agent="bo"),
                night(1.1, FALL, "room 2"),
                night(2, "Smoke rises from the toaster.", "kitchen"),
                night(2.1, NO_SMOKE, "kitchen"),
                night(3, "I have chest pain.", "room 3", kind="speech", speaker="Edna"),
                night(4, f"{ROUND}Mr Hale is not breathing. Ambulance called.", "room 4"),
                night(5, "Water is leaking from a pipe.", "room 1"),
                night(5.1, "Water is leaking from a pipe.", "room 2"),
            ]
        )
        merge(writer)
    with closing(Archive(writer.memory.path, TEAM)) as opened:
        yield opened


@pytest.fixture(params=["read whole", "by the index"])
def either_way(request, monkeypatch):
    if request.param == "by the index":
        monkeypatch.setattr(bounds, "MANY", 100)
        monkeypatch.setattr(sheet, "_READ_WHOLE", 100)


@pytest.mark.usefixtures("either_way")
def test_the_answer(archive):
    reply = archive.ask(Request(question="Summarise the night shift", now="2026-03-11T20:00"))
    answer = reply.answer
    assert (answer.count(FALL[:-1]), "after a fall" in answer) == (2, False)
    assert (answer.count("Water is leaking"), NO_SMOKE[:-1] in answer) == (2, True)
    assert "heard Edna say “I have chest pain”" in answer
    assert "… Mr Hale is not breathing. Ambulance called”" in answer
    assert answer.endswith("Nobody visited: attic and shed.")
    assert [e.place for e in reply.evidence] == ["room 4", "room 3", "room 1", "room 2", "kitchen"]


@pytest.mark.usefixtures("either_way")
def test_the_consoles(archive):
    source = Source(archive.resources.memory.path, TEAM, archive)
    recap = sheet.recap(Selection(source, "2026-03-10T18:00", "2026-03-11T07:00"))
    told = [one for part in recap.parts for one in part.highlights]
    falls = [(one.where, one.agents) for one in told if one.danger == "fall"]
    assert falls == [("room 1", ("ada", "bo")), ("room 2", ("ada",))]
    assert [one.where for one in told if "leaking" in one.what] == ["room 1", "room 2"]
    assert [(one.speaker, one.what) for one in told if one.speaker] == [
        ("Edna", "I have chest pain.")
    ]
    assert NO_SMOKE in [one.what for one in told]
    assert any(one.what.endswith("Mr Hale is not breathing. Ambulance called.") for one in told)
    assert recap.unvisited == ["attic", "shed"]


CHORES = " ".join(
    f"Wiped and restocked {w} cabinet." for w in ["oak", "elm", "ash", "fir", "yew", "teak"]
)
# None of these has a word of a danger.
UNLISTED = [
    ("sauna", "note", "", f"{CHORES} Denny's lips have gone a dusky shade. {CHORES}"),
    ("gym", "note", "", f"{CHORES} {CHORES} The mezzanine rail came away in my hand."),
    ("cafe", "speech", "Ida", "The room is going round and round."),
    ("cafe", "speech", "Joe", "The room is going round and round."),
    ("cafe", "caption", "", "Water pours through the ceiling."),
    ("gym", "caption", "", "Water pours through the ceiling."),
    ("pool", "caption", "", "The hall chair is not at the table."),
    ("pool", "caption", "", "A swimmer is not moving."),
    *((f"bay {n}", "caption", "", "A pipe is leaking.") for n in range(4)),
]


@pytest.mark.usefixtures("either_way")
def test_what_no_list_of_dangers_has_is_told_whole_by_both(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add(night(n / 20, f"A chair stands at table {n % 7}.", "hall") for n in range(199))
        for n, (place, kind, speaker, text) in enumerate(UNLISTED):
            writer.add([night(n / 100, text, place, kind=kind, speaker=speaker)])
        writer.add(night(n / 3, "Docked.", "hall", kind="note") for n in range(1, 15))
        writer.add([night(0.2, "A pipe is leaking.", "bay 0", agent="bo")])
        merge(writer)
    with closing(Archive(tmp_path / "m.db", TEAM)) as opened:
        answer = opened.ask(Request(question="Give me the night shift handover")).answer
        span = Source(tmp_path / "m.db", TEAM, opened), "2026-03-10T18:00", "2026-03-11T07:00"
        recap, of_one = sheet.recap(Selection(*span)), sheet.recap(Selection(*span, ["bo"]))
    told = [(h.where, h.speaker, h.what) for part in recap.parts for h in part.highlights]
    for place, _, speaker, text in UNLISTED:
        assert told.count((place, speaker, text)) == 1
        assert answer.count(text[:-1]) == sum(one[3] == text for one in UNLISTED)
    assert (recap.unvisited, of_one.unvisited) == (["attic"], [])


def test_a_sentence_that_runs_on_keeps_its_end():
    quoted = excerpt(seen(0, "then on we went " * 60 + "and the roof came in"), "", len)
    assert quoted.endswith("and the roof came in")
    assert "…" in quoted


def test_what_there_is_no_room_for_is_counted(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(n * 900, FALL, place="gym") for n in range(14))
        writer.add(seen(n, "A pipe is leaking.", place=f"bay {n}") for n in range(15))
        writer.add([seen(13_000, "A man has slipped.", place="yard")])
    answer = Archive(tmp_path / "m.db", TEAM).ask(Request(question="What happened today?")).answer
    assert "A man has slipped" in answer
    assert "Left out: 5 more of fall and 2 more mishap(s) or remark(s);" in answer


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (FALL, FALL, 1),
        ("Mr Hale has fallen by the big bed.", "Mr Cole has fallen by the big bed.", 2),
        ("An old man has fallen by the big bed.", "An old woman has fallen by the big bed.", 2),
        (FALL, "Another resident has fallen and is lying on the floor.", 2),
        ("Mr Hale is unconscious.", "Mr Hale is unconscious and not breathing.", 2),
    ],
)
def test_incidents_in_one_room(first, second, count):
    assert len(incidents([seen(0, first, place="a"), seen(60, second, place="a")])) == count


def test_a_note_that_says_more_is_no_repeat():
    note = seen(60, f"{FALL} Her hip is at an odd angle.", place="a", kind="note")
    assert len(incidents([seen(0, FALL, place="a"), note])) == 2


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Edna fell in the shower.", "fall"),
        ("I can't get up, I've fallen.", "fall"),
        ("Fall in room 4.", "fall"),
        ("He isn't breathing!", "not breathing"),
        ("I could smell gas.", "gas"),
        ("We could not wake her.", "unconscious"),
        ("I can't get up.", "fall"),
        ("Mrs Cole was found on the floor.", "fall"),
        ("No answer from Mr Hale, who is unresponsive.", "unconscious"),
        ("Nobody was injured.", "no injury"),
        ("The fire is out.", "no fire"),
        ("A man is cutting a fallen branch.", ""),
        ("Daylight falls on the counter.", ""),
        ("I sort reservation slips.", ""),
        ("The lifebuoy is missing.", ""),
        ("The fire door is shut.", ""),
        ("If it does not stop by then we call an ambulance.", ""),
    ],
)
def test_dangers(sentence, kind):
    found = [f"{'no ' if one.is_denied else ''}{one.kind}" for one in dangers_in(sentence)]
    assert found[:1] == ([kind] if kind else [])


@given(
    st.lists(st.sampled_from(["the round went on", ". It", "İ", ",", "\n"]), max_size=150),
    st.data(),
)
def test_a_cut_is_marked_and_keeps_the_danger(parts, data):
    parts.insert(data.draw(st.integers(0, len(parts))), "; Mr Hale is not breathing")
    record = seen(0, " ".join(parts))
    quoted = excerpt(record, "", len)
    assert "Mr Hale is not breathing" in quoted
    assert quoted == " ".join(record.text.split()) or "…" in quoted


@pytest.mark.parametrize(
    "question",
    [
        "Summarise the night shift",
        "Any falls on the nightshift?",
        "night shift recap",
        "Recap the night",
        "Handover for the night shift",
        "night shift report please",
        "What did the night shift see?",
        "Brief me on the night shift",
    ],
)
def test_the_night_shift_is_the_last_one_at_every_hour(question):
    calendar = Calendar(find_zone("UTC"), date(2026, 3, 1))
    for hour in range(24):
        period = read_period(question, at(12 * 3600) + hour * HOUR, calendar)
        assert (period.since, period.until) == (at(6 * 3600), at(19 * 3600))
        assert "shift" not in period.rest


@pytest.mark.parametrize(
    ("question", "span"),
    [
        ("Recap Monday's night shift", ("09 18:00", "10 07:00")),
        ("What happened on the night shift on Sunday?", ("08 18:00", "09 07:00")),
        ("Summarise the late shift", ("09 14:00", "09 23:00")),
        ("Recap the last day shift", ("09 06:00", "09 19:00")),
        ("Recap the night shift before last", ("08 18:00", "09 07:00")),
        ("What happened last shift?", ("10 00:00",)),
        ("Who is on the night shift?", ()),
        ("What did the night shift nurse say?", ()),
    ],
)
def test_other_shifts(question, span):
    calendar = Calendar(find_zone("UTC"), date(2026, 3, 1))
    period = read_period(question, at(0), calendar)
    assert tuple(calendar.minute(t)[8:] for t in (period.since, period.until) if t) == span
