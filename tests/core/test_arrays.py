"""Every container of numbers or labels is accepted alike."""

import numpy as np
import pandas as pd
import pytest
import torch

import unpaired as up
from unpaired.core.alphabet import as_sequences
from unpaired.core.items import Items
from unpaired.io.sheets import Sheet

VALUES = [[1.0, 2.5], [3.0, -4.0], [0.0, 8.0]]


@pytest.mark.parametrize(
    "given",
    [
        VALUES,
        torch.tensor(VALUES, dtype=torch.bfloat16),
        torch.tensor(VALUES, dtype=torch.float16, requires_grad=True),
        list(torch.tensor(VALUES, dtype=torch.float64, requires_grad=True)),
        pd.DataFrame(VALUES).convert_dtypes(),
        pd.DataFrame(VALUES).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_numbers(given):
    assert Items.of(given).array.tolist() == Sheet.of(given).values.tolist() == VALUES


@pytest.mark.parametrize(
    "given",
    [
        torch.tensor([2.0, 0, 1], dtype=torch.bfloat16, requires_grad=True),
        pd.Series([2, 0, 1], dtype="Int64"),
        pd.Series([2, 0, 1], dtype="category"),
        pd.array([2, 0, 1], dtype="Float32"),
    ],
)
def test_labels(given):
    assert [sequence.tolist() for sequence in as_sequences(given)] == [[2, 0, 1]]


def test_pandas_missing_value_is_a_gap():
    frame = pd.DataFrame({"a": [1, None], "b": [True, False]}).convert_dtypes()
    np.testing.assert_array_equal(Sheet.of(frame).values, [[1, 1], [np.nan, 0]])
    with pytest.raises(up.InputError, match=r"item 1 .* NaN"):
        Items.of(frame)
    with pytest.raises(up.InputError, match="a label is missing"):
        as_sequences(pd.Series(["sit", None], dtype="string"))


@pytest.mark.parametrize("words", [["the", "cat", "sat"], ["sit down", "run"] * 2])
def test_a_list_of_words_does_not_silently_become_letters(words):
    with pytest.warns(UserWarning, match="if each is one label"):
        up.NGramPrior(2).fit(words)
    assert up.NGramPrior(2).fit([words]).symbols_.tolist() == sorted(set(words))
