import gzip
import hashlib
import http.server
import json
import threading

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import unpaired as up
from unpaired.cli import main
from unpaired.paper import EXPERIMENTS, downloads
from unpaired.paper.bags import bags_of, numbered

HEADLINES = {"en-es": "precision_at_1", "gan-mnist": "test_error", "one-shot": "test_error"}
PICTURED = {"permutation", "xyh", "one-shot", "identifiability"}


def idx(array):
    sizes = b"".join(size.to_bytes(4) for size in array.shape)
    return bytes([0, 0, 8, array.ndim]) + sizes + array.astype(np.uint8).tobytes()


@pytest.fixture(scope="module")
def files():
    """Stand-ins for every file of a data folder."""
    rng, content = np.random.default_rng(0), {}
    for part in ("train", "t10k"):
        labels = np.arange(1000) % 10
        shapes = 200 * (rng.random((10, 28, 28)) < 0.2)
        images = shapes[labels] + rng.integers(50, size=(1000, 28, 28))
        content[f"mnist/{part}-images-idx3-ubyte.gz"] = idx(images)
        content[f"mnist/{part}-labels-idx1-ubyte.gz"] = idx(labels)
    text = up.load_prior("en:spaced").sample(60_000, 0).encode()
    books = dict.fromkeys([downloads.ORIGIN, downloads.QUIXOTE, downloads.QUIJOTE], text)
    return content | books | {downloads.LEXICON: b"the\tthe\nof\tof\n"}


@pytest.fixture(autouse=True)
def server(files, tmp_path, monkeypatch):
    """Every download goes to this loopback server, and is cached in the test's folder."""
    bodies, asked = {name: gzip.compress(data, 1) for name, data in files.items()}, []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path[1:])
            self.send_response(200 if name in bodies else 404)
            self.end_headers()
            self.wfile.write(bodies.get(name, b""))

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.bodies, running.asked = bodies, asked
        base = f"http://127.0.0.1:{running.server_port}"
        sources = {
            name: downloads.Source(
                f"{base}/{name}", hashlib.sha256(files[name]).hexdigest(), downloads._gunzip
            )
            for name in downloads.SOURCES
        }
        monkeypatch.setattr(downloads, "SOURCES", sources)
        monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def run(command, status=0):
    arguments = ["reproduce", *command.split(), "--quick"]
    result = CliRunner().invoke(
        main, arguments, catch_exceptions=False, env={"UNPAIRED_DATA": None}
    )
    assert result.exit_code == status, result.output
    return result


def test_every_experiment_runs_with_both_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("unpaired.tasks.align.word_search.STARTS_BY_WORDS", {50: 2})
    result = run("all --settings both --json -o pictures")
    figures = json.loads(result.stdout)["figures"]
    for name in EXPERIMENTS:
        headline = HEADLINES.get(name, "recovered")
        assert f"{name}.{headline}" in figures
        assert f"{name}.literal_{headline}" in figures or name == "identifiability"
        assert f"{name}, seed 0 (quick: not a result)" in result.stderr
    assert figures["xyh.recovered_100_pairs_alone"] == 1
    assert figures["en-es.scored_words"] == 2
    # Four updates learn next to nothing, and the test images share no shape with the training
    # ones. A good figure here would mean that the truth had leaked.
    for name in ("permutation", "word-cipher", "xyh"):
        assert figures[f"{name}.recovered"] < 0.05
    assert figures["identifiability.recovered"] < 0.5
    assert figures["gan-mnist.test_error"] > 0.5
    assert figures["one-shot.test_error"] >= 0.5
    for name in PICTURED:
        with Image.open(tmp_path / f"pictures/{name}-quick.png") as picture:
            assert picture.width > 500


def test_with_enough_updates_the_planted_cipher_is_recovered(monkeypatch):
    monkeypatch.setattr("unpaired.paper.experiment.Setup.steps", 600)
    figures = json.loads(run("char-cipher --json").stdout)["figures"]
    assert figures["recovered"] == 1
    assert 0.2 < figures["recovered_disjoint"] < 1  # chance is 1 in 27, and 5,000 letters are few


def test_a_download_is_cached_and_a_damaged_cache_is_mended(server, tmp_path):
    first = run("char-cipher").stdout
    assert "100%" in first
    assert run("char-cipher").stdout == first
    assert server.asked == [downloads.ORIGIN]
    next((tmp_path / "cache").rglob("*.txt")).write_text("cut short")
    assert run("char-cipher").stdout == first
    assert len(server.asked) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [(gzip.compress(b"other"), "checksum"), (b"<html>", "checksum"), (None, "Not Found")],
    ids=["changed", "unpackable", "missing"],
)
def test_a_bad_download_is_refused_and_not_kept(server, tmp_path, body, message):
    server.bodies.pop(downloads.ORIGIN)
    if body:
        server.bodies[downloads.ORIGIN] = body
    result = run("char-cipher", 2)
    assert message in result.stderr
    assert "--data" in result.stderr
    assert result.stdout == ""
    assert not any(path.is_file() for path in (tmp_path / "cache").rglob("*"))


def test_a_data_folder_is_used_and_never_topped_up(server, files, tmp_path):
    assert "no such data folder" in run("char-cipher --data folder", 2).stderr
    book = tmp_path / "folder" / downloads.ORIGIN
    book.parent.mkdir(parents=True)
    assert f"{book.name}: no such file" in run("char-cipher --data folder", 2).stderr
    book.write_bytes(gzip.compress(files[downloads.ORIGIN]))
    assert "recovered" in json.loads(run("char-cipher --data folder --json").stdout)["figures"]
    (tmp_path / "folder/mnist").mkdir()
    (tmp_path / "folder/mnist/train-images-idx3-ubyte").write_bytes(idx(np.zeros((1000, 8, 8))))
    assert "not the MNIST file" in run("permutation --data folder", 2).stderr
    assert server.asked == []


def test_bags_count_runs_of_ten_common_symbols():
    numbers, code = numbered("aaaaaaabbb?bbbbbbbbbaaa", 2, np.random.default_rng(0))
    bags = [dict(zip(code, bag, strict=True)) for bag in bags_of(numbers, 2).tolist()]
    assert bags == [{"a": 7, "b": 3}, {"a": 1, "b": 9}]
