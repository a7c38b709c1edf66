import csv
import gzip

import numpy as np
import pytest
from PIL import Image

import unpaired as up
from unpaired.core.alphabet import Alphabet
from unpaired.io.books import without_boilerplate
from unpaired.io.items import read_items
from unpaired.io.outputs import read_outputs
from unpaired.tasks.classify.labels import Labelling, read_labels

VALUES = [[1.5, -2, 1234.25], [0.25, 7, 3], [4, 5, 6.5]]
PIXELS = np.random.default_rng(0).integers(256, size=(12, 6, 5), dtype=np.uint8)


@pytest.fixture
def file(tmp_path):
    def write(content, name="file.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def idx(array):
    sizes = b"".join(size.to_bytes(4) for size in array.shape)
    return bytes([0, 0, 8, array.ndim]) + sizes + array.tobytes()


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2,1234.25\n0.25,7,3\n4,5,6.5",
        'a b c\n"1" 1.5 -2 1234.25\n"2" 0.25 7 3\n"3" 4 5 6.5',
        "label,0,1,2,id\nx,1.5,-2,1234.25,7\ny,0.25,7,3,8\nz,4,5,6.5,9",
        "a,b,c\r\n1.5,-2,1234.25\r\n\r\n,,\r\n0.25, 7, 3\r\n4,5,6.5,\r\n",
        "a,b,c,label\n1.5,-2,1234.25,\n0.25,7,3,\n4,5,6.5,",
        "0,1,2\n1.5,-2,1234.25\n0.25,7,3\n4,5,6.5",
        ",0,1,2\n0,1.5,-2,1234.25\n1,0.25,7,3\n2,4,5,6.5",
        "Run 3, May;;\n\na;b;c\n1,5;−2;1.234,25\n0,25;7;3\n4;5;6,5\n",
        '"1,5",-2,"1234,25"\n"0,25",7,3\n4,5,"6,5"',
        "1,5;-2;1 234,25\n0.250;7;3\n4;5;6,5",
        '1.5,-2,"1,234.25"\n0.25,7,3\n4,5,6.5',
        "  1.5  -2 1.23425e3\n 0.25   7 3\n4 5 6.5\n",
        "a\tb\tc\r1.5\t-2\t1234.25\r0.25\t7\t3\r4\t5\t6.5".encode("utf-16"),
        "größe,b,c\n1.5,-2,1234.25\n0.25,7,3\n4,5,6.5".encode("cp1252"),
        gzip.compress("1.5,-2,1234.25\n0.25,7,3\n4,5,6.5".encode("utf-8-sig")),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(file, content):
    assert read_items(file(content)).items.array.tolist() == VALUES


def test_a_sequence_column_splits_a_table(file):
    items = read_items(file("x,Sequence,y\n1,a,2\n3,a,4\n5,b,6")).items
    assert items.array.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert items.bounds.tolist() == [0, 2, 3]


def test_arrays_in_every_container(file, tmp_path):
    np.save(tmp_path / "a.npy", PIXELS)
    np.savez(tmp_path / "b.npz", images=PIXELS, fold=np.arange(12))
    np.savez(tmp_path / "c.npz", *np.split(PIXELS, range(1, 11)))
    np.savez(tmp_path / "d.npz", items=PIXELS, other=np.eye(2), lengths=[5, 7])
    sequences = {"a.npy": 1, "b.npz": 1, "c.npz": 11, "d.npz": 2, "e-ubyte": 1, "f.gz": 1}
    file(idx(PIXELS), "e-ubyte"), file(gzip.compress(idx(PIXELS)), "f.gz")
    for name, count in sequences.items():
        items = read_items(tmp_path / name).items
        assert (items.array == PIXELS).all()
        assert len(items.bounds) - 1 == count
    assert not read_items(tmp_path / "a.npy").items.array.flags.owndata


def test_a_folder_is_read_in_natural_order(tmp_path):
    for i, pixels in enumerate(PIXELS):
        (folder := tmp_path / f"line{2 if i < 11 else 10}").mkdir(exist_ok=True)
        Image.fromarray(pixels).save(folder / f"g{i}.{'PNG' if i % 2 else 'bmp'}")
    (tmp_path / "line2/._g1.png").touch()
    (tmp_path / "notes.txt").touch()
    source = read_items(tmp_path)
    assert (source.items.array == PIXELS).all()
    assert source.items.bounds.tolist() == [0, 11, 12]
    assert source.names[10] == "line2/g10.bmp"


def test_image_modes_share_one_scale(tmp_path):
    Image.new("L", (5, 6), 51).save(tmp_path / "1.png")
    Image.new("I;16", (5, 6), 51 * 257).save(tmp_path / "2.png")
    Image.new("RGBA", (5, 6), (0, 0, 0, 204)).save(tmp_path / "3.png")
    np.testing.assert_array_equal(read_items(tmp_path).items.array, np.full((3, 6, 5, 3), 51))


def test_an_odd_image_is_named(tmp_path):
    Image.new("L", (5, 6)).save(tmp_path / "1.png")
    Image.new("L", (7, 6)).save(tmp_path / "2.png")
    with pytest.raises(up.InputError, match=r"2\.png: it is 7×6 pixels but 1\.png is 5×6"):
        read_items(tmp_path)
    Image.new("L", (5, 6)).save(
        tmp_path / "2.png", append_images=[Image.new("L", (5, 6), 9)], save_all=True
    )
    with pytest.raises(up.InputError, match=r"2\.png: it holds 2 pictures"):
        read_items(tmp_path)
    (tmp_path / "2.png").write_text("no picture")
    with pytest.raises(up.InputError, match=r"2\.png: it cannot be read"):
        read_items(tmp_path)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "empty"),
        ("a,b\n", "a.csv", "no rows"),
        ("1,5\n3,4,7\n4,5", "a.csv", "line 2 has more values than most"),
        ("a,b\n1,2\n3,4,5\n6,7", "a.csv", "line 3 has 3 cells where 2"),
        ("a,b\n1,2\n3,4\nEnd of file\n6,7", "a.csv", "line 4 holds text but no number"),
        ("1,234\t2\n3\t4", "a.tsv", "decimal mark or group thousands"),
        (bytes(range(256)) * 4, "a.csv", "not text"),
        ("", "a.npy", "empty or not a NumPy file"),
        (b"\x93NUMPY\x01\x00\x10\x00{", "a.npy", "damaged"),
        (b"PK\x03\x04", "a.npz", "damaged"),
        (idx(PIXELS)[:-1], "a-ubyte", "promises"),
        (gzip.compress(idx(PIXELS))[:-9], "a.gz", "gzip"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(file, content, name, message):
    with pytest.raises(up.InputError, match=f"{name}: .*({message})"):
        read_items(file(content, name))


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
def test_objects_are_never_unpickled(save, name, tmp_path):
    save(tmp_path / name, np.array([[1], [2, 3]], dtype=object))
    with pytest.raises(up.InputError, match="Python objects"):
        read_items(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "split", "expected"),
    [
        ("3 1 4\n1,15", None, [[3, 1, 4], [1, 15]]),
        ("label\r\n3\r\n1\r\n\r\n4\r\n", None, [[3, 1, 4]]),
        ("3.000000000000000000e+00\n1.000000000000000000e+01\n", None, [[3, 10]]),
        ("3141592653589", None, [list("3141592653589")]),
        ("314\n15", "characters", [list("314"), list("15")]),
        ("to be\nor", None, [list("to be"), list("or")]),
        ("to be\nor", "tokens", [["to", "be"], ["or"]]),
        ("walk\nrun\n" * 30, None, [["walk", "run"] * 30]),
        ("label\n" + "sit down\nrun\n" * 30, None, [["sit down", "run"] * 30]),
        ("03 11 07", None, [[3, 11, 7]]),
    ],
)
def test_example_outputs(file, content, split, expected):
    assert [
        sequence.tolist() for sequence in read_outputs(file(content, "a.txt"), split)
    ] == expected


@pytest.mark.parametrize("labels", [[2, 0, 1, 1] * 3, ["sit down", "run"] * 6])
def test_example_outputs_from_a_data_frame(file, labels):
    content = "Monday\n,label,note\n" + "".join(
        f"{i},{label},ok\n" for i, label in enumerate(labels)
    )
    assert [sequence.tolist() for sequence in read_outputs(file(content))] == [labels]


def test_example_outputs_with_lengths(tmp_path):
    np.savez(tmp_path / "a.npz", labels=[5, 6, 7], lengths=[1, 2])
    assert [sequence.tolist() for sequence in read_outputs(tmp_path / "a.npz")] == [[5], [6, 7]]


def test_a_blank_label_is_unknown_and_a_space_is_spelled_out(file):
    assert read_labels(file("0,a\n1,\n2,space"), 3, [], Alphabet(tuple("a "))) == {0: "a", 2: " "}


def test_gutenberg_boilerplate_is_dropped():
    book = (
        "Licence\n*** START OF THIS PROJECT GUTENBERG EBOOK X ***\n\nProduced by volunteers\n\n"
        "The tale.\n\nEnd of the Project Gutenberg EBook of X\n*** END OF THIS PROJECT GUTENBERG"
    )
    assert without_boilerplate(book).strip() == "The tale."


def test_labels_by_position_or_name(file):
    path = file("My labels\nLabel;Item\nA;0,0\nc;b.png\n")
    assert read_labels(path, 3, ["a.png", "b.png", "c.png"], Alphabet(tuple("abc"))) == {
        0: "a",
        1: "c",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,a\n3,b", "line 2: there is no item '3'"),
        ("x.png,a", "no item 'x.png'"),
        ("0,z", "'z' is not among"),
        ("0,a\n0,b", "another label"),
        ("item,label", "no rows"),
    ],
)
def test_bad_labels(file, content, message):
    with pytest.raises(up.InputError, match=message):
        read_labels(file(content), 3, [], Alphabet(tuple("abc")))


def test_written_labels_are_no_formulas_and_read_back(tmp_path):
    symbols, path = ("=1+1", ",", "a b", '"', "-"), tmp_path / "labels.csv"
    Labelling(np.array(symbols), np.ones(5), [], "", "partial").write(path)
    assert list(csv.reader(path.read_text().splitlines()))[1] == ["0", "'=1+1", "1.0", "partial"]
    assert read_labels(path, 5, [], Alphabet(symbols)) == dict(enumerate(symbols))
