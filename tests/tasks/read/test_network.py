import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import unpaired as up
from commands import run
from handwriting import page_of, written
from lines import error, everything, line_set
from texts import LONG, SHORT
from unpaired.core import modelfile
from unpaired.io.scans import pages_of
from unpaired.priors.language import Language
from unpaired.tasks.read.corrections import texts_for
from unpaired.tasks.read.model import Transcription
from unpaired.tasks.read.network import learning, self_training
from unpaired.tasks.read.network.decoder import Decoder
from unpaired.tasks.read.network.orthography import Orthography, characters_of

IMAGES, TRUTHS = (side[:56] for side in written(LONG))
FRESH, FRESH_TRUTHS = (side[:14] for side in written(SHORT))


def untrained(code):
    """The starting weights, as a model that can read."""
    model = up.PageReader(code)
    model._adopt(learning.untrained(Language.of(code), {}, torch.device("cpu")), False, None)
    return model


@pytest.fixture(scope="module")
def reader():
    return up.PageReader("en", jobs=1).fit(IMAGES, lines=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for at, image in enumerate(FRESH):
        image.save(f"in/{at:02}.png")


def test_the_language_teaches_the_shapes_that_no_font_has(reader):
    assert error(untrained("en").predict(FRESH, lines=True), FRESH_TRUTHS) > 0.03
    assert error(reader.predict(FRESH), FRESH_TRUTHS) < 0.01
    assert reader.report_.verdict == "identified"


def test_case_digits_and_punctuation_are_read(reader):
    images, truths = written(
        "In 1784, Mr. Kant (aged 60) asked: what is it? He paid 35 marks; 29 came."
    )
    assert error(reader.predict(images), truths, everything) < 0.03


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Über die Brücke führt eine Straße, die größer ist."),
        ("ru", "Вечером мы долго сидели у окна и ждали поезда."),
    ],
)
def test_the_fonts_have_other_languages_letters(code, text):
    images, truths = written(text, habits={}, width=60)
    assert error(untrained(code).predict(images, lines=True), truths, everything) < 0.05


def frames_of(characters, text, rivals):
    """A network that is fairly sure of ``text``, but for the places in ``rivals``."""
    frames = np.full((2 * len(text), len(characters)), -20, np.float32)
    frames[1::2, 0] = 0
    for at, character in enumerate(text):
        frames[2 * at, characters.index(character)] = 0
    for at, (character, log_prob) in rivals.items():
        frames[2 * at, characters.index(character)] = log_prob
    return frames


def test_a_slip_is_corrected_and_an_old_spelling_is_not():
    characters = characters_of(french := Language.of("fr"))
    habits = Counter({("v", "u"): 100, ("v", "v"): 20, ("é", "e"): 100})
    frames = frames_of(characters, "il doit auoir ete malsde", {9: ("v", -1), 21: ("a", -2)})
    reading = Decoder(Orthography(characters, french, habits))(frames)
    assert "".join(np.array(characters)[reading.classes]) == "il doit auoir ete malade"


def test_no_mark_is_cheaper_to_read_than_to_leave_out():
    """Self-training would learn to see it everywhere."""
    characters = characters_of(french := Language.of("fr"))
    decoder = Decoder(Orthography(characters, french, Counter()))
    for mark in "-/.,'1":
        frames = frames_of(characters, "la premiere fois", {})
        frames[11, characters.index(mark)] = 0  # as likely as the blank there
        assert "".join(np.array(characters)[decoder(frames).classes]) == "la premiere fois"


def test_a_line_is_read_alike_alone_and_among_others(reader):
    lines = [np.random.default_rng(n).integers(255, size=(32, n), dtype=np.uint8) for n in (9, 900)]
    together = reader._reader.recogniser.log_probs(lines)
    for line, frames in zip(lines, together, strict=True):
        np.testing.assert_allclose(
            reader._reader.recogniser.log_probs([line])[0], frames, atol=0.05
        )


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_page_is_read_whichever_way_up(reader, turn):
    page = page_of(FRESH).rotate(turn, expand=True)
    assert error(reader.predict(page, lines=False), [" ".join(FRESH_TRUTHS)]) < 0.02


def test_a_spoiled_line_is_the_least_certain(reader):
    spoiled = FRESH[3].resize((FRESH[3].width // 9, 7)).resize(FRESH[3].size)
    results = Transcription(reader, pages_of([*FRESH[:3], spoiled]))
    *clear, blurred = (result.transcript.lines[0].confidence for result in results)
    assert blurred < 0.7 < 0.9 < min(clear)


def test_what_is_no_language_is_not_identified(reader):
    shuffled = "".join(np.random.default_rng(0).permutation(list(SHORT[:700])))
    for images in written(shuffled)[0], [image.rotate(180) for image in FRESH]:
        list(transcription := Transcription(reader, pages_of(images)))
        assert transcription.report.verdict == "not_identified"
        assert "estimated_accuracy" not in transcription.report.figures


def test_the_command_learns_a_sign_from_transcripts(folder, monkeypatch):
    monkeypatch.setattr(self_training, "MAX_PASSES", 30)
    images, truths = written(SHORT.replace(" the ", " þe "), habits={})
    Path("typed").mkdir()
    for at, image in enumerate(images[:14]):
        image.save(f"in/{at:02}.png")
    for at, truth in enumerate(truths[:9]):
        Path(f"typed/{at:02}.gt.txt").write_text(truth + "\r\n", "utf-8-sig")
    run("read in --lines --prior en --transcripts typed -o out --format page --jobs 1")
    texts = [Path(f"out/{at:02}.txt").read_text() for at in range(9, 14)]
    assert "".join(texts).count("þe") == "".join(truths[9:14]).count("þe") > 0
    assert Path("out/13.page.xml").exists()


def test_a_transcript_that_runs_lines_together_is_cut_to_them():
    readings = ["It was tho best of timos, it was the wo-", "rst of times, it wos the age", "17"]
    typed = "It was the best of times, it was the worst of times, it was the age of wisdom."
    assert texts_for([*readings, "something else altogether"], typed, False) == [
        "It was the best of times, it was the wo-",
        "rst of times, it was the age",
        None,
        None,
    ]


def test_a_saved_model_reads_the_same_and_a_damaged_line_costs_no_other(reader, folder):
    reader.save("m.model")
    Path("in/cut.png").write_bytes(Path("in/00.png").read_bytes()[:200])
    Image.new("L", (300, 48), 235).save("in/blank.png")
    result = run("apply m.model in -o out --report out/r.html --json")
    assert [Path(f"out/{at:02}.txt").read_text() for at in range(14)] == reader.predict(FRESH)
    assert Path("out/blank.txt").read_text() == ""
    assert json.loads(result.stdout)["verdict"] == "partial"
    assert "cut.png" in result.stderr
    assert Path("out/r.html").read_text().count('<figure class="line">') == len(FRESH)


def test_characters_that_do_not_match_never_reach_the_kernels(reader, folder):
    reader.save("m.model")
    with modelfile.read("m.model") as whole:
        arrays = {**whole.arrays, "text/0": np.array([999], np.uint16)}
    modelfile.write("m.model", whole._replace(arrays=arrays))
    with pytest.raises(up.InputError, match=r"m\.model: the file is damaged"):
        up.load("m.model")


def test_an_interrupted_run_keeps_its_best_model(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(self_training, "MAX_PASSES", 100)
    monkeypatch.setattr(self_training.Muon, "descend", interrupt)
    assert "interrupted.model" in run("read in --lines --prior en -o out", 130).stderr
    model = up.load("out/interrupted.model")
    assert model.report_.verdict == "not_identified"
    assert error(model.predict(FRESH), FRESH_TRUTHS) < 0.25


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({"method": "ocr"}, {}, "method"),
        ({"method": "glyphs"}, {"transcripts": ["a"]}, "only the network"),
        ({"method": "network"}, {"known": {3: "a"}}, "a network has none"),
        ({}, {"transcripts": {"folio": "a"}}, "no page is named 'folio'"),
        ({}, {"transcripts": ["a", "b"]}, "for each page"),
        ({}, {"transcripts": "nowhere"}, "no folder"),
        ({}, {"transcripts": ["a" * 60_000]}, "at most 50,000"),
    ],
)
def test_bad_settings_are_explained(settings, given, message):
    with pytest.raises(up.InputError, match=message):
        up.PageReader("en", **settings).fit(FRESH[:1], lines=True, **given)


def test_real_blackletter_is_learned(data):
    images, truths = (side[200:240] for side in line_set("print-1498-blackletter"))
    before = error(untrained("fr").predict(images, lines=True), truths)
    after = error(up.PageReader("fr", jobs=1).fit(images, lines=True).predict(images), truths)
    assert after < min(0.1, 0.8 * before)
