"""PyAV's own ALSA is shown the system's plug-ins, which PipeWire and PulseAudio are."""

import os

import pytest

from egomas_ros.errors import UnavailableError
from egomas_ros.perception.speech import utterances


@pytest.mark.parametrize("given", [None, "/mine"])
def test_the_plug_ins_are_found_unless_the_user_names_them(tmp_path, monkeypatch, given):
    (tmp_path / "alsa-lib").mkdir()
    monkeypatch.setattr(utterances, "_LIBRARIES", (tmp_path / "absent", tmp_path))
    monkeypatch.setattr("os.environ", {"ALSA_PLUGIN_DIR": given} if given else {})
    seen = []

    def refuse(*_, **__):
        seen.append(os.environ["ALSA_PLUGIN_DIR"])
        raise ValueError

    monkeypatch.setattr(utterances, "open_media", refuse)
    with pytest.raises(UnavailableError):
        next(utterances.read_live_sound("default"))
    assert seen[0] == (given or str(tmp_path / "alsa-lib"))
