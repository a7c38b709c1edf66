import pickle
import unicodedata
import zlib
from pathlib import Path

import numpy as np
import pytest

import unpaired as up
from unpaired.core import modelfile
from unpaired.engines.substitution.infill import NOTHING, SPACE, Tokens
from unpaired.kernels import trie
from unpaired.priors import bundled, ngram
from unpaired.priors.folds import fold
from unpaired.priors.forms import FORMS, in_form
from unpaired.priors.language import Language
from unpaired.priors.shortlist import shortlist
from unpaired.tasks.read.glyphs.casing import with_case

ALL = Language.candidates(None)
RELEASED = Path(__file__).parents[1] / "saved/format-1"
SENTENCES = {
    "en": "Nobody in the village could remember a winter in which the river had frozen.",
    "es": "Nadie en el pueblo recordaba un invierno en que se hubiera helado el río.",
    "de": "Niemand im Dorf konnte sich an einen Winter erinnern, in dem der Fluß gefror.",
    "fr": "Personne au village ne se souvenait d'un hiver où la rivière eût gelé.",
    "it": "Nessuno nel villaggio ricordava un inverno in cui il fiume fosse gelato.",
    "la": "Nemo in vico hiemem meminerat qua flumen glacie constrictum esset.",
    "ru": "Никто в деревне не помнил такой зимы, чтобы река замёрзла.",
    "ar": "لم يتذكر أحد في القرية شتاءً تجمّد فيه النهر.",
    "bg": "Никой в селото не си спомняше зима, в която реката да е замръзвала.",
    "ca": "Ningú del poble no recordava cap hivern en què el riu s'hagués glaçat.",
    "cs": "Nikdo ve vesnici si nepamatoval zimu, ve které by řeka úplně zamrzla.",
    "cy": "Doedd neb yn y pentref yn cofio gaeaf pan oedd yr afon wedi rhewi.",
    "da": "Ingen i landsbyen kunne huske en vinter, hvor åen havde været frosset til.",
    "el": "Κανένας στο χωριό δεν θυμόταν χειμώνα που να πάγωσε ο ποταμός.",
    "eo": "Neniu en la vilaĝo memoris vintron, en kiu la rivero glaciiĝis.",
    "et": "Keegi külas ei mäletanud talve, mil jõgi oleks kinni külmunud.",
    "eu": "Herrian inork ez zuen gogoratzen ibaia izoztu zen negurik.",
    "fa": "هیچ‌کس در روستا زمستانی را به یاد نمی‌آورد که رودخانه یخ زده باشد.",
    "fi": "Kukaan kylässä ei muistanut talvea, jolloin joki olisi jäätynyt.",
    "hi": "गाँव में किसी को ऐसी सर्दी याद नहीं थी जिसमें नदी जम गई हो।",
    "hu": "A faluban senki sem emlékezett olyan télre, amikor befagyott a folyó.",
    "id": "Tidak seorang pun di desa itu ingat musim dingin ketika sungai membeku.",
    "nl": "Niemand in het dorp kon zich een winter herinneren waarin de rivier bevroor.",
    "pl": "Nikt we wsi nie pamiętał zimy, w której rzeka by zamarzła.",
    "pt": "Ninguém na aldeia se lembrava de um inverno em que o rio tivesse congelado.",
    "ro": "Nimeni din sat nu își amintea o iarnă în care râul să fi înghețat.",
    "sk": "Nikto v dedine si nepamätal zimu, v ktorej by rieka zamrzla.",
    "sv": "Ingen i byn kunde minnas en vinter då älven hade frusit och blivit till is.",
    "tr": "Köyde hiç kimse ırmağın donduğu bir kışı hatırlamıyordu.",
    "uk": "Ніхто в селі не пам’ятав такої зими, щоб річка замерзла.",
    "ur": "گاؤں میں کسی کو ایسی سردی یاد نہیں تھی جس میں دریا جم گیا ہو۔",
    "vi": "Không ai trong làng nhớ có mùa đông nào dòng sông đóng băng.",
}


def codes(languages):
    return [language.code for language in languages]


@pytest.mark.parametrize("code", bundled.LANGUAGES)
def test_each_form_spells_a_sentence_and_prefers_it_to_its_reverse(code):
    for form in FORMS:
        prior = ngram.from_tables(bundled.Tables(code, "sketch"), form)
        assert prior.log_prob(SENTENCES[code]) > prior.log_prob(SENTENCES[code][::-1]) + 10


@pytest.mark.parametrize("code", bundled.LANGUAGES)
def test_every_language_expects_numbers(code):
    table = bundled.Tables(code, "sketch")["text"]
    assert 4e-4 < table.joint(1)[np.char.isdecimal(table.alphabet.array)].sum() < 0.02


def test_a_sentence_is_enough_to_find_its_language():
    found = {code: shortlist(ALL, sentence)[0].code for code, sentence in SENTENCES.items()}
    assert found == {code: code for code in SENTENCES}


def test_a_long_text_is_not_judged_by_its_abstract():
    text = f"{SENTENCES['en']} " * 30 + f"{SENTENCES['uk']} " * 500
    assert shortlist(ALL, text)[0].code == "uk"


def test_each_language_is_judged_on_the_reading_that_suits_it():
    look_alikes = "Kaveva oto xwpio oev Ouuotav xeiuwva nou va naywoe o notauoc."
    assert shortlist(ALL, look_alikes, SENTENCES["el"])[0].code == "el"


@pytest.mark.parametrize("text", ["", "12 345", "村里没有人记得", "a"])
def test_a_text_that_tells_nothing_gets_the_first_language(text):
    assert codes(shortlist(ALL, text))[0] == "en"


@pytest.mark.parametrize(
    ("text", "spaced"),
    [
        ("Ο ΣΟΦΌΣ σοφός", "ο σοφοσ σοφοσ"),
        ("Iğdır İli", "igdir ili"),
        (unicodedata.normalize("NFD", "Đường Việt"), "duong viet"),
        ("हिंदी, ज़रूर।", "हिंदी ज़रूर "),
        ("أَهْلاً وسهـــلا", "اهلا وسهلا"),
        ("ﺳﻼﻡ", "سلام"),
        ("її ґанок", "її ґанок"),
    ],
)
def test_each_script_has_its_bare_letters(text, spaced):
    assert in_form(text, "spaced") == spaced


@pytest.mark.parametrize("code", bundled.LANGUAGES)
def test_the_bare_fold_has_every_letter_of_the_language(code):
    tables = bundled.describe(code)
    bare = {fold(symbol, "bare") for symbol in tables["text"]["alphabet"]}
    assert bare >= set(tables["spaced"]["alphabet"])


def test_a_greek_plaintext_has_its_final_sigmas():
    known = dict(zip("abcd", "σοφι", strict=True))
    model = up.Decipherer("el", time=0.05, spaces="words").fit("abcba abcdb", known=known)
    assert model.plaintext_ == "σοφος σοφιο"


def test_turkish_capitals_keep_their_dots():
    text = "İki gün sonra İstanbul ve Irak için İyi bir Işık oldu"
    glyphs, symbols = np.unique(list(text.replace(" ", "")), return_inverse=True)
    after = [SPACE if at == len(w) - 1 else NOTHING for w in text.split() for at in range(len(w))]
    labels = [fold(glyph, "folded") for glyph in glyphs.tolist()]
    odds = np.where(np.char.isupper(glyphs), 100.0, -100.0)
    cased = Language.of("tr").in_fold("cased")
    assert with_case(Tokens(symbols, np.array(after)), labels, cased, odds) == glyphs.tolist()


@pytest.mark.parametrize("code", ["el", "vi"])
def test_a_text_of_codes_is_repaired_in_its_own_letters(code, tmp_path):
    text = up.load_prior(f"{code}:text").sample(3000, seed=0).strip()
    numbers = {ord(c): f"(cid:{at})" for at, c in enumerate(dict.fromkeys(text)) if c != " "}
    (path := tmp_path / "coded.txt").write_text(text.translate(numbers))
    repair = up.repair_pdf(path)
    assert repair.language == code
    assert np.mean([a == b for a, b in zip(repair.text, text, strict=False)]) > 0.95


@pytest.mark.parametrize("name", ["decipherer", "page-reader"])
def test_a_model_of_format_1_keeps_the_counts_that_it_was_fitted_with(name, tmp_path):
    up.load(RELEASED / f"{name}.model").save(tmp_path / "again")
    for path in RELEASED / f"{name}.model", tmp_path / "again":
        with modelfile.read(path) as saved:
            assert Language.from_saved(saved).variant == "books"


def test_the_books_are_as_format_1_had_them():
    files = sorted((bundled.FOLDER / "books").glob("*.npz"))
    assert zlib.crc32(b"".join(file.read_bytes() for file in files)) == 0x95FAEDD


def test_a_prior_keeps_the_letters_that_it_was_counted_with():
    vowelled = ngram.table_of(up.NGramPrior(1).fit("بَبَ"))
    assert ngram.from_tables({"letters": vowelled}, "letters").log_prob("بَ") == 2 * np.log(0.5)


def test_the_bundle_is_small_and_free_of_boilerplate():
    assert sum(file.stat().st_size for file in bundled.FOLDER.glob("*/*")) <= 57e6
    table, node = ngram.table_of(up.load_prior("it:text")), np.zeros(1, int)
    for symbol in table.alphabet.encode(np.array(list("Gutenb"))):
        node = trie.find(table.trie.keys, node * table.trie.size + symbol)
    assert node == trie.ABSENT


def test_a_bundled_prior_pickles():
    assert len(pickle.loads(pickle.dumps(up.load_prior("da"))).with_form("spaced").symbols_) == 27
