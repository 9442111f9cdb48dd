"""Which records raise an alert, how many, and what becomes of it."""

import time
from dataclasses import replace

from support.memories import at, files_with, seen

from egomas_ros.alerts import showing
from egomas_ros.alerts.changes import acknowledge, follow_up
from egomas_ros.alerts.checking import Checker
from egomas_ros.alerts.incidents import join
from egomas_ros.alerts.trying import try_watch
from egomas_ros.facts import Change, Facts, Thing
from egomas_ros.memory.alerts import reading, writing
from egomas_ros.memory.corrections.changes import correct, read_order
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.text.telling import tell
from egomas_ros.watches import WatchRequest

HOUR = 3600
HATCH, BLOCKED = "Tell me if a hatch is blocked", "Xylophones are blocking the hatch."


def filmed(seconds, **facts):
    return seen(seconds, tell(made := Facts(**facts)), extra=made.extra())


def test_only_what_shows_it_fires(site):
    for text in (HATCH, "Tell me if anyone falls", "Tell me if there is a fire", "a red van"):
        site.watch(text)
    quiet = """The hatch is not blocked.|The hatch is clear.|A crate is blocking the window.
        |A sign reads "Fire door, keep shut".|A sign says the hatch must not be blocked.
        |I check the fire extinguishers.|A fire alarm hangs on the wall.|There is no fire.
        |Snow is falling.|A man clears a fallen tree.|A girl has fallen asleep.|Nobody has fallen.
        |A man nearly falls.|A woman might fall.|A blue van is parked.|A poster of a red van.
        |A fire drill is under way.|A poster warns of falls.|I pass through the hall.
        |The drain is blocked near the hatch.|The hatch was blocked but is clear now.
        |Several kegs have fallen.|Heavy boxes fall.
        |A man watches a box fall.|A sign reads FIRE ASSEMBLY POINT.|The red van drives away."""
    records = [seen(HOUR * n, text.strip()) for n, text in enumerate(quiet.split("|"))]
    records += [seen(9, "The hatch was blocked.", kind="speech")]
    records += [filmed(5, writing=[{"text": "FIRE EXIT, RED VAN"}])]
    assert [alert.text for alert in site.store(*records)] == []
    loud = [BLOCKED, "An old man has taken a tumble.", "A bin is on fire.", "A red van pulls in."]
    raised = site.store(*(seen(HOUR * (30 + n), text) for n, text in enumerate(loud)))
    assert [alert.text for alert in raised] == loud


def test_an_alert_comes_once_an_incident_and_try_agrees(site):
    site.watch(HATCH)
    records = [
        seen(0, BLOCKED, place="hall"),
        seen(40, "The hatch is obstructed.", "bo", place="hall"),
        seen(1200, BLOCKED, "cy", place="hall"),
        seen(60, BLOCKED, "cy", place="shed"),
        seen(1300, "The hatch is clear.", place="hall"),
        seen(1400, BLOCKED, place="hall"),
        seen(3 * HOUR, "The hatch is still blocked.", place="hall"),
        seen(9 * HOUR, BLOCKED, place="hall"),
    ]
    alerts = [site.store(one) for one in records][-1]
    told = [
        (alert.start[11:16], alert.place, alert.agents, len(alert.evidence)) for alert in alerts
    ]
    assert told == [
        ("12:00", "hall", ("ada", "bo", "cy"), 3),
        ("12:01", "shed", ("cy",), 1),
        ("12:23", "hall", ("ada",), 2),
        ("21:00", "hall", ("ada",), 1),
    ]
    tried = try_watch(site.memory, site.team, WatchRequest(text=HATCH)).alerts
    assert list(tried) == [replace(alert, raised="", late=False) for alert in alerts]
    # A resend, a longer scene and a witness from a backlog are no news.
    longer = replace(records[0], end=at(30), revision=1)
    assert len(site.store(*records, longer, seen(-20, BLOCKED, "di", place="hall"))) == 4
    assert len(showing.within(site.memory, Scope(at(1350), at(4 * HOUR)))) == 1


def test_a_smoker_and_a_call_raise_nothing_and_an_arrival_is_seen_from_two_places(site):
    site.watch("smoke")
    site.watch("Tell me when a van arrives")
    alerts = site.store(
        seen(0, "A man is smoking by the wall."),
        seen(9, 'Jo said: "Quick! Somebody fetch a van!"'),
        seen(HOUR, "A van arrives.", place="gate"),
        seen(HOUR + 30, "A van pulls in.", "bo", place="dock"),
    )
    assert [(alert.text, alert.agents) for alert in alerts] == [("A van arrives.", ("ada", "bo"))]


def test_what_is_over_raises_nothing_and_ends_the_incident(site):
    site.watch("Tell me about any leaks")
    told = ["The leak has stopped.", "There is a leak.", "The leak has been fixed.", "A leak."]
    alerts = site.store(*(seen(600 * n, text) for n, text in enumerate(told)))
    assert [alert.text for alert in alerts] == told[1::2]


def test_each_fall_that_a_camera_sees_is_an_incident(site):
    site.watch("Let me know when someone has a fall")
    one = Thing(name="person", track="a", posture="lying", box=(0.1, 0.5, 0.9, 0.9))
    fell = [filmed(n, things=[one], changes=[Change(verb="fell", thing=one)]) for n in (0, 300)]
    first, second = site.store(*fell, filmed(310, things=[one]))
    assert first.evidence[0].marks and [cited.id for cited in second.evidence] == [fell[1].id]


def test_limits_speech_and_the_sites_own_words(site):
    site.store(seen(0, "A goat.", place="bay 1"), seen(1, agent="bo", place="pen"))
    site.watch("a goat after 10 pm", places=["Bay 1"], agents=["ADA"])
    site.watch("Tell me if anyone calls for help")
    site.watch("Tell me if Big Al is missing")
    site.watch("Tell me if the gate is not locked")
    site.settle(vocabulary={"Big Al": "hoist", "dock": "bay 1", "eve": "ada"})
    night = 11 * HOUR
    alerts = site.store(
        seen(HOUR, "A goat.", place="bay 1"),
        seen(night, "A goat.", place="pen"),
        seen(night, "A goat.", "bo", place="bay 1"),
        seen(night + HOUR, "A goat eats.", "eve", place="dock"),
        seen(2, "I do not need help.", kind="speech"),
        seen(HOUR, "Help! Help me!", kind="speech"),
        seen(3, "The hoist is by the wall."),
        seen(2 * HOUR, "The hoist is missing."),
        seen(4, "The gate is locked."),
        seen(3 * HOUR, "The gate is unlocked."),
    )
    told = ["Help!", "The hoist is missing.", "The gate is unlocked.", "A goat eats."]
    assert [alert.text for alert in alerts] == told


def test_lateness_acknowledging_and_removing(site):
    watch, now = site.watch(HATCH), time.time_ns()
    assert site.watch(HATCH) == watch
    late, prompt = site.store(seen(0, BLOCKED), Observation("ada", now, now, BLOCKED))
    assert (late.late, prompt.late) == (True, False) and "late" in showing.headline(late)
    noted = acknowledge(site.writer, site.team, late.id)
    assert noted.acknowledged and acknowledge(site.writer, site.team, late.id) == noted
    writing.remove_watch(site.writer, watch.id)
    assert len(site.store(seen(HOUR * 5, BLOCKED))) == 2
    page = showing.page(site.memory, 10, only_open=True)
    assert (page.total, page.unacknowledged, page.alerts) == (1, 1, (prompt,))


def test_alerts_follow_corrections(site):
    def corrected(record, text=None, **how):
        writing.note_told(site.writer, reading.TOPIC, reading.due(site.memory, reading.TOPIC, 9))
        correct(site.writer, read_order(record.id, text, **{"wrong": False, "undo": False} | how))
        follow_up(site.writer, site.team)
        news = len(reading.due(site.memory, reading.TOPIC, 9))
        return [(alert.text, alert.withdrawn) for alert in site.store()], news

    site.watch(HATCH)
    site.store(first := seen(0, BLOCKED), other := seen(5 * HOUR))
    assert corrected(first, wrong=True) == ([(BLOCKED, True)], 1)
    assert showing.page(site.memory, 9).unacknowledged == 0 and site.store(first)[0].withdrawn
    assert corrected(first, undo=True) == ([(BLOCKED, False)], 1)
    assert corrected(first, "A box blocks the hatch.") == ([("A box blocks the hatch.", False)], 0)
    assert corrected(first, "The hatch is clear.") == ([("A box blocks the hatch.", True)], 1)
    assert corrected(other, BLOCKED)[0][1:] == [(BLOCKED, False)]


def test_what_is_forgotten_or_expires_leaves_the_alerts(site, tmp_path):
    site.watch(HATCH)
    site.store(
        seen(0, BLOCKED), seen(9, "The hatch is blocked.", "bo"), wrong := seen(HOUR, BLOCKED)
    )
    correct(site.writer, read_order(wrong.id, None, wrong=True, undo=False))
    site.writer.add([seen(5 * HOUR, BLOCKED)])
    under_way = Checker(site.memory, site.team).next(0)
    forget.remove(site.writer, Scope(agents=("ada",)), time.time_ns())
    forget.scrub(site.writer)
    writing.record(site.writer, under_way, join, 0, [])
    (left,) = site.store()
    assert (left.text, left.agents) == ("The hatch is blocked.", ("bo",))
    assert files_with(tmp_path, "xylophone") == []
    expire(site.writer, MemorySettings(keep_days=1), at(48 * HOUR))
    assert (
        showing.page(site.memory, 9).total == 0 == len(reading.due(site.memory, reading.TOPIC, 9))
    )
