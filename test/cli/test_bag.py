import pytest
from support.recorded import egomas, write, write_video

from egomas_ros.recordings.replay import bag_topics


def test_a_wearers_video_and_captions_share_a_bag(tmp_path):
    write_video(tmp_path / "in/A1_JAKE/DAY1/DAY1_A1_JAKE_11100000.mp4", ["red"] * 6)
    captions = {"DAY1_A1_JAKE_11100000.mp4": "I sit.", "DAY1_A2_ALICE_11100000.mp4": "I stand."}
    write(tmp_path / "in/captions.json", captions)
    done = egomas("bag", tmp_path / "in", "--out", tmp_path / "bags", "--wearers", "jake")
    assert (done.returncode, done.stdout) == (0, f"{tmp_path}/bags/jake: 6 frames, 1 observation\n")
    assert [(topic.agent, topic.name) for topic in bag_topics(tmp_path / "bags")] == [
        ("Jake", "/jake/camera/image_raw/compressed"),
        ("Jake", "/jake/observations"),
    ]


@pytest.mark.parametrize("options", [[], ["--storage", "zip"], ["--fps", "0"]])
def test_bad_input_writes_nothing(tmp_path, options):
    done = egomas("bag", write(tmp_path / "a.mp4", "junk"), "--out", tmp_path / "bags", *options)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert (options or ["a.mp4"])[0] in done.stderr and not (tmp_path / "bags").exists()
