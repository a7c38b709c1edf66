"""One reader and one header rule, whichever command asks."""

import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import unpaired as up
from commands import run
from unpaired.core import limits
from unpaired.core.alphabet import Alphabet
from unpaired.io.items import read_items
from unpaired.io.keys import read_key
from unpaired.io.outputs import read_outputs
from unpaired.io.sheets import read_sheet
from unpaired.io.text import decode, decoding_as
from unpaired.tasks.align.lexicon import read_pairs
from unpaired.tasks.classify.labels import read_labels

VALUES = [[1.5, -2, 20.1], [0.25, 7, 3], [4, 5, 6.5]]
ROWS = "1.5,-2,20.1\n0.25,7,3\n4,5,6.5\n"
STAGES = ["stage 2", "stage 2", "wake", "stage 1", "stage 2", "wake", "stage 1", "stage 1"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="t.csv", encoding="utf-8"):
    Path(name).write_text(content, encoding)
    return Path(name)


def labels_in(path):
    return [sequence.tolist() for sequence in read_outputs(path)]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (ROWS, None),
        ("1,2,3\n" + ROWS, "1 2 3"),
        ("400,410,420\n" + ROWS, "400 410 420"),
        ("x,405,532\n" + ROWS, "x 405 532"),
        ("a,b,c\nm/s,°C,%\n" + ROWS, "a b c"),
        ("Run 3\na,b,c\n(m),-,\n" + ROWS, "a b c"),
        ("# a b c\n" + ROWS.replace(",", " "), "a b c"),
        ("# made on 3 May 2024\n# a,b,c\n" + ROWS, "a b c"),
        ("# made on 3 May 2024\n" + ROWS.replace(",", " "), None),
        ("```csv\na,b,c\n-,-,-\n" + ROWS.replace("-2", "(2)") + "```", "a b c"),
        ("a,b,c\n" + ROWS.replace("-2", "2-") + "Total,10,29.6", "a b c"),
        ("sep=;\na;b;c\n" + ROWS.replace(",", ";"), "a b c"),
        ("a,b,c\n$1.50,-$2,20.1%\n$0.25,$7,3%\n$4,$5,6.5 %", "a b c"),
        ("a;b;c\n1,50 €;-2;20,1 %\n0,25 €;7;3 %\n4 €;5;6,5 %", "a b c"),
        ("| a | b | c |\n|--:|:-:|---|\n|1,5|-2|20,1|\n|0,25|7|3|\n| 4 | 5 | 6,5 |", "a b c"),
    ],
)
def test_items_and_sheets_agree_on_where_the_data_starts(content, names):
    sheet = read_sheet(path := saved(content))
    assert read_items(path).items.array.tolist() == sheet.values.tolist() == VALUES
    assert sheet.names == (names and names.split())


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_spreadsheets_and_parquet(suffix):
    frame = pd.DataFrame(VALUES, columns=[*"abc"]).assign(label=["007", "NA", "007"])
    frame.insert(0, "when", pd.date_range("2024-01-01", periods=3))
    getattr(frame, "to_excel" if suffix == "xlsx" else "to_parquet")(path := Path(f"t.{suffix}"))
    assert read_items(path).items.array.tolist() == VALUES
    assert read_sheet(path).names == list(frame)
    assert labels_in(path) == [["007", "NA", "007"]]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(up.InputError, match=f"t.{suffix}: it cannot be read"):
        read_items(path)


def test_a_workbook_says_which_sheet_was_read():
    book = openpyxl.Workbook()
    for row in ["Monday"], [], [*"abc"], *VALUES:
        book.active.append(row)
    book.create_sheet("other")
    book.save("t.xlsx")
    source = read_items(Path("t.xlsx"))
    assert source.items.array.tolist() == VALUES
    assert "only the first sheet" in source.reading


def test_a_small_file_of_very_many_cells_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save("t.xlsx")
    for path in Path("t.xlsx"), saved("1,2\n" * 20_000 + "," * 20_000):
        with pytest.raises(up.InputError, match="limit of 250,000,000 cells"):
            read_items(path)
    with zipfile.ZipFile("t.xlsx", "w") as archive:
        archive.writestr("sheet", b"")
        archive.filelist[0].file_size = limits.TABLE_BYTES + 1
    with pytest.raises(up.InputError, match="2,048 MB"):
        read_items(Path("t.xlsx"))


@pytest.mark.parametrize(
    ("name", "cell"), [("time", "170000000{}"), ("stamp", "2024-01-01 10:00:0{}"), ("ID", "{}")]
)
def test_times_and_ids_are_set_aside_and_that_is_said(name, cell):
    rows = [f"{cell.format(at)},{row}" for at, row in enumerate(ROWS.split())]
    source = read_items(saved("\n".join([f"{name},a,b,c", *rows])))
    assert source.items.array.tolist() == VALUES
    assert f"set aside the column '{name}'" in source.reading


def test_a_duration_is_a_feature():
    assert read_items(saved("time,x\n3,1\n1,2\n4,3\n2,4")).items.features == ("time", "x")


@pytest.mark.parametrize("read", [read_items, read_sheet])
@pytest.mark.parametrize(
    "content", ["wert\n0,18\n1,23\n4", "wert\n0,18\n1,23", "0,18\n-0,75\n1,05"]
)
def test_one_column_with_decimal_commas_is_ambiguous(read, content):
    with pytest.raises(up.InputError, match="two numbers, or one with a decimal comma"):
        read(saved(content))


def test_a_stray_quote_swallows_no_row_and_a_closed_one_may_span_lines():
    cells = list(read_sheet(saved('a\tb\n1\t"0 in\n2\t"1 in\n3\t"2 in')).cells())
    assert cells == [["1", '"0 in'], ["2", '"1 in'], ["3", '"2 in']]
    cells = list(read_sheet(saved('a,b\n1,"x,\n""y"""\n2,5" z')).cells())
    assert cells == [["1", 'x,\n"y"'], ["2", '5" z']]


def test_a_cell_is_written_out_as_it_was_typed():
    cells = list(read_sheet(saved("a,b,c\n007,-20.1%,1_2\n010,$80.50,x")).cells())
    assert cells == [["007", "-20.1%", "1_2"], ["010", "$80.50", "x"]]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["label", *STAGES], [STAGES]),
        (["Sleep stage", *STAGES], [STAGES]),
        (STAGES, [STAGES]),
        (["wake", *["n1", "n2"] * 9], [["wake", *["n1", "n2"] * 9]]),
        (["stage", "W", *"1212", "W", *"22"], [[*"W1212W22"]]),
        (["subject,doing", "1,sit", "1,run", "2,run"], [["sit", "run"], ["run"]]),
        (["sequence label", *["a 3", "a 4", "b 3"]], [[3, 4], [3]]),
        (["item,label,confidence", "0,'-,0.9", "1,'+,0.9"], [["-", "+"]]),
        (["label", "007", "7"], [["007", "7"]]),
        ([",0", "0,5", "1,3", "2,5"], [[5, 3, 5]]),
        (["0,1,2", "5,3,4", "2,7"], [[0, 1, 2], [5, 3, 4], [2, 7]]),
        (["sit", "run,sit,run", "sit,run"], [["sit"], ["run", "sit", "run"], ["sit", "run"]]),
    ],
)
def test_tables_of_labels(lines, expected):
    assert labels_in(saved("\n".join(lines))) == expected


def test_a_doubt_about_labels_is_named():
    with pytest.raises(up.InputError, match=r"which column \(subject, hand, foot\)"):
        read_outputs(saved("subject,hand,foot\n1,up,down\n1,down,up"))
    saved("wake\n" + "n1\nn2\n" * 9)
    assert "'wake' comes first and never again" in run("prior build t.csv -o p").stderr


@pytest.mark.parametrize(
    "content",
    [
        "0,a\n2,(space)",
        "0 = a\n2->(space)",
        "0 → a\n1 →\n2 → (space)",
        "My list\n\nTarget;Source;Remark\na;0;sure\n;1\n(space);2",
        "| item | label |\n|---|---|\n| 0 | a |\n| 2 | (space) |",
        "symbol\tmeaning\n0\ta\n2\t(Space)",
    ],
)
def test_what_is_known_has_one_grammar(content):
    assert read_key(path := saved(content)) == dict(read_pairs(path)) == {"0": "a", "2": " "}
    assert read_labels(path, 3, [], Alphabet(("a", " "))) == {0: "a", 2: " "}


def test_a_first_pair_is_no_header():
    assert read_key(saved("Q,e\n1,t\n2,a")) == {"Q": "e", "1": "t", "2": "a"}
    assert read_key(saved("# e\nQ t")) == {"#": "e", "Q": "t"}
    pairs = [("from", "de"), ("space", "espacio"), ("null", "nulo")]
    assert read_pairs(saved("\n".join(map(",".join, pairs)))) == pairs


def test_an_old_encoding_is_detected_named_and_overruled():
    prose = "¿Qué quieres tú que yo te diga? El año pasado comparaba su triste condición."
    assert decode(prose.encode("cp1252")) == prose
    labels = ["marche", "arrêt", "très_vite"] * 9
    assert labels_in(saved("\n".join(["label", *labels]), encoding="cp1252")) == [labels]
    path = saved("größe,b,c\n" + ROWS, encoding="cp850")
    assert "--encoding" in read_items(path).reading
    with decoding_as("cp850"):
        assert read_sheet(path).names[0] == "größe"


def test_each_byte_of_a_cipher_stays_one_symbol():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        data = bytes(rng.choice(rng.integers(161, 256, 26), 200).tolist())
        assert decode(data, prose=False) == data.decode("cp1252")


def test_utf_8_text_loads_neither_chardet_nor_pandas():
    code = "import sys, unpaired.io.keys as k; k.tables.text.decode(b'a'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"chardet", "pandas"} & set(loaded)


def test_a_flag_that_changes_nothing_says_so():
    saved("label\nsit\nrun\nsit")
    said = run("prior build t.csv -o p --steps 3 --seed 1").stderr
    assert "--steps has no effect" in said
    assert "--seed has no effect" in said
