import numpy as np

from unpaired.tasks.classify.audio.segmentation import detect, split, tidy


def test_a_run_that_only_grazes_the_threshold_is_no_sound():
    level = np.array([40, 40, 0, 21, 21, 0, 21, 40, 21, 0, 40, 40.0])
    assert detect(level, 0.5).tolist() == [[0, 2], [6, 9], [10, 12]]
    assert not len(detect(np.full(10, 3.0), 0.5))


def test_pieces_are_joined_before_clicks_are_dropped():
    runs = np.array([[0, 3], [4, 7], [20, 23], [30, 40]])
    assert tidy(runs, min_gap=2, min_duration=5).tolist() == [[0, 7], [30, 40]]


def test_only_overlong_sounds_are_parted_and_only_at_dips():
    level = np.full(100, 40.0)
    level[[10, 20, 45]] = 25, 20, 20
    sounds = np.array([[0, 30], [40, 50], [60, 100]])
    parted = [[0, 10], [10, 20], [20, 30], [40, 50], [60, 100]]
    assert split(sounds, level, longest=12, min_duration=3).tolist() == parted
