"""What a robot misses is never shown as quiet, and what is private stays out under any clock."""

import math
from dataclasses import replace

import pytest
from support.rig import T0, Rig, at, elsewhere, film, room, seconds

from egomas_ros.errors import UnavailableError
from egomas_ros.losses import MOST_LOSSES
from egomas_ros.perception.captions.worker import ATTEMPTS
from egomas_ros.perception.disk.notebook import Notebook
from egomas_ros.perception.images import Frame
from egomas_ros.perception.location import Locator, PoseTrack
from egomas_ros.perception.lost import Losses
from egomas_ros.records import Observation, Pose
from egomas_ros.settings.places import AreaSettings
from egomas_ros.settings.privacy import PrivacySettings
from egomas_ros.settings.site import Site
from egomas_ros.times import HOUR, SECOND

NOTE = Observation("", 0, 0, "Docked.", kind="note")


def gaps(rig):
    return [(seconds(one.start), seconds(one.end), one.reason) for one in rig.outbox.losses.untold]


def restarted(rig, folder):
    rig.outbox.close()
    return Rig(folder)


@pytest.mark.parametrize("kind", ["note", "speech", "caption"])
def test_no_text_hides_a_dead_camera(tmp_path, kind):
    rig = Rig(tmp_path)
    rig.play(film(lambda t: room(), 1))
    for rig.now in map(at, range(40, 100, 10)):
        rig.recorder.take(replace(NOTE, kind=kind))
        assert rig.recorder.heartbeat().state == "silent"
    # The base takes any record for a sign that the robot recorded after all.
    assert gaps(rig) == [(0, 91, "its camera sent nothing")]
    rig = restarted(rig, tmp_path)
    rig.recorder.take(NOTE)
    assert rig.recorder.heartbeat().state == "silent"


def test_a_silence_that_nothing_hides_is_left_to_the_heartbeat(tmp_path):
    rig = Rig(tmp_path)
    rig.play(film(lambda t: room(), 1))
    for rig.now in map(at, range(40, 200, 10)):
        assert rig.recorder.heartbeat().state == "silent"
    assert gaps(rig) == []


def test_a_robot_with_no_camera_records_by_its_notes(tmp_path):
    (rig := Rig(tmp_path)).recorder.take(NOTE)
    assert rig.recorder.heartbeat().state == "recording"
    rig.recorder.presence.expect([""])
    assert rig.recorder.heartbeat().state == "silent"


def test_one_dead_camera_of_two_is_named_and_leaves_a_gap(tmp_path):
    rig = Rig(tmp_path)
    rig.play([Frame(T0, room, camera="rear")])
    for frame in film(lambda t: room(), 95, fps=1):
        rig.play([frame])
        beat = rig.recorder.heartbeat()
    assert (beat.state, beat.detail) == ("recording", "its camera rear sent nothing")
    rig.play([Frame(at(95), room, camera="rear")])
    assert (gaps(rig), rig.recorder.heartbeat().detail) == ([(0, 96, beat.detail)], "")


def test_a_clock_that_is_set_is_no_silence(tmp_path):
    rig = Rig(tmp_path)
    rig.play([Frame(T0, room, camera="rear"), Frame(T0 + 24 * HOUR, room)])
    assert (rig.recorder.heartbeat().detail, gaps(rig)) == ("", [])


@pytest.mark.parametrize(("is_killed", "why"), [(False, "was stopped"), (True, "was cut off")])
def test_keyframes_that_wait_at_the_end_leave_a_gap_for_the_next_run(
    tmp_path, caplog, is_killed, why
):
    rig = Rig(tmp_path, period=1)
    rig.play(film(lambda t: elsewhere(round(t)), 5, fps=1), serve=False)
    rig.recorder.save() if is_killed else rig.recorder.close()
    ((start, end, reason),) = gaps(restarted(rig, tmp_path))
    assert (start, end, why in reason) == (0, 5, True)
    assert is_killed or "that wait for a model are lost" in caplog.text


def test_a_batch_that_the_model_gave_up_leaves_a_gap(tmp_path):
    rig = Rig(tmp_path)
    rig.model.error = UnavailableError("the server is down")
    rig.play(film(lambda t: room("mug"), 3), serve=False)
    for _ in range(ATTEMPTS):
        rig.worker.serve()
    rig.recorder.save()
    assert gaps(rig) == [(0, 3, "its caption model failed")]


def test_losses_are_merged_bounded_and_kept_until_told(tmp_path):
    losses = Losses(Notebook(tmp_path / "state"))
    losses.add([(at(0), at(0)), (at(1), at(1.5))], "why")
    on_its_way = list(losses.untold)
    losses.add([(at(2), at(2))], "why")
    losses.told(on_its_way)
    assert [(one.start, one.end) for one in losses.untold] == [(at(0), at(3))]
    moments = [at(10 * n) for n in range(1000)]
    losses.add(zip(moments, moments, strict=True), "é" * 300)
    kept = Losses(Notebook(tmp_path / "state")).untold
    assert kept == losses.untold and len(kept) <= MOST_LOSSES
    assert all(any(one.start <= moment <= one.end for one in kept) for moment in moments)


def test_a_restore_costs_the_late_records_since_the_backup_and_little_more(tmp_path):
    losses = Losses(Notebook(tmp_path / "state"))
    for second in range(0, 10_000, 10):
        losses.delivered([at(second - 6), at(second)], at(second))
    for _ in range(2):
        losses.hear_of_restore(f"{at(9900)} {at(10_000)}")
    assert at(9750) < losses.untold[0].start <= at(9894)
    assert all(any(g.start <= at(n) <= g.end for g in losses.untold) for n in range(9894, 9990, 10))


def test_a_second_restore_hides_no_loss_of_the_first(tmp_path):
    first, second = f"{at(90)} {at(110)}", f"{at(111)} {at(130)}"
    told, away = (Losses(Notebook(tmp_path / name)) for name in ("told", "away"))
    for losses in (told, away):
        losses.delivered([at(50)], at(100))
    told.hear_of_restore(first)
    told.told(told.untold, at(112))
    for losses in (told, away):
        losses.hear_of_restore(f"{second} {first}")
        assert [loss.start for loss in losses.untold] == [at(50)]
        losses.told(losses.untold, at(131))
        losses.hear_of_restore(f"{second} {first}")
        assert not losses.untold


def take_everything(rig, stamp):
    """Give the state, and whether anything got to the model, the frame store or the outbox."""
    kept = []
    rig.recorder.on_frame = kept.append
    rig.recorder.take_frame(Frame(stamp, room))
    for agent, pose in (("", None), ("bo", None), ("", Pose("map", 50, 50))):
        rig.recorder.take(Observation(agent, stamp, 0, "A secret.", pose=pose))
    state = rig.recorder.heartbeat().state
    return state, bool(rig.stored() or kept or rig.model.batches)


@pytest.mark.parametrize(
    ("clock", "stamp"), [(T0, 12 * HOUR), (T0, T0 + 5 * HOUR), (T0 + 5 * HOUR, T0)]
)
def test_either_clock_shuts_the_gate(tmp_path, clock, stamp):
    track = PoseTrack()
    track.add(stamp, Pose("map", 0, 0))  # So a stamp that counts from boot is kept.
    rig = Rig(tmp_path, where=Locator(Site((), PrivacySettings(hours="07:00-09:00")), track))
    rig.now = clock
    assert take_everything(rig, stamp) == ("paused", False)


@pytest.mark.parametrize("pose", [Pose("map", 1, 1), Pose("map", math.nan, 9)])
def test_an_old_stamp_takes_nothing_out_of_a_private_area(tmp_path, pose):
    ward, track = AreaSettings(name="ward", corners=[(0, 0), (2, 2)]), PoseTrack()
    rig = Rig(tmp_path, where=Locator(Site([ward], PrivacySettings(areas=["ward"])), track))
    track.add(T0 - 60 * SECOND, Pose("map", 9, 9))
    track.add(T0, pose)
    assert take_everything(rig, T0 - 60 * SECOND) == ("paused", False)


@pytest.mark.parametrize(("x", "places"), [(9, ["hall"]), (1, []), (math.nan, [])])
def test_a_note_is_placed_by_poses_that_count_from_boot(tmp_path, x, places):
    corners = {"ward": [(0, 0), (2, 2)], "hall": [(8, 0), (10, 2)]}
    areas = [AreaSettings(name=name, corners=its) for name, its in corners.items()]
    site, track = Site(areas, PrivacySettings(areas=["ward"])), PoseTrack()
    rig = Rig(tmp_path, where=Locator(site, track))
    track.add(HOUR, Pose("map", 9, 1))
    rig.recorder.take_frame(Frame(HOUR, room))
    rig.now += 5 * SECOND  # It drives on with no frame.
    track.add(HOUR + 5 * SECOND, Pose("map", x, 1))
    rig.recorder.take(NOTE)
    notes = [(one.place, one.start) for one in rig.stored() if one.kind == "note"]
    assert notes == [(place, rig.now) for place in places]
