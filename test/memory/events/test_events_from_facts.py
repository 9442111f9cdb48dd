"""Events of who did what."""

import csv
import gzip
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from support.labelled import command_line
from support.memories import at, files_with, merge, seen, writing
from support.sights import TABLE, canteen, change, thing, view

from egomas_ros.memory.events.builders import make_builder
from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.removal import forget
from egomas_ros.models.loading import Models
from egomas_ros.records import Scope
from egomas_ros.settings.team import Team

JACKET = "a person in a black jacket and blue jeans"
TOLD = [
    (10, 30, "A person in a red shirt arrived, was reading and left.", "with a book"),
    (60, 105, "A person in a black jacket and blue jeans arrived and left.", ""),
    (69, 69, "A person in a black jacket and blue jeans took away a blue bottle.", ""),
    (120, 135, "A person in white arrived and left.", ""),
    (125, 125, "A person in white fell down.", ""),
    (200, 208, "A person in red arrived and left.", ""),
]


def built(writer, *observations):
    writer.add(observations)
    builder = make_builder("auto", Models(Team().models), writer.memory)
    for window in writer.memory.stale_windows(builder.name):
        build_window(writer, builder, window)
    return list(writer.memory.events())


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        yield opened


def test_each_visit_and_change_is_an_event_and_scenery_is_none(writer):
    events = built(writer, *canteen(), view(600, TABLE, lasts=600), view(1200, TABLE, moved=True))
    assert [(e.start, e.end, e.what, e.how) for e in events] == [
        (at(start), at(end), what, how) for start, end, what, how in TOLD
    ]
    assert (events[2].who, events[2].where, events[2].agents) == ((JACKET,), "canteen", ("ada",))


@pytest.mark.parametrize("place", ["canteen", ""])
def test_what_three_robots_saw_is_one_event(writer, place):
    views = [*canteen(), *canteen("bo", 1), *canteen("cy", 2)]
    events = built(writer, *(replace(one, place=place) for one in views))
    assert [(e.what, e.agents) for e in events] == [(t[2], ("ada", "bo", "cy")) for t in TOLD]


def test_a_visit_across_windows_is_one_event_in_any_order_of_arrival(tmp_path):
    guest = thing("person", "g", 590, colour="green")
    dressed = guest.model_copy(update={"wears": ("green kaftan",)})
    views = [
        view(590, guest, lasts=10, changes=(change("arrived", guest, 590),)),
        view(600, guest, lasts=600),
        view(1200, guest, lasts=30),
        view(1231, TABLE, changes=(change("left", dressed, 1230),)),
    ]
    for seed in range(3):
        with writing(tmp_path / str(seed) / "m.db") as writer:
            for one in random.Random(seed).sample(views, 4):
                events = built(writer, one)
            assert [(e.start, e.end, e.what) for e in events] == [
                (at(590), at(1230), "A person in a green kaftan arrived and left.")
            ]
            assert list(writer.memory.events(scope=Scope(at(1225)))) == events
            assert not list(writer.memory.events(scope=Scope(until=at(900))))
            forget.remove(writer, Scope(at(1231)), at(5000))
            forget.scrub(writer)
            assert not files_with(tmp_path / str(seed), "kaftan")
            assert [e.what for e in built(writer)] == ["A person in green arrived."]


def test_a_moving_camera_makes_few_events(writer):
    passed = [
        view(n, thing("person", f"p{n}", n), thing("car", f"c{n}", n), moved=True)
        for n in range(90)
    ]
    assert [e.what for e in built(writer, *passed)] == ["A person was there."] * 2


@pytest.mark.parametrize(
    ("text", "more", "who", "how"),
    [
        ("A table with a lamp.", {}, (), ""),
        ("I open the box with a knife and smile.", {}, ("ada",), "with a knife"),
        ("A man in a blue coat cuts it using a saw.", {}, ("a man in a blue coat",), "using a saw"),
        ("A woman with a hat waves.", {}, ("a woman",), ""),
        ("Then I wave.", {}, ("ada",), ""),
        ("I see a ladder.", {}, (), ""),
        ("open fridge", {"kind": "note"}, ("ada",), ""),
        ("Tell Bob to come.", {"kind": "speech", "speaker": "Ann"}, ("Ann",), "by speaking"),
    ],
)
def test_records_without_facts(writer, text, more, who, how):
    (event,) = built(writer, seen(0, text, **more))
    assert (event.what, event.who, event.how, event.agents) == (text, who, how, ("ada",))


def test_a_memory_keeps_its_builder(writer, tmp_path):
    old = Path(__file__).parents[2] / "formats/memory-1.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(old.read_bytes()))
    with writing(tmp_path / "old.db", time_zone=None) as upgraded:
        assert {event.builder for event in built(upgraded, seen(2000))} == {"words"}
    assert {event.builder for event in built(writer, *canteen())} == {"facts"}
    assert {event.builder for event in merge(writer)} == {"words"}
    assert len(list(writer.memory.events("facts"))) == len(TOLD)


def test_events_are_exported(writer, tmp_path, monkeypatch, capsys):
    built(writer, *canteen(), seen(900, "=cmd()", "bo", kind="speech", speaker="@Ann"))
    run, memory = command_line(monkeypatch, capsys), ["--memory", tmp_path / "m.db", "--events"]
    run("export", *memory, tmp_path / "e.jsonl", "--agent", "ada")
    lines = [json.loads(line) for line in (tmp_path / "e.jsonl").read_text().splitlines()]
    assert [line["what"] for line in lines] == [told[2] for told in TOLD]
    assert (lines[2]["who"], lines[2]["start"]) == ([JACKET], "2026-03-10T12:01:09+00:00")
    run("export", *memory, tmp_path / "e.csv")
    *_, last = csv.DictReader((tmp_path / "e.csv").read_text("utf-8-sig").splitlines())
    assert (last["what"], last["who"], last["where"]) == ("'=cmd()", "'@Ann", "")
