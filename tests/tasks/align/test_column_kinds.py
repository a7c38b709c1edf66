import json

import numpy as np
import pandas as pd
import pytest

import unpaired as up
from commands import run
from unpaired.io.dates import clock_seconds, date_seconds

MOMENTS = pd.date_range("2019-03-01 08:00", periods=40, freq="17h")


def orders(seed, year):
    """The categories differ only in their shares, or only in what they go with."""
    rng, count = np.random.default_rng(seed), 2000
    placed = pd.Timestamp(year, 1, 1) + pd.to_timedelta(rng.integers(9**7, size=count), "s")
    is_big, is_far = rng.random((2, count)) < 0.3
    columns = {
        "placed": placed,
        "sent": placed + pd.to_timedelta(rng.integers(600, 9000, size=count), "s"),
        "price": rng.normal(20, 3, count) + 9 * is_big,
        "postage": rng.normal(5, 1, count) + 3 * is_far,
        "size": np.where(is_big, f"big{seed}", f"small{seed}"),
        "region": np.where(is_far, f"far{seed}", f"near{seed}"),
        "shop": rng.choice([f"{name}{seed}" for name in "abcde"], count),
    }
    return pd.DataFrame(columns)


def test_dates_of_another_year_and_renamed_categories_are_matched(tmp_path):
    ours, theirs = orders(0, 2019), orders(1, 2024).iloc[:, ::-1]
    ours.to_csv(tmp_path / "a.csv", index=False)
    theirs.to_csv(tmp_path / "b.csv", index=False, date_format="%d/%m/%Y %H:%M")
    from_files = json.loads(run(f"align {tmp_path}/a.csv {tmp_path}/b.csv --json").stdout)
    model = up.Aligner().fit(ours, target=theirs)
    assert model.mapping_ == from_files["mapping"] == {name: name for name in ours}
    assert model.transform(ours).equals(ours[theirs.columns])


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S"],
)
def test_a_date_is_the_same_however_it_is_written(layout):
    expected = [moment.timestamp() for moment in MOMENTS]
    assert date_seconds(pd.Series(MOMENTS.strftime(layout))).tolist() == expected


@pytest.mark.parametrize("layout", ["%H:%M", "%H:%M:%S", "%I:%M %p"])
def test_a_time_of_day_is_the_same_however_it_is_written(layout):
    assert (clock_seconds(pd.Series(MOMENTS.strftime(layout))) == 3600 * MOMENTS.hour).all()


def test_codes_are_no_dates():
    codes = pd.Series([f"{n}-{n % 90}-{7 * n}" for n in range(40, 80)])
    assert (date_seconds(codes), clock_seconds(codes)) == (None, None)


def test_no_pair_of_two_fleets_of_taxis_is_sure_and_wrong(data):
    paths = sorted((data.parent / "cases/tables").glob("taxis-*.csv"))
    if not paths:
        pytest.skip("needs the folder of cases beside the data")
    ours, theirs = map(pd.read_csv, paths)
    model = up.Aligner().fit(ours, target=theirs)
    sure = {a: b for a, b in model.mapping_.items() if model.confidence_[a] >= 0.9}
    assert len(sure) >= 8
    assert sure == {name: name for name in sure}
