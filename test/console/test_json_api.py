"""The JSON API, over a real socket."""

import json
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.console_site import AFTERNOON, HOUR, MARKUP, jpeg, make_site, served
from support.memories import at, seen, writing

from egomas_ros.console import health, timeline
from egomas_ros.records import Heartbeat, Pose
from egomas_ros.times import MINUTE


def lanes(answer):
    return {lane["agent"]: lane for lane in answer.json["lanes"]}


def texts(console, **query):
    return [o["text"] for o in console.get("observations", **query).json["observations"]]


def test_an_answer_comes_with_its_evidence(console):
    reply = console.ask("Who saw a red ladder?").json
    assert reply["status"] == "answered"
    assert {(e["agent"], e["place"], e["pose"]["x"]) for e in reply["evidence"]} == {
        ("Ada", "dock", 2),
        ("Bo", "dock", 3),
    }
    assert console.ask("Where is the giraffe?").json["status"] == "not_observed"


def test_the_stream_gives_stages_and_then_the_reply(console):
    body = console.ask("Who saw a fox?", "/api/ask/stream").body
    *stages, last = map(json.loads, body.splitlines())
    assert "planning" in [line["stage"] for line in stages]
    assert last["reply"]["evidence"][0]["agent"] == "Cy"


@pytest.mark.parametrize("path", ["/api/ask", "/api/ask/stream"])
def test_hanging_up_cancels_and_a_full_queue_refuses(memory, path):
    with served(memory, answering={"workers": 1, "queue": 0}) as console:
        with console.connect() as connection:
            connection.request("POST", path, json.dumps({"question": "slow"}))
            assert console.site.is_slow.wait(30)
            refused = console.ask("Who saw a fox?")
            assert (refused.status, refused.json["status"]) == (503, "unavailable")
        assert console.site.was_cancelled.wait(30)


def test_the_default_limit_holds_while_a_question_waits_for_a_worker(memory):
    release = threading.Event()
    with served(memory, answering={"workers": 1, "time_limit": 1}) as console:
        started = []
        console.site.answer = lambda request, *_: started.append(request) or release.wait(60)
        replies = [console.ask("Who saw a fox?").status for _ in range(2)]
        release.set()
    assert (replies, len(started)) == ([504, 504], 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "a request is an object"),
        ('{"question": " "}', "question: is empty"),
        (json.dumps({"question": "x" * 2001}), "2000 characters"),
        ('{"question": "Who?", "since": "soon"}', "since: 'soon' is not"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(console, body, cause):
    answer = console.send("POST", "/api/ask", body)
    assert answer.status == 400
    assert cause in answer.body.decode()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"since": "noon"}, "since: 'noon' is not"),
        ({"since": "2026-03-11", "until": "2026-03-10"}, "before until"),
        ({"since": "2026-01-01", "until": "2026-03-10"}, "32 days"),
        ({"bins": 0}, "bins:"),
        ({"words": " ".join(f"w{n}" for n in range(13))}, "12 at most"),
    ],
)
def test_a_bad_view_is_refused_with_its_cause(console, query, cause):
    answer = console.get("timeline", **query)
    assert answer.status == 400
    assert cause in answer.json["detail"]


def test_the_timeline_has_lanes_shared_events_and_gaps(console):
    answer = console.get("timeline", **AFTERNOON, bins=48)
    ada, bo, cy = lanes(answer).values()
    assert answer.json["total"] == 13
    assert ada["counts"][:4] == [1, 1, 1, 0]
    assert ada["counts"][35:39] == [0, 1, 1, 0]  # Nine minutes reach into a second bin.
    assert [mark["id"] for mark in bo["marks"]] == ["b1", "sign"]
    assert not any(cy["counts"])
    assert answer.json["events"][0]["agents"] == ["Ada", "Bo"]  # It outranks Ada's own beside it.
    paused = {"start": "2026-03-10T14:00:00+01:00", "end": "2026-03-10T15:00:00+01:00"}
    assert {"agent": "Bo", **paused, "reason": "it was paused"} in answer.json["gaps"]
    assert max(gap["end"] for gap in answer.json["gaps"]) == "2026-03-10T16:09:00+01:00"


def test_a_minute_inside_a_long_observation_shows_it_and_its_event(console):
    answer = console.get("timeline", since="2026-03-10T16:04", until="2026-03-10T16:05", bins=10)
    assert lanes(answer)["Ada"]["counts"] == [1] * 10
    assert [event["observation_ids"] for event in answer.json["events"]] == [["long"]]


def test_a_crowded_timeline_gives_counts_alone(console, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_MARKS", 12)
    ada = lanes(console.get("timeline", **AFTERNOON, bins=4))["Ada"]
    assert (ada["counts"], ada["marks"]) == ([7, 3, 0, 1], [])


@pytest.mark.parametrize(
    ("filters", "total", "events"),
    [
        ({"agent": "Bo"}, 2, 2),
        ({"place": "dock"}, 2, 1),
        ({"words": "Ladders leaning"}, 2, 1),
        ({"words": "ladder", "agent": "Ada"}, 1, 1),
        ({"words": "ladder forklift"}, 0, 0),
        ({"words": "The ladder's ON"}, 2, 1),
        ({"words": "ladder off"}, 0, 0),
        ({"words": "or"}, 0, 0),  # As in "floor".
        ({"agent": "Bo') OR 1 --"}, 0, 0),
    ],
)
def test_filters_apply_to_lanes_events_and_the_list(console, filters, total, events):
    found = console.get("timeline", **AFTERNOON, **filters).json
    assert (found["total"], len(found["events"])) == (total, events)
    assert len(texts(console, **AFTERNOON, **filters)) == total


@settings(max_examples=20)
@given(st.text(max_size=12), st.text(max_size=12))
def test_any_text_is_only_a_filter(console, words, place):
    assert console.get("observations", words=words, place=f"?{place}").json["total"] == 0


def test_the_list_pages_and_names_the_matching_words(console):
    everything = texts(console)
    assert texts(console, limit=3, offset=2, newest_first=True) == everything[::-1][2:5]
    page = console.get("observations", words="ladders").json
    assert [o["matched"] for o in page["observations"]] == [["ladder"]] * 2
    assert sorted(page["pictured"]) == ["a/1", "b1"]


@pytest.mark.parametrize("newest_first", [False, True])
def test_pages_follow_on_among_records_of_one_instant(tmp_path, newest_first):
    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(n // 5, f"Box {n}.", "ab"[n % 2]) for n in range(11))
    with served(tmp_path / "m.db") as console:
        page, paged = {"next": ""}, []
        for _ in range(4):
            query = {"limit": 3, "after": page["next"], "newest_first": newest_first}
            page = console.get("observations", **query).json
            paged += [one["text"] for one in page["observations"]]
        assert (paged, page["next"]) == (texts(console, newest_first=newest_first), "")
        assert "after:" in console.get("observations", after="soon").json["detail"]
        assert console.get("observations", after="9" * 19 + ":").status == 200


def test_lookup_thumbnails_and_frames(console):
    found = console.get("lookup", id=["sign", "unknown"]).json["observations"]
    assert [o["text"] for o in found] == [f"A sign reads {MARKUP}"]
    assert console.get("thumbnail", id="a/1").body == jpeg(64)
    assert console.get("thumbnail", id="sign").status == 404
    assert console.get("frame", agent="Ada", frame="f1").body == jpeg(640)
    assert console.get("frame", agent="Bo", frame="gone").status == 503
    assert console.get("frame", agent="Nobody", frame="f1").status == 404


def test_maps_keep_odometry_apart_and_add_the_evidence(console):
    shared, own = console.get("map").json
    assert (shared["frame_id"], len(shared["points"]), len(shared["areas"])) == ("map", 12, 2)
    assert (own["frame_id"], own["agent"], own["areas"]) == ("odom", "Cy", [])
    [only] = console.get("map", words="sign", id="b1").json
    assert [(point["id"], point["x"]) for point in only["points"]] == [("sign", 20), ("b1", 3)]


def test_odometry_of_another_name_is_kept_apart_too(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(0, agent=agent, pose=Pose("camera_init", 1, 0)) for agent in "ab")
    with served(tmp_path / "m.db") as console:
        assert sorted(one["agent"] for one in console.get("map").json) == ["a", "b"]


def test_a_crowded_map_is_thinned_for_every_robot(tmp_path, monkeypatch):
    monkeypatch.setattr("egomas_ros.console.tracks.MOST_POINTS", 100)
    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(n, agent="ab"[n % 2], pose=Pose("map", n, 0)) for n in range(400))
    with served(tmp_path / "m.db") as console:
        agents = [point["agent"] for point in console.get("map").json[0]["points"]]
    assert 30 < agents.count("a") < 70
    assert 30 < agents.count("b") < 70


def test_the_recap_tells_what_is_unusual_once(console):
    recap = console.get("recap", **AFTERNOON).json
    told = [event["what"] for part in recap["parts"] for event in part["highlights"]]
    assert told.count("The floor is clear.") == 1
    assert told.count("A red ladder leans on the wall.") == 1
    assert "A forklift carries two pallets." in told
    assert [(r["agent"], r["observations"], r["places"]) for r in recap["robots"]] == [
        ("Ada", 11, ["yard", "dock"]),
        ("Bo", 2, ["dock", "yard"]),
    ]
    assert "it was paused" in [gap["reason"] for gap in recap["gaps"]]
    assert console.get("recap", since="2026-03-01", until="2026-03-02").json["parts"] == []


def test_it_follows_a_memory_that_is_being_written(tmp_path):
    memory = make_site(tmp_path / "m.db")
    with served(memory) as console, writing(memory, time_zone="Europe/Paris") as writer:
        before = console.get("team").json["change"]
        assert texts(console, words="puddle") == []
        writer.add([seen(3.9 * HOUR, "A puddle spreads.", "Bo")])
        writer.sync_index()
        assert console.get("team").json["change"] > before
        assert texts(console, words="puddle") == ["A puddle spreads."]
        # Its window has no events yet.
        last = console.get("recap", **AFTERNOON).json["parts"][-1]
        assert [event["what"] for event in last["highlights"]] == ["A puddle spreads."]


def test_health_tells_recording_away_and_never_heard_apart(tmp_path, monkeypatch):
    with writing(tmp_path / "m.db") as writer:
        writer.hear([Heartbeat("Ada", "r", at(0), "recording", backlog=7, caption_rate=4.5)])
    monkeypatch.setattr(health, "LIVE_FOR", 300)
    with served(tmp_path / "m.db", robots=[{"name": "Ada"}, {"name": "Bo"}]) as console:
        team = console.get("team").json
        assert (team["first"], team["observations"]) == (None, 0)
        assert [(r["state"], r["backlog"], r["caption_rate"]) for r in team["robots"]] == [
            ("recording", 7, 4.5),
            ("expected", None, None),
        ]
        assert [console.get(view).status for view in ("timeline", "map", "recap")] == [200] * 3
        later = time.time_ns() + 10 * MINUTE
        monkeypatch.setattr(time, "time_ns", lambda: later)
        assert console.get("team").json["robots"][0]["state"] == "away"
