import threading

import pytest
from support.fake_server import FakeServer
from support.recorded import write, write_video

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.sources import SLIDES, Source


def test_a_video_is_played_in_rgb_at_no_more_than_the_asked_rate(tmp_path):
    source = Source(str(write_video(tmp_path / "a.mp4", ["red"] * 10 + ["blue"] * 10, rate=40)))
    frames = list(source.frames(10, threading.Event()))
    assert [pixels[0, 0].argmax() for pixels in frames] == [0, 0, 0, 2, 2]
    assert source.duration() == 0.5


@pytest.mark.parametrize("name", SLIDES)
def test_each_sample_has_its_photographs(name):
    assert next(Source(f"sample:{name}").frames(1, threading.Event())).shape[2] == 3


def test_a_file_that_will_never_play_is_refused(tmp_path):
    with pytest.raises(InputError, match="no video at"):
        Source(str(tmp_path / "absent.mp4")).check()
    with pytest.raises(InputError, match="no frames"):
        Source(str(write(tmp_path / "text.mp4", "words"))).check()


def test_a_broken_stream_is_named_without_its_password():
    with FakeServer() as server, pytest.raises(UnavailableError) as raised:
        url = server.url.replace("://", "://me:secret@") + "?key=secret"
        list(Source(url).frames(1, threading.Event()))
    assert "127.0.0.1" in str(raised.value) and "secret" not in str(raised.value)


@pytest.mark.parametrize(
    "name", ["/dev/video_front", "/dev/v4l/by-id/usb-046d_C920-video-index0", "/dev/cam:0", "977"]
)
def test_a_camera_goes_by_any_of_its_names_and_may_be_plugged_in_later(name):
    source = Source(name)
    source.check()
    with pytest.raises(UnavailableError, match=f"{name} cannot be read: there is no such device"):
        list(source.frames(1, threading.Event()))


def test_a_link_to_a_device_is_opened_as_a_camera_and_shared_memory_as_a_file(tmp_path):
    (link := tmp_path / "front").symlink_to("/dev/null")
    with pytest.raises(UnavailableError, match=r"front cannot be read: .*ioctl"):
        list(Source(str(link)).frames(1, threading.Event()))
    assert not Source("/dev/shm/clip.mp4").is_live
