"""Real and contrived files that each stand for a kind of fault."""

from pathlib import Path

import pytest

import unpaired as up

PROSE = "Suppose that you have taken a room in a house by the sea, and that on the f"
REPAIRED = {
    "annot-state-loses-map.pdf": "Zebra 1984",
    "apostrophe-as-newline.txt": "there's",
    "blank-first-page.pdf": f"\f{PROSE}",
    "degree.txt": "25°C",
    "english-headline-declined.pdf": "Positive market comments",
    "euro.txt": "339,45 €",
    "finnish-declined.pdf": "Vaikka Yhdysvaltojen siirtyminen",
    "garbled-called-fine.pdf": "DESCRIPTION",
    "garbled-called-sound.pdf": "Phone",
    "gs-font.pdf": PROSE,
    "heading-destroyed.pdf": "Ideology as ritual",
    "inline-loses-map.pdf": "Zebra 1984",
    "latin1-name.pdf": PROSE,
    "ligature-as-O.pdf": "national station",
    "negative-size.pdf": PROSE,
    "no-password-needed.pdf": "there's life in him",
    "one-mirrored-word.pdf": PROSE,
    "prices-declined.pdf": "$300 for 1",
    "sound-text-to-marks.pdf": "à À â Â ä Ä ç Ç é É è È ê Ê ë Ë î Î ï Ï ô Ô ù Ù û Û ü Ü",
    "vertical.pdf": PROSE,
    "zero-as-O.pdf": "14,918,000",
}
SOUND = {
    "annotation-only.pdf": "Hello World",
    "letter-lost.pdf": "The Free",
    "no-startxref.pdf": "Hello world",
    "sound-bullets.pdf": "• Suppose",
    "sound-cjk-named-cmap.pdf": "吾輩は猫である",
    "sound-japanese.pdf": "不明瞭なので, モデル",
    "sound-maths-paper.pdf": "A generic quadrupole Paul trap",
    "sound-std14-words.pdf": PROSE,
    "sound-symbol-few.pdf": "✓✗",
    "sound-symbol.pdf": "ικλµνξο",
}


@pytest.fixture
def repair(data):
    if not (cases := data.parent / "cases/repair").is_dir():
        pytest.skip("needs the folder of cases beside the data")

    def repair(name):
        result = up.repair_pdf(
            cases / name, f"out{name[-4:]}", prior=None if "finn" in name else "en"
        )
        return result, Path(f"out{name[-4:]}").read_bytes() != (cases / name).read_bytes()

    return repair


@pytest.mark.parametrize("name", REPAIRED | SOUND)
def test_the_text_is_right_and_only_a_broken_file_is_changed(name, repair):
    result, is_changed = repair(name)
    assert (REPAIRED | SOUND)[name] in result.text
    assert (result.verdict, is_changed) == ("identified", name in REPAIRED)


@pytest.mark.parametrize("name", ["garbled-called-fine-cjk.pdf", "actualtext-garbage.pdf"])
def test_what_stays_garbled_is_not_identified(name, repair):
    assert repair(name)[0].verdict == "not_identified"
