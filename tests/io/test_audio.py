import sys

import numpy as np
import pytest

from recorded import save
from unpaired.core import limits
from unpaired.core.errors import InputError
from unpaired.io.audio import AudioFile, BadAudio, is_audio, list_audio


def test_recordings_are_listed_in_natural_order_without_what_lies_beside_them(tmp_path):
    wanted = ["day/take1.flac", "take2.WAV", "take10.wav"]
    for name in *wanted, "take2.csv", "take2.png", "._take2.WAV", "__MACOSX/take2.wav":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_audio(tmp_path) == [tmp_path / name for name in wanted]
    assert is_audio(tmp_path)
    assert is_audio(tmp_path / "take2.WAV")
    assert not is_audio(tmp_path / "take2.csv")


def test_images_with_a_stray_sound_are_not_audio(tmp_path):
    assert not is_audio(tmp_path)
    for name in "1.png", "2.png", "3.png", "beep.wav":
        (tmp_path / name).touch()
    assert not is_audio(tmp_path)


@pytest.mark.parametrize(("start", "stop"), [(10, 20), (0, 100), (90, 110)])
def test_a_stretch_is_that_of_the_whole(tmp_path, start, stop):
    samples = np.random.default_rng(0).uniform(-1, 1, (100, 2))
    audio = AudioFile.open(save(tmp_path / "a.flac", samples, 8000, "PCM_24"))
    whole = np.pad(samples.T, [(0, 0), (0, 20)], "edge")
    np.testing.assert_allclose(audio.read(start, stop), whole[:, start:stop], atol=1e-6)


def test_a_recording_past_the_limit_is_refused_by_its_header(tmp_path):
    file = save(tmp_path / "a.wav", np.zeros(3600 * limits.AUDIO_HOURS + 1), 1)
    with pytest.raises(BadAudio, match=f"limit of {limits.AUDIO_HOURS} hours"):
        AudioFile.open(file)


def test_the_missing_extra_is_named_and_blames_no_file(tmp_path, monkeypatch):
    file = save(tmp_path / "a.wav", np.zeros(10), 8000)
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.raises(InputError, match=r"pip install 'unpaired\[audio\]'") as caught:
        AudioFile.open(file)
    assert not isinstance(caught.value, BadAudio)
