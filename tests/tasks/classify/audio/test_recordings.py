import json

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.neighbors import KNeighborsClassifier

import birdsong
from recorded import annotate, save, song
from unpaired.core.errors import InputError
from unpaired.tasks.classify.audio import spectrograms
from unpaired.tasks.classify.audio.recordings import Recordings

LABELS = np.random.default_rng(0).permutation(np.arange(24) % 4)
RATE, DURATION, PITCH = 16_000, 0.08, 5000
SAMPLES, TIMES = song(LABELS, RATE, DURATION, PITCH)


def assert_cut_at(recording, times, duration):
    np.testing.assert_allclose(recording.times, times, atol=duration / 12)


def assert_alike_by_class(first, second):
    """Each image of one recording is nearest to one of its class in the other."""
    nearest = KNeighborsClassifier(1).fit(first.reshape(len(first), -1), LABELS)
    assert nearest.predict(second.reshape(len(second), -1)).tolist() == LABELS.tolist()


@pytest.fixture
def folder(tmp_path):
    return save(tmp_path / "audio" / "a.wav", SAMPLES, RATE).parent


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    ("rate", "duration", "pitch", "pause", "noise"),
    [
        pytest.param(250_000, 0.004, 90_000, 8, 0.002, id="bat"),
        pytest.param(250_000, 0.004, 90_000, 0.6, 0.002, id="buzz"),
        pytest.param(44_100, 0.06, 9000, 0.3, 0, id="bird-without-noise"),
        pytest.param(2000, 2, 300, 0.6, 0.002, id="whale"),
    ],
)
def test_sounds_of_any_scale_are_found_and_told_apart(
    tmp_path, rate, duration, pitch, pause, noise, timed
):
    songs = [song(LABELS, rate, duration, pitch, seed, noise, pause) for seed in range(3)]
    for number in 0, 1:
        save(tmp_path / "audio" / f"{number}.wav", songs[number][0], rate)
    annotate(tmp_path / "prior" / "2.csv", songs[2][1], LABELS)
    found = Recordings.read(tmp_path / "audio", prior=tmp_path / "prior" if timed else None)
    for recording, (_, times) in zip(found.recordings, songs[:2], strict=True):
        assert_cut_at(recording, times, duration)
    assert_alike_by_class(*found.items.split(found.items.array))


def test_rate_gain_channels_hum_and_padding_change_nothing(folder):
    samples, times = song(LABELS, 48_000, DURATION, PITCH, seed=1)
    phase = 2 * np.pi * 50 * np.arange(len(samples)) / 48_000
    samples = samples + 0.2 + sum(0.5 / k**2 * np.sin(k * phase) for k in range(1, 8))
    stereo = 0.01 * np.column_stack([samples, -samples])
    save(folder / "b.flac", stereo, 48_000, "PCM_24")
    save(folder / "c.wav", np.pad(SAMPLES, 2 * RATE), RATE)
    found = Recordings.read(folder)
    for recording, expected in zip(found.recordings, [TIMES, times, TIMES + 2], strict=True):
        assert_cut_at(recording, expected, DURATION)
    assert_alike_by_class(*found.items.split(found.items.array)[:2])


@pytest.mark.parametrize(("share", "timed"), [(0.4, True), (0.6, False)])
def test_a_word_is_not_cut_at_a_stop_within_it(tmp_path, share, timed):
    samples, times = song(LABELS, 8000, 0.4, 3000, pause=1, noise=0)
    for onset, offset in times[LABELS % 2 == 0]:
        samples[round(8000 * (onset + share * (offset - onset))) :][:640] = 0
    annotate(tmp_path / "prior.csv", times if timed else [], LABELS if timed else [])
    found = Recordings.read(save(tmp_path / "a.wav", samples, 8000), prior=tmp_path / "prior.csv")
    assert_cut_at(found.recordings[0], times, 0.4)


def test_short_sounds_in_a_trill_survive_beside_long_ones(tmp_path):
    shapes = [(0.25, 0.5, 0.9, 0.5), (0.7, 1, 0.5, 1), (4, 0.4, 0.5, 1)]
    labels = np.tile(np.repeat([0, 1, 2], [20, 8, 2]), 2)
    samples, times = song(labels, RATE, 0.06, PITCH, pause=0.25, shapes=shapes)
    found = Recordings.read(save(tmp_path / "a.wav", samples, RATE))
    assert_cut_at(found.recordings[0], times, 0.06)


@pytest.mark.parametrize("factor", [0.001, 1000])
def test_a_prior_in_other_units_of_time_is_not_followed(folder, tmp_path, factor):
    annotate(tmp_path / "prior.csv", TIMES * factor, LABELS)
    found = Recordings.read(folder, prior=tmp_path / "prior.csv")
    assert_cut_at(found.recordings[0], TIMES, DURATION)


def test_blocks_and_batches_leave_no_seams(folder, monkeypatch):
    whole = Recordings.read(folder)
    monkeypatch.setattr(spectrograms, "BLOCK", 700)
    monkeypatch.setattr(spectrograms, "BATCH_SAMPLES", 5000)
    streamed = Recordings.read(folder, whole.analysis)
    assert_cut_at(streamed.recordings[0], whole.recordings[0].times, DURATION / 2)
    assert abs(streamed.items.array - whole.items.array).mean() < 0.01


def test_a_saved_analysis_sees_one_file_as_it_was_seen_among_others(folder):
    save(folder / "b.wav", song(LABELS, RATE, 2 * DURATION, PITCH / 2)[0], RATE)
    first = Recordings.read(folder)
    again = Recordings.read(folder / "a.wav", json.loads(json.dumps(first.analysis)))
    np.testing.assert_array_equal(again.items.array, first.items.split(first.items.array)[0])
    for damaged in {}, first.analysis | {"window": 0}, first.analysis | {"span": "x"}:
        with pytest.raises(InputError, match="settings for audio are damaged"):
            Recordings.read(folder, damaged)


def spoil(file, kind):
    noise, time = np.random.default_rng(0).standard_normal(5 * RATE), np.arange(5 * RATE) / RATE
    samples = {
        "no-samples": SAMPLES[:0],
        "one-sample": SAMPLES[:1],
        "zeros": 0 * noise,
        "hiss": 0.1 * noise,
        "rumble": 0.005 * lfilter([1], [1, -0.995], noise),
        "hum": 0.5 * np.sin(2 * np.pi * 60 * time),
        "nan": np.r_[SAMPLES, np.nan],
    }.get(kind, SAMPLES)
    file = file.with_suffix(".flac" if kind == "cut-short" else ".wav")
    data = save(file, samples, RATE, "FLOAT" if kind == "nan" else None).read_bytes()
    spoilt = {"no-bytes": b"", "text": b"not audio " * 9, "cut-short": data[: len(data) // 2]}
    file.write_bytes(spoilt.get(kind, data))
    return file


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        *((kind, "it is empty") for kind in ("no-bytes", "no-samples")),
        *((kind, "it is damaged") for kind in ("text", "cut-short")),
        *((kind, "no sound") for kind in ("one-sample", "zeros", "hiss", "rumble", "hum")),
        ("nan", "it holds NaN"),
    ],
)
def test_a_bad_file_is_an_error_alone_and_costs_no_other(folder, kind, cause):
    bad, told = spoil(folder / "bad", kind), []
    with pytest.raises(InputError, match=f"{bad.name}: {cause}"):
        Recordings.read(bad)
    found = Recordings.read(folder, tell=told.append)
    assert told[0].startswith(f"Skipped {bad.name}: {cause}")
    assert [recording.name for recording in found.recordings] == ["a.wav"]
    assert_cut_at(found.recordings[0], TIMES, DURATION)
    (folder / "a.wav").unlink()
    with pytest.raises(InputError, match=f"no recording can be used:\n  {bad.name}: {cause}"):
        Recordings.read(folder)


def test_a_silent_file_of_a_low_rate_does_not_narrow_the_others_range(folder):
    alone = Recordings.read(folder)
    save(folder / "b.wav", np.zeros(4000), 4000)
    assert Recordings.read(folder).analysis == alone.analysis


def test_each_recording_gets_a_file_of_its_own(folder, tmp_path):
    for name in "a.flac", "day/take.1.wav":
        save(folder / name, SAMPLES, RATE)
    found, labels = Recordings.read(folder), np.repeat(["x", "y", "01"], len(LABELS))
    found.write(out := tmp_path / "new" / "out", "csv", labels, np.full(len(labels), 0.5))
    for name, label in ("a.flac.csv", "x"), ("a.wav.csv", "y"), ("day/take.1.csv", "01"):
        table = birdsong.table_of(out / name)
        assert set(table.label) == {label}
        np.testing.assert_allclose(table[["onset_s", "offset_s"]], TIMES, atol=0.005)
    assert found.text(labels).splitlines()[1] == "a.wav\t" + " ".join("y" * len(LABELS))


def test_only_our_own_untouched_files_are_replaced(folder, tmp_path):
    found, sure = Recordings.read(folder), np.ones(len(LABELS))
    for labels in LABELS, LABELS + 1:
        found.write(out := tmp_path / "out", "csv", labels, sure)
    assert birdsong.table_of(out / "a.csv").label.astype(int).tolist() == (LABELS + 1).tolist()
    (out / "a.csv").write_text(corrected := (out / "a.csv").read_text().replace(",1,", ",2,", 1))
    with pytest.raises(InputError, match="your own annotations or corrections"):
        found.write(out, "csv", LABELS, sure)
    assert (out / "a.csv").read_text() == corrected


def test_a_place_that_must_not_be_written_is_refused_beforehand(folder, tmp_path):
    annotate((prior := tmp_path / "prior") / "a.csv", TIMES, LABELS)
    (tmp_path / "link").symlink_to(prior)
    found = Recordings.read(folder)
    for place in folder, prior, tmp_path / "link":
        with pytest.raises(InputError, match="it is an input"):
            found.check_output(place, "textgrid", [folder, prior, None])
    with pytest.raises(InputError, match="your own annotations"):
        found.check_output(prior, "csv", [folder])
    with pytest.raises(InputError, match="it is not a folder"):
        found.check_output(folder / "a.wav" / "out", "csv", [])


def test_a_finchs_syllables_are_found(data, tmp_path):
    files = birdsong.split(data / "birdsong" / "finch-bird0", tmp_path)
    for file in files[30:]:
        (tmp_path / "audio" / file.name).unlink()
    found = Recordings.read(tmp_path / "audio", prior=tmp_path / "prior")
    found.write(tmp_path / "out", "csv", *np.ones((2, len(found.items))))
    figures = birdsong.score(files[:30], tmp_path / "out")
    assert figures["onsets"] >= 0.95
    assert figures["found"] == pytest.approx(figures["syllables"], rel=0.02)
