"""Pauses, and private areas and hours."""

import time
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from support.memories import NOON

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.location import Locator
from egomas_ros.perception.privacy import NO_ZONE, PrivacyGate
from egomas_ros.settings.privacy import PrivacySettings
from egomas_ros.settings.site import Site
from egomas_ros.times import find_zone, from_datetime

PARIS = find_zone("Europe/Paris")


@pytest.mark.parametrize(
    ("hours", "inside", "outside"),
    [
        ("22:00-06:00", ["03-10T22:00+01", "03-11T05:59+01"], ["03-10T21:59+01", "03-11T06:00+01"]),
        ("22:00-06:00", ["03-29T03:59+00", "10-25T04:59+00"], ["03-29T04:00+00", "10-25T05:00+00"]),
        ("Mon-Fri 9:00 – 9.30", ["03-13T09:15+01"], ["03-14T09:15+01", "03-13T09:30+01"]),
        ("sunday 23:00-01:00", ["03-15T23:00+01", "03-16T00:30+01"], ["03-15T00:30+01"]),
        ("Sat, Sun", ["03-14T00:00+01", "03-15T23:59+01"], ["03-16T00:00+01"]),
        ("Fri-Mon 00:00-24:00", ["03-16T12:00+01"], ["03-17T00:00+01"]),
    ],
)
def test_hours_follow_the_wall_clock(hours, inside, outside):
    def covers(time):
        stamp = from_datetime(datetime.fromisoformat(f"2026-{time}:00"))
        return PrivacySettings(hours=hours).covers_time(stamp, PARIS)

    assert all(map(covers, inside))
    assert not any(map(covers, outside))


@pytest.mark.parametrize("hours", ["", ",", "night", "22-6", "25:00-01:00", "9:00-9:00", "Mon-"])
def test_hours_that_cannot_be_read_are_refused(hours):
    with pytest.raises(ValidationError, match="write hours like"):
        PrivacySettings(hours=[hours])


@given(st.text("monsat-, 0129:.", max_size=16))
def test_any_hours_are_read_or_refused(hours):
    with suppress(ValidationError):
        privacy = PrivacySettings(hours=[hours])
        assert any(privacy.covers_time(NOON + n * 60 * 10**9, PARIS) for n in range(7 * 1440))


def test_a_robot_that_has_lost_its_pose_records_nothing_if_any_area_is_private(tmp_path):
    gate = PrivacyGate(Locator(Site((), PrivacySettings(areas=["Ward"]))), PARIS, tmp_path / "p")
    assert [bool(gate.reason(NOON, p)) for p in ("ward", None, "hall", "")] == [1, 1, 0, 0]
    assert not PrivacyGate(Locator(Site()), PARIS, tmp_path / "p").reason(NOON, None)


def test_a_pause_outlasts_a_restart_and_may_end_by_itself(tmp_path):
    now = 1000

    def restarted():
        return PrivacyGate(Locator(Site()), PARIS, tmp_path / "p", lambda: now)

    restarted().pause()
    now = 1e9
    assert restarted().reason(NOON, "") == "it is paused"
    restarted().resume()
    assert not restarted().reason(NOON, "")
    restarted().pause(60)
    assert restarted().reason(NOON, "")
    now += 60
    assert not restarted().reason(NOON, "")
    (tmp_path / "p").write_text("")
    assert restarted().reason(NOON, "")
    with pytest.raises(InputError, match="zero or more"):
        restarted().pause(float("nan"))


def test_a_pause_holds_though_it_cannot_be_written(tmp_path):
    gate = PrivacyGate(Locator(Site()), PARIS, tmp_path / "gone" / "p")
    with pytest.raises(UnavailableError, match="paused, but"):
        gate.pause()
    assert gate.reason(NOON, "")


def gate_at(marker, *steady):
    return PrivacyGate(Locator(Site()), PARIS, marker, *steady)


def test_a_pause_holds_though_the_clock_jumps(tmp_path, monkeypatch):
    (gate := gate_at(tmp_path / "p")).pause(3600)
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert gate.reason(NOON, "") and gate_at(tmp_path / "p").reason(NOON, "")


def test_after_a_reboot_a_pause_goes_on_for_what_was_left(tmp_path, monkeypatch):
    now = 5000
    (gate := gate_at(tmp_path / "p", lambda: now)).pause(600)
    now += 500
    gate.tend()
    monkeypatch.setattr("egomas_ros.perception.pause._boot", lambda: "another")
    now = 0
    gate, now = gate_at(tmp_path / "p", lambda: now), 99
    assert gate.reason(NOON, "")
    now = 100
    gate.tend()
    assert not gate.reason(NOON, "") and not (tmp_path / "p").exists()


def test_a_pause_that_the_first_release_wrote_is_kept_to(tmp_path):
    for ends, holds in ((time.time() + 3600, True), (time.time() - 1, False), ("inf", True)):
        (tmp_path / "p").write_text(str(ends))
        assert bool(gate_at(tmp_path / "p").reason(NOON, "")) == holds


def test_a_damaged_pause_has_no_end(tmp_path):
    gate_at(marker := tmp_path / "p", lambda: 0).pause(60)
    whole = marker.read_bytes().strip()
    flipped = [whole[:n] + bytes([whole[n] ^ 1]) + whole[n + 1 :] for n in range(len(whole))]
    for damaged in (b"\xff\xfe", b"nan", b"-5", b"17", bytes(256), whole[:30], *flipped):
        marker.write_bytes(damaged)
        assert gate_at(marker, lambda: 1e6).reason(NOON, "") == "it is paused"


def test_a_pause_whose_file_has_gone_is_written_again(tmp_path):
    (gate := gate_at(tmp_path / "p")).pause()
    (tmp_path / "p").unlink()
    gate.tend()
    assert gate_at(tmp_path / "p").reason(NOON, "") == "it is paused"


def test_with_no_zone_any_hour_may_be_private():
    assert not PrivacyGate(Locator(Site()), None).reason(NOON, "")
    gate = PrivacyGate(Locator(Site((), PrivacySettings(hours=["22:00-06:00"]))), None)
    assert gate.reason(NOON, "") == NO_ZONE
