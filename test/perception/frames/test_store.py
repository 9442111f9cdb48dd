"""The frames that a robot keeps."""

import os
import sqlite3
import threading
import time

import numpy as np
import pytest
from support.scenes import SceneModels, fill, film, quiet_team, scene, thing_in

from egomas_ros.errors import InputError
from egomas_ros.perception.frames.search import find_frame
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.frames.worker import Looker, embed_ahead
from egomas_ros.perception.frames.writer import FrameKeeper
from egomas_ros.perception.images import Frame
from egomas_ros.records import Pose, Scope
from egomas_ros.settings.answering import FramesSettings
from egomas_ros.times import SECOND

PLENTY = 10**9


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_the_oldest_go_first_across_restarts_and_clock_jumps(tmp_path):
    path, quota = tmp_path / "f.db", 300_000
    for stamps in (range(500, 530), range(10)):
        store = FrameStore(path, quota)
        for stamp in stamps:
            store.put(Kept("", stamp, str(stamp)), os.urandom(20_000))
            store.keep_vectors("m", [str(stamp)], np.ones((1, 8), np.float32))
        store.close()
        assert quota * 0.8 < path.stat().st_size <= quota
    store = FrameStore(path, quota)
    kept = [frame.stamp for frame in store.frames()]
    assert kept[:10] == list(range(10))
    assert kept[10:] == list(range(530 - len(kept[10:]), 530))
    assert len(store.vectors("m", list(map(str, range(530))))) == len(kept)
    store.close()
    assert len(FrameStore(path, quota // 3).frames()) < len(kept) / 2


@pytest.mark.parametrize(
    ("scope", "left"),
    [(Scope(2, 4), [1, 5, 6]), (Scope(places=("yard",)), [1, 3, 5]), (Scope(), [])],
)
def test_forgetting_leaves_no_trace(tmp_path, scope, left):
    store = FrameStore(tmp_path / "f.db", PLENTY)
    marks = {stamp: np.full((1, 64), stamp + 0.123, np.float32) for stamp in range(1, 7)}
    for stamp, vector in marks.items():
        place = "hall" if stamp % 2 else "yard"
        store.put(Kept("", stamp, f"s{stamp}", place), f"picture {stamp};".encode() * 900)
        store.keep_vectors("m", [f"s{stamp}"], vector)
    assert store.forget(scope) == 6 - len(left)
    for stamp, vector in marks.items():
        store.keep_vectors("m", [f"s{stamp}"], vector)  # An embedding that was under way.
    written = on_disk(tmp_path)
    assert [s for s in marks if f"picture {s};".encode() in written] == left
    assert [s for s, vector in marks.items() if vector.astype("<f2").tobytes() in written] == left


@pytest.mark.parametrize(
    ("script", "cause"),
    [("PRAGMA user_version = 99", "newer format"), ("PRAGMA application_id = 1", "not a frame")],
)
def test_another_file_is_refused_untouched(tmp_path, script, cause):
    FrameStore(tmp_path / "f.db", PLENTY).close()
    other = sqlite3.connect(tmp_path / "f.db")
    other.execute(script)
    other.close()
    before = (tmp_path / "f.db").read_bytes()
    with pytest.raises(InputError, match=cause):
        FrameStore(tmp_path / "f.db", 0)
    assert (tmp_path / "f.db").read_bytes() == before


def test_one_frame_a_second_a_camera_is_decoded_and_kept(tmp_path):
    store, decoded = FrameStore(tmp_path / "f.db", PLENTY), []
    keeper = FrameKeeper(store, FramesSettings(side=32), "run")

    def frame(stamp, camera):
        def pixels():
            decoded.append(stamp)
            if stamp == SECOND:
                raise InputError("damaged")
            return scene("mug" if stamp > 3 * SECOND else "corridor")

        return Frame(stamp, pixels, camera=camera, pose=Pose("map", 1, 2), place="hall")

    for stamp in range(0, 5 * SECOND, SECOND // 4):
        keeper.offer(frame(stamp, "/front"))
    name = keeper.keep(frame(4 * SECOND + 7, "/rear"))
    keeper.close()
    front = [kept for kept in store.frames() if kept.camera == "/front"]
    assert [kept.stamp // SECOND for kept in front] == [0, 2, 3, 4]
    assert (len(decoded), keeper.dropped) == (6, 1)
    assert len({kept.scene for kept in front}) == 2
    kept = find_frame(store, name)
    assert (kept.pose, kept.place, kept.run_id) == (Pose("map", 1, 2), "hall", "run")
    assert (store.pixels(kept).shape, thing_in(store.pixels(kept))) == ((24, 32, 3), "mug")
    assert not any(find_frame(store, bad) for bad in ("", "@", "@" + "9" * 19, "x@0", "@²"))


def test_frames_on_their_way_are_forgotten_too(tmp_path):
    store, gate = FrameStore(tmp_path / "f.db", PLENTY), threading.Event()
    keeper = FrameKeeper(store, FramesSettings(), "")
    for second in range(20):
        keeper.offer(Frame(second * SECOND, lambda: gate.wait() and scene("mug")))
    gate.set()
    keeper.forget(Scope(until=17 * SECOND))
    keeper.close()
    assert [kept.stamp // SECOND for kept in store.frames()] == [18, 19]


def test_frames_are_embedded_ahead_only_when_there_is_room(tmp_path):
    team, stop, asked = quiet_team(), threading.Event(), []
    models, store = SceneModels(team), fill(FrameStore(tmp_path / "f.db", PLENTY), film(8))
    looker = Looker("Ada", store, models, team)

    def has_room():
        asked.append(models.matcher.images)
        return len(asked) > 1

    work = (store, looker, models.matcher, has_room, stop)
    threading.Thread(target=embed_ahead, args=work, daemon=True).start()
    deadline = time.monotonic() + 60
    while store.unembedded("matcher", 1) and time.monotonic() < deadline:
        time.sleep(0.05)
    stop.set()
    assert (asked[:2], models.matcher.images) == ([0, 0], 8)
