import pytest

from headcount_common.errors import HeadcountError
from headcount_common.text.languages import checked_language, looks_foreign
from headcount_common.text.tokenizer import split_sentences, tokenize_passage
from tests.text.prose import PARAGRAPHS

NO_SPACY = "needs spaCy, which is the extra `spacy`"
SAMPLES = [
    (
        "de",
        "Er kam am 3. Mai bzw. später. „Warum?“, fragte sie.",
        'Er kam am 3. Mai bzw. später .\n" Warum ? " , fragte sie .\n',
    ),
    (
        "fr",
        "L’homme dit : « Non ! » Il part aujourd'hui.",
        "L' homme dit : « Non ! »\nIl part aujourd'hui .\n",
    ),
    (
        "de",
        "Die <unk> starb 1931.[4] Es ging weiter. »Gut.« </s>",
        "Die <unk> starb 1931. [ 4 ]\nEs ging weiter .\n» Gut . « </s>\n",
    ),
    ("fr", "Il est là. « Bonjour ! »", "Il est là .\n« Bonjour ! »\n"),
    ("ru", "Мы при\xadшли. Он ушёл.", "Мы пришли .\nОн ушёл .\n"),
    ("zh", "我来了。他走了。", "我 来 了 。\n他 走 了 。\n"),
]


@pytest.mark.parametrize(("language", "text", "expected"), SAMPLES)
def test_words_and_sentences(language, text, expected):
    pytest.importorskip("spacy", reason=NO_SPACY)
    assert tokenize_passage(f"\n{text}\n \n", language) == expected
    found = split_sentences(text, language)
    assert [len(tokens) for tokens in found] == [len(own.split()) for own in expected.splitlines()]
    written = "".join(text[start:end] for tokens in found for start, end, _ in tokens)
    assert written == text.replace(" ", "")


def test_a_long_run_comes_through_whole():
    pytest.importorskip("spacy", reason=NO_SPACY)
    text = "(" * 20_000 + "a" + ")" * 3
    assert "".join(tokenize_passage(text, "de").split()) == text


def test_codes():
    assert checked_language("EN-gb") == "en"
    with pytest.raises(HeadcountError, match="a code such as de"):
        checked_language("../german")
    pytest.importorskip("spacy", reason=NO_SPACY)
    assert checked_language("de_AT") == "de"
    with pytest.raises(HeadcountError, match="no language 'qq'"):
        checked_language("qq")


def test_other_languages_are_noticed():
    assert all(looks_foreign(text) for _, text, _ in SAMPLES if "<" not in text)
    english = [*PARAGRAPHS, "Café prices rise", "Los Angeles mayor resigns today", "1 2 3", ""]
    assert not any(map(looks_foreign, english))
