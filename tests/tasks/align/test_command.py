import csv
import json
from pathlib import Path

import numpy as np
import pytest

from aligned import TRUTH, WORDS, babble, renamed, rows, shuffled
from commands import run
from unpaired.io.sheets import read_sheet
from unpaired.tasks.align.lexicon import read_pairs

NAMES = [f"s{column}" for column in range(12)]
TARGETS = ["=1+1", "<b>", *(f"t{column}" for column in range(2, 12))]
MAPPING = {name: TARGETS[column] for name, column in zip(NAMES, TRUTH, strict=True)}


def as_csv(names, table):
    return "\n".join(",".join(map(str, row)) for row in [names, *table.round(3).tolist()] if row)


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(as_csv(NAMES, rows(0)))
    Path("b.csv").write_text(as_csv(TARGETS, shuffled(rows(1))))


def test_a_table_from_a_european_spreadsheet_gives_the_same_result():
    clean = json.loads(run("align a.csv b.csv --kind columns --json").stdout)
    assert (clean["verdict"], clean["mapping"]) == ("identified", MAPPING)
    text = (
        Path("a.csv").read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n;;\r\n", 4)
    )
    Path("messy.csv").write_text(f"Messwerte 2024;;\r\n\r\n{text}\r\n\r\n", "utf-16")
    assert json.loads(run("align messy.csv b.csv --json").stdout) == clean


def test_columns_without_a_header_are_their_indices():
    np.save("a.npy", rows(0))
    Path("bare.tsv").write_text(as_csv([], shuffled(rows(1))).replace(",", "\t"))
    mapping = json.loads(run("align a.npy bare.tsv --json -o order.npy").stdout)["mapping"]
    assert mapping == {str(column): place for column, place in enumerate(TRUTH)}
    assert np.load("order.npy").tolist() == TRUTH


def test_a_table_from_savetxt_needs_no_kind_beside_a_csv():
    np.savetxt("a.txt", rows(0), header=" ".join(NAMES))
    result = run("align a.txt b.csv --json --vocabulary 9")
    assert json.loads(result.stdout)["mapping"] == MAPPING
    assert "--vocabulary has no effect on columns" in result.stderr


def test_names_stay_text_in_every_output():
    run("align a.csv b.csv -o map.csv --report r.html")
    cells = [cell for row in csv.reader(Path("map.csv").read_text().splitlines()) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)
    page = Path("r.html").read_text()
    assert "&lt;b&gt;" in page
    assert page.count("<img") >= 3
    assert json.loads(run("align a.csv b.csv --known map.csv --json").stdout)["mapping"] == MAPPING


def test_apply_reorders_a_single_row_as_it_was_typed():
    run("align a.csv b.csv --save m.model")
    Path("row.csv").write_text(",".join(f"-{column}.50" for column in range(12)))
    cells = run("apply m.model row.csv").stdout.splitlines()[1].split(",")
    assert cells == [f"-{column}.50" for column in np.argsort(TRUTH)]
    np.save("row.npy", rows(2)[0])
    run("apply m.model row.npy -o out.npy")
    assert np.array_equal(np.load("out.npy").ravel(), shuffled(rows(2))[0])
    Path("short.csv").write_text("1.5,2.5")
    assert "short.csv: a row has 2 values" in run("apply m.model short.csv", 2).stderr


def test_a_lexicon_is_written_and_applied():
    Path("a.txt").write_text(babble(0))
    Path("b.txt").write_text(renamed(babble(1)))
    run(
        "align a.txt b.txt --kind words --vocabulary 50 "
        "-o lexicon.tsv --save m.model --report r.html"
    )
    lexicon = list(csv.DictReader(Path("lexicon.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(lexicon) == 50
    assert all(row["target"] == renamed(row["source"]) for row in lexicon[:30])
    assert all(0 < float(row["confidence"]) <= 1 and row["alternatives"] for row in lexicon)
    Path("new.txt").write_text(" ".join(WORDS[:3]))
    assert run("apply m.model new.txt").stdout.split() == list(map(renamed, WORDS[:3]))


def test_unrelated_tables_exit_with_3_and_are_marked():
    np.save("other.npy", rows(1, source=5))
    run("align a.csv other.npy -o map.csv", 3)
    assert "not_identified" in Path("map.csv").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n1,2\n1,2,3,4" + b"\n1,2" * 9, "line 3 has 4 cells"),
    ],
)
def test_a_bad_table_is_named(content, message):
    Path("bad.csv").write_bytes(content)
    error = run("align bad.csv b.csv", 2).stderr
    assert "bad.csv" in error
    assert message in error


@pytest.mark.parametrize("title", ["", ",,Survey,,\n", "Staff, north, south\n", "2024\n"])
@pytest.mark.parametrize("header", ["a,b,c,d,e", "2019,2020,2021,2022,kind"])
def test_a_title_and_header_are_told_from_data(title, header):
    Path("t.csv").write_text(f"{title}{header}\nred,1,,,\nblue,1,2,3,4\nred,5,6,7,8\n")
    sheet = read_sheet(Path("t.csv"))
    assert (sheet.names, len(sheet.values)) == (header.split(","), 3)


def test_a_first_row_with_gaps_is_data():
    Path("t.csv").write_text("red,1,,,,\nblue,1,2,3,4,5\ngreen,1,2,3,4,5\n")
    assert len(read_sheet(Path("t.csv")).values) == 3


def test_known_pairs_follow_their_header():
    Path("k.csv").write_text("Target,Source\nel,the\n")
    assert read_pairs(Path("k.csv")) == [("the", "el")]
