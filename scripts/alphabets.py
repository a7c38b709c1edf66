"""The symbols of each bundled language, which its prior has whether or not its texts do."""

import string

COMMON = string.ascii_letters + string.digits + string.punctuation + " ‘’“”„«»–—…§°£€"
# Left out of the two largest alphabets, whose folded trigrams then fit in a dense table.
RARE_SIGNS = dict.fromkeys(["hi", "vi"], "\\^`{|}~")

_ARABIC = "ءآؤئابتثجحخدذرزسشصضطظعغفقلمنهو"
_ARABIC_SIGNS = "أ،؛؟ـ\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0670"
# The bare letters, where they are not a to z.
LETTERS = {
    "ru": "абвгдежзийклмнопрстуфхцчшщъыьэюя",
    "bg": "абвгдежзийклмнопрстуфхцчшщъьюя",
    "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
    "el": "αβγδεζηθικλμνξοπρστυφχψω",
    "ar": _ARABIC + "ةكىي",
    "fa": _ARABIC + "پچژکگی",
    "ur": _ARABIC.replace("ه", "") + "پچژکگیٹڈڑںھہے",
    "hi": "अआइईउऊऋएऐऑओऔकखगघङचछजझञटठडढणतथदधनपफबभमयरलवशषसह" + "ािीुूृेैॉोौ्ंःँ़",
}
DIGITS = {"ar": "٠١٢٣٤٥٦٧٨٩", "fa": "۰۱۲۳۴۵۶۷۸۹", "ur": "۰۱۲۳۴۵۶۷۸۹", "hi": "०१२३४५६७८९"}
# What full text has besides, with its capitals.
OWN = {
    "en": "àâæçèéêëîïñôöœü",
    "es": "áéíñóúü¡¿ªº",
    "de": "äöüßàéè‚",
    "fr": "àâæçèéêëîïôœùûüÿ",
    "it": "àèéìíîòóùú",
    "la": "æœàâèéêëìîïòôùû",
    "ru": "ё№",
    "ar": _ARABIC_SIGNS + "إ",
    "bg": "ѝ№",
    "ca": "àçèéíïòóúü·",
    "cs": "áčďéěíňóřšťúůýž‚",
    "cy": "áàâäéèêëíîïóôöúûüŵŷ",
    "da": "åæéø",
    "el": "άέήίόύώϊϋΐΰς·",
    "eo": "ĉĝĥĵŝŭ",
    "et": "äõöüšž",
    "eu": "áçéíñóúü",
    "fa": _ARABIC_SIGNS + "ۀيك\u0654\N{ZERO WIDTH NON-JOINER}",
    "fi": "åäöšž",
    "hi": "।",
    "hu": "áéíóöőúüű",
    "id": "é",
    "nl": "áàäéèêëíïóöúü",
    "pl": "ąćęłńóśźż",
    "pt": "àáâãçéêíóôõúüªº",
    "ro": "ăâîșțşţ",  # the cedillas are wrong, but as common as the commas
    "sk": "áäčďéíĺľňóôŕšťúýž‚",
    "sv": "åäéö",
    "tr": "âçğıîöşûüİ",
    "uk": "№",
    "ur": _ARABIC_SIGNS + "۔هۂۃۓ\u0654\N{ZERO WIDTH NON-JOINER}",
    "vi": "àáảãạăằắẳẵặâầấẩẫậđèéẻẽẹêềếểễệìíỉĩịòóỏõọôồốổỗộơờớởỡợùúủũụưừứửữựỳýỷỹỵ",
}


def alphabets_of(code: str) -> dict[str, str]:
    """The sorted symbols of each form."""
    letters = LETTERS.get(code, string.ascii_lowercase)
    own = letters + OWN[code] + DIGITS.get(code, "")
    capitals = {symbol.upper() for symbol in own if len(symbol.upper()) == 1}
    text = set(COMMON).difference(RARE_SIGNS.get(code, "")).union(own, capitals)
    forms = {"letters": letters, "spaced": " " + letters, "text": text}
    return {form: "".join(sorted(symbols)) for form, symbols in forms.items()}
