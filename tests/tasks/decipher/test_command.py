import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import unpaired as up
from commands import run
from enciphered import KEY, LETTERS, PROSE, SPACED, homophonic, right, simple
from unpaired.cli import main
from unpaired.engines.substitution import search


@pytest.fixture(autouse=True)
def cipher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.txt").write_text(simple(PROSE), "utf-16")


def test_the_text_goes_to_stdout_and_the_reading_to_stderr():
    result = run("decipher c.txt")
    assert result.stdout == PROSE + "\n"
    assert f"Read c.txt as {len(LETTERS)} symbols, 25 different: letters" in result.stderr
    answer = json.loads(run("decipher - --json --quiet", stdin=simple(PROSE)).stdout)
    assert (answer["verdict"], answer["output"], answer["language"]) == ("identified", PROSE, "en")
    assert answer["mapping"].items() <= KEY.items()
    assert answer["confidence"].keys() == answer["mapping"].keys()


def test_a_saved_key_does_not_vouch_for_text_in_another():
    run("decipher c.txt --prior en --save m.model")
    Path("other.txt").write_text(simple(PROSE[:80], "qwertyuiopasdfghjklzxcvbnm"))
    assert "the new text does not read" in run("apply m.model other.txt", 3).stderr
    Path("greek.txt").write_text("αβγ δεζ")
    assert "The key lacks 100%" in run("apply m.model greek.txt", 3).stderr
    Path("same.txt").write_text(simple("Come at once to the station."))
    assert json.loads(run("apply m.model same.txt --json").stdout)["verdict"] == "identified"


def test_a_key_is_saved_corrected_and_used_on_more_text():
    run("decipher c.txt --prior en -o key.csv --save m.model")
    Path("more.txt").write_text(simple("A very lazy river."))
    applied = run("apply m.model more.txt")
    assert applied.stdout == "A very la\ufffdy river.\n"
    assert f"shown as \ufffd: {simple('z')}" in applied.stderr

    table = Path("key.csv").read_text().replace(f"{simple('v')},v", f"{simple('v')},b")
    Path("key.csv").write_text(f"{table}{simple('z')},z\n")
    assert (
        "A bery lazy riber." in CliRunner().invoke(main, "decipher more.txt --known key.csv").stdout
    )


def test_each_output_format():
    for name in ("o.txt", "o.npy"):
        assert run(f"decipher c.txt --prior en -o {name}").stdout == ""
    assert Path("o.txt").read_text() == PROSE + "\n"
    assert "".join(np.load("o.npy")) == LETTERS


def test_the_report_shows_the_text_and_keeps_symbols_as_text():
    Path("c.txt").write_text(",".join(f"<i>{n}" for n in homophonic(LETTERS)))
    run("decipher c.txt --prior en --report r.html")
    page = Path("r.html").read_text()
    assert "the river to the village" in page
    assert "&lt;i&gt;12" in page
    assert "<i>" not in page


def test_a_text_file_as_the_prior():
    Path("book.txt").write_text(up.load_prior("en:text").sample(80_000, seed=0))
    assert right(run("decipher - --prior book.txt", stdin=simple(LETTERS)).stdout) > 0.98


def test_lines_are_solved_in_order_and_a_bad_one_costs_no_other():
    lines = ["#SET: three", simple(LETTERS), "", "?! ...", simple(SPACED[:150]), "qxz"]
    flags = "decipher - --lines --prior en --time 0.5 --split letters"
    result = run(f"{flags} --json", stdin="\n".join(lines))
    first, bad, second, short = map(json.loads, result.stdout.splitlines())
    assert (right(first["output"]), first["line"]) == (1, 2)
    assert second["output"] == SPACED[:150].strip()
    assert "no symbols" in bad["error"]
    assert "line 4" in result.stderr
    assert short["verdict"] == "not_identified"
    assert run(flags, stdin=lines[4]).stdout == f"identified\t{second['output']}\n"


def test_a_guess_is_printed_and_marked():
    result = run("decipher - --time 0.1 --quiet", 3, "qwertzu")
    assert len(result.stdout.replace(" ", "").strip()) == 7
    assert "not_identified" in result.stderr


def test_ctrl_c_prints_the_best_so_far(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(search, "permutation_test", interrupt)
    result = run("decipher c.txt --prior en", 130)
    assert result.stdout == PROSE + "\n"
    assert "Verdict: partial" in result.stderr


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"", "bad", "bad: the file is empty"),
        (b" \n", "bad", "bad: it is empty"),
        (bytes(range(256)), "bad", "bad: this is not text"),
        (b"q,e\nq,t\n", "c.txt --known bad", "bad: line 2 makes 'q' 't'"),
        (b"q,e\nw,e\n", "c.txt --known bad --kind simple", "'q' and 'w' are both 'e'"),
        (b"", "c.txt -o c.txt", "already an input"),
        (b"", "c.txt -o x.pdf", "unknown format"),
        (b"", "c.txt --prior xx", "neither a file nor a bundled language"),
        (b"", "c.txt --lines --save m", "for one cipher"),
    ],
)
def test_bad_input(content, flags, message):
    Path("bad").write_bytes(content)
    assert message in run(f"decipher {flags}", 2).stderr


def test_deciphering_loads_neither_torch_nor_scikit_learn():
    program = (
        "import sys; from unpaired.cli import main\n"
        "for words in 'decipher c.txt --prior en --save m', 'apply m c.txt':\n"
        "    main(words.split(), standalone_mode=False)\n"
        "assert not {'torch', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
