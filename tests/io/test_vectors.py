import gzip

import numpy as np
import pandas as pd
import pytest

from unpaired import InputError
from unpaired.io.vectors import Vectors, holds_word_vectors, read_vectors

NAMES = ["the", "2020", "café", "NA", "naïve"]
VALUES = np.random.default_rng(0).normal(size=(5, 9)).round(3)
GLOVE = "".join(f"{n} {' '.join(map(str, row))}\n" for n, row in zip(NAMES, VALUES, strict=True))
LISTS = pd.DataFrame({"id": range(5), "text": NAMES, "embedding": VALUES.tolist()})
WIDE = pd.DataFrame(VALUES, pd.Index(NAMES, name="word")).add_prefix("d")


def whole(vectors):
    names, values = zip(*vectors, strict=True)
    return [name for some in names for name in some or ()], np.vstack(values)


SAVED = {
    "glove.txt": lambda path: path.write_text(GLOVE, "utf-8"),
    "fasttext.vec": lambda path: path.write_text("5 9\n" + GLOVE.replace("\n", " \n"), "utf-8"),
    "windows.vec": lambda path: path.write_text(f"5 9\n{GLOVE}\n\n", "utf-8-sig", newline="\r\n"),
    "powershell.txt": lambda path: path.write_text(GLOVE.replace(" ", "\t"), "utf-16"),
    "packed.vec.gz": lambda path: path.write_bytes(gzip.compress(GLOVE.encode())),
    "lists.parquet": LISTS.to_parquet,
    "wide.parquet": WIDE.to_parquet,
    "lists.csv": lambda path: LISTS.to_csv(path, index=False),
    "wide.csv": WIDE.to_csv,
    "padded.csv": WIDE.assign(notes=None).to_csv,
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_vectors(name, tmp_path):
    SAVED[name](path := tmp_path / name)
    names, values = whole(read_vectors(path))
    assert names == NAMES
    np.testing.assert_allclose(values, VALUES, rtol=1e-6)


@pytest.mark.parametrize(
    "array", [VALUES.astype(">f8"), np.asfortranarray(VALUES), VALUES[:, None], np.float16(VALUES)]
)
def test_arrays_of_any_layout_are_rows(array, tmp_path):
    np.save(path := tmp_path / "a.npy", array)
    np.testing.assert_allclose(whole(read_vectors(path))[1], VALUES, rtol=1e-3)


@pytest.mark.parametrize("given", [WIDE, dict(zip(NAMES, VALUES, strict=True))])
def test_an_index_or_keys_name_the_vectors(given):
    assert whole(Vectors.of(given))[0] == NAMES


def test_a_name_may_have_spaces(tmp_path):
    (path := tmp_path / "a.vec").write_text("a 1 2\n. . . 3 4\nb\xa0c 5 6\n", "utf-8")
    assert whole(read_vectors(path))[0] == ["a", ". . .", "b\xa0c"]


def test_prose_is_not_taken_for_word_vectors(tmp_path):
    (tmp_path / "prose").write_text("In 1.5 days\nwe went 2.5 miles, 3.5 at most.\n")
    (tmp_path / "glove").write_text(GLOVE, "utf-8")
    assert [holds_word_vectors(tmp_path / name) for name in ("prose", "glove")] == [False, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"2 3\na 1 2 3\nb 1 2\n", "line 3 has 2 values where 3 are expected"),
        (b"a 1 2\nb 1 2 3\n", "line 2 has 3 values where 2 are expected"),
        (b"a 1 2\nb nan 2\n", r"row 2 \('b'\) has NaN"),
        (b"a 1,5 2,5\n", "line 1 has '1,5' in place of a number"),
        (b"1 2\na " + np.float32([1, 2]).tobytes(), "binary=False"),
        (gzip.compress(GLOVE.encode())[:-20], "damaged"),
        (b"0 300\n", "there are no vectors"),
        (b"a" + b" 1" * 9000, "a width of 9,000"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_explained(content, message, tmp_path):
    (path := tmp_path / "a.vec").write_bytes(content)
    with pytest.raises(InputError, match=message):
        whole(read_vectors(path))


@pytest.mark.parametrize("last", [[1.0], None])
def test_a_ragged_row_of_parquet_is_named(last, tmp_path):
    pd.DataFrame({"vector": [[1.0, 2.0]] * 5000 + [last]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r"row 5,001 has \d values where 2"):
        whole(read_vectors(tmp_path / "a.parquet"))


def test_a_column_of_ids_is_no_dimension(tmp_path):
    table = pd.DataFrame(VALUES).add_prefix("d")
    table.insert(0, "id", 100 + 3 * table.index)
    table.to_csv(path := tmp_path / "ids.csv", index=False)
    for vectors in read_vectors(path), Vectors.of(table):
        np.testing.assert_allclose(whole(vectors)[1], VALUES, rtol=1e-6)
    quantised = np.arange(12).reshape(4, 3)
    assert np.array_equal(whole(Vectors.of(pd.DataFrame(quantised)))[1], quantised)
