"""Tagged text, vertical files, CoNLL-U and documents between tags."""

import textwrap

import pytest

from headcount_common.errors import InputError
from headcount_common.text.layout import Layout
from headcount_common.text.offsets import WordFinder
from headcount_common.text.tokenizer import tokenize_passage
from tests.text.reading import documents, remarks, sentences

WORDS = ["The board met , at 1/2 past 3 .", "Our well_known neighbour left .", "Did she ?"] * 3
TAGS = ["AT NN VBD , IN CD IN CD .", "PP$ JJ NN1 VBD .", "VDD PPS ?"] * 3
PAIRS = [list(zip(w.split(), t.split(), strict=True)) for w, t in zip(WORDS, TAGS, strict=True)]


def tagged(separator, line="{}\n"):
    return "".join(line.format(" ".join(map(separator.join, pairs))) for pairs in PAIRS)


TAGGED = {
    "slashes": tagged("/"),
    "brown": tagged("/", "\n\n\t{} \n"),
    "underscores": tagged("_"),
    "bars": tagged("|"),
    "one paragraph": tagged("_", "{} "),
    "wrapped": textwrap.fill(tagged("_"), 60),
    "a word a line": tagged("/").replace(" ", "\n"),
    "marked": '<text id="1">\n' + tagged("_", "<s> {} </s>\n") + "</text>\n",
    "penn": tagged("/", "=====\n\n[ {}\n\n")
    .replace("/NN ", "/NN ]\n")
    .replace("/VBD ", "/VBD\n")
    .replace("1/2", "1\\/2"),
}


@pytest.mark.parametrize("name", TAGGED)
def test_tagged_text(name):
    content = TAGGED[name]
    assert sentences(content) == WORDS
    assert sentences(content, field="tag") == sentences(content, field="2") == TAGS
    assert sentences(content, field="word,pos")[2] == "Did_VDD she_PPS ?_?"
    [document] = documents(content, keeps_layers=True)
    layers = {name: " ".join(cells) for name, cells in document.layers.items()}
    assert layers == dict.fromkeys(["tag", "xpos"], " ".join(TAGS))


def test_tagged_text_of_one_line_or_three_columns():
    assert sentences("The/at board/nn met/vbd ./.") == ["The board met ."]
    assert sentences("Our_APPGE neighbour_NN1") == ["Our neighbour"]
    assert sentences("We/PRP/we met/VBD/meet ./././", field="3")[0].startswith("we meet")
    assert documents(tagged("/"), name="brown/ca01", split_by="file")[0].part == "ca01"


def test_tags_stay_in_text_that_is_said_to_be_tokenized():
    assert sentences(tagged("_"), tokenized=True) == tagged("_").splitlines()
    assert "--field word" in remarks(tagged("_"), tokenized=True)
    assert "--field word" in remarks(tagged("_"), lines=Layout.SENTENCES)
    assert sentences(tagged("_"), tokenized=True, field="word") == WORDS


@pytest.mark.parametrize(
    "text",
    [
        "user_id first_name\nlast_name zip_code\n",
        "MAX_SIZE MIN_SIZE\n",
        "he/she and/or his/her\n",
        "12/05 13/05\n",
        "src/main\nsrc/TEST\nlib/NEW\n",
        "3:17 And the LORD said it\n3:18 And the LORD did so too\n3:19 And the LORD left\n",
        "Use TCP/IP or I/O.\n",
        "TCP/IP I/O\nand/OR input/OUTPUT\n",
        "Paris/FR Berlin/DE\nRome/IT Madrid/ES\n",
        "en_US en_GB fr_FR\nde_DE pt_BR\n",
        "user_ID order_ID item_SKU\n",
        "km/h mg/L mmol/L\ng/L cal/K\n",
        "src/Main.java docs/README lib/LICENSE\n",
        "./configure\n./make\n./install\n",
    ],
)
def test_text_that_only_resembles_tags_or_ids(text):
    assert sentences(text) == tokenize_passage(text).splitlines()


def with_ids(row, header="", times=1):
    """Three sentences make a text."""
    lines, number = [header] if header else [], 88100
    for sentence, pairs in enumerate(PAIRS * times):
        for place, (word, tag) in enumerate(pairs, 1):
            text, quoted = 4000101 + sentence // 3, f'"{word}"' if word == "," else word
            number += 1
            cells = {"text": text, "n": number, "s": sentence % 3 + 1, "i": place, "q": quoted}
            lines.append(row.format(**cells, j=place - 1, w=word, l=word.lower(), t=tag.lower()))
    return "\n".join(lines) + "\n"


IDS = [
    ("{text}\t{n}\t{w}\t{l}\t{t}", ""),
    ("{text}\t{n}\t{w}\t{l}\t{t}", "textID\tID\tword\tlemma\tPoS"),
    ("{n}\t{text}\t{w}\t{l}\t{t}", ""),
    ("{text}\t{w}\t{t}", ""),
    ("{text}\t{s}\t{i}\t{w}\t{t}", ""),
    ("{text}\t{s}\t{j}\t{w}", "doc\tsentence\tid\tToken"),
    ("{text},{s},{i},{q},x", "doc_id,sentence_id,token_id,token,pos"),
]


@pytest.mark.parametrize(("row", "header"), IDS)
def test_a_word_a_line_after_ids(row, header):
    content = with_ids(row, header)
    assert sentences(content) == sentences(content, field="word") == WORDS
    assert [each.name for each in documents(content)] == ["4000101", "4000102", "4000103"]


@pytest.mark.parametrize(("row", "header"), [IDS[0], IDS[4], IDS[6], ("{n}\t{w}\t{t}", "")])
def test_no_sentence_or_text_is_cut_in_a_long_file_with_ids(row, header):
    content = with_ids(row, header, 700)
    assert sentences(content) == WORDS * 700
    assert sum(each.is_new for each in documents(content)) == (2100 if "text" in row else 0)


@pytest.mark.parametrize(("row", "header"), [IDS[0], IDS[1], IDS[6]])
def test_a_vertical_table_as_it_is_saved(row, header):
    lines = with_ids(row, header).splitlines(keepends=True)
    gap = "\t" if "\t" in row else ","
    for changed in (
        [f"My corpus{gap * 4}\n", "\n", *lines],
        [*lines[:3], " \n", f"{gap * 4}\n", *lines[3:]],
        [line.replace("\n", f"{gap}\n") for line in lines],
        ['"' + line.replace("\t", '"\t"').replace("\n", '"\n') for line in lines if gap == "\t"]
        or lines,
    ):
        assert sentences("".join(changed)) == WORDS


def test_answers_of_one_word_are_no_vertical_file():
    content = "wave,id,text,label\n1,1,Good,pos\n1,2,Bad,neg\n1,3,Fine,pos\n"
    assert sentences(content) == ["Good", "Bad", "Fine"]
    assert "each record holds one word" in remarks(with_ids("{text},{n},{q}"), field="3")


@pytest.mark.parametrize("name", ["word", "form", "token"])
def test_records_with_ids_are_no_vertical_file(name):
    rows = "".join(f"A,{n},{key},The staff were kind.\n" for n, key in enumerate("xyz", 1))
    expected = ["The staff were kind ."] * 3
    assert sentences(f"site,id,{name},text\n{rows}") == expected
    assert sentences(rows.replace(",", "\t"), field="4") == expected


def test_a_word_list_with_ids_is_no_vertical_file():
    words = (a + b for a in "abcdefghijkl" for b in "abcdefghijkl")
    with pytest.raises(InputError, match="a table"):
        sentences("".join(f"en\t{n}\t{word}\t0.5\n" for n, word in enumerate(words, 1)))


def test_ids_alone_show_a_vertical_file():
    rows = [
        "@@41\t\t",
        "<p>\t<p>\tnull",
        "A\ta\tat1",
        "ferry\tferry\tnn1",
        "<p>\t\tnull",
        "No\tno\tuh",
    ]
    content = "".join(f"41\t{88103 + n}\t{row}\n" for n, row in enumerate(rows))
    assert sentences(content) == ["A ferry", "No"]
    assert documents(content, keeps_layers=True)[0].layers["xpos"] == ["at1", "nn1", "uh"]
    with pytest.raises(InputError, match="table of counts"):
        sentences("9\t.\tThe\n9\t.\tIt\n9\tof\tthe\n9\t.\tWe\n9\tin\ta\n9\tto\tbe\n8\tof\ta\n")


def test_a_line_that_ends_before_the_numbers_is_refused():
    with pytest.raises(InputError, match="line 4: the line has no column 3"):
        sentences("a\t1\tWe\na\t2\trow\na\t3\t.\nend\n", name="a.vrt")


def test_a_column_parts_a_vertical_file():
    content = with_ids("{w}\t{t}\tg{text}", "word\tpos\tgenre")
    parts = [each.part for each in documents(content, split_by="genre")]
    assert parts == ["g4000101", "g4000102", "g4000103"]


def test_attributes_and_tags_within_a_sentence():
    tag = '<doc title="a > b </i> genre=\'no\'" genre="news" url="?a=1&copy=3&amp;b" n=7>\n'
    content = (
        f"{tag}<s>\nRead\n<title>\nEmma\n</title>\nnow\n</s>\n<head>\nEnd\n</head>\nx\n</doc>\n"
    )
    assert sentences(content) == ["Read Emma now", "End", "x"]
    [document] = documents(content, split_by="genre", id_field="url", keeps_fields=True)
    assert (document.part, document.name) == ("news", "?a=1&copy=3&b")
    assert document.fields["title"] == "a > b </i> genre='no'" and document.fields["n"] == "7"


def conllu(words, lemma=str.lower):
    rows = (
        f"{n}\t{w}\t{lemma(w)}\tX\t_\t_\t0\troot\t_\t_\n" for n, w in enumerate(words.split(), 1)
    )
    return "".join(rows) + "\n"


def test_a_column_that_the_file_never_had_is_refused():
    bare, full = conllu(WORDS[0], lambda word: "_"), conllu(WORDS[0])
    short = conllu("Hi there", lambda word: "_")
    for content, line in [(short, 1), (bare, 1), (full + bare, 11)]:
        for arcs in (False, True):
            with pytest.raises(
                InputError, match=f"line {line}: the column 'lemma' is empty.*'upos'"
            ):
                sentences(content, field="lemma,upos", arcs=arcs)
    with pytest.raises(InputError, match="the column '2' is empty"):
        sentences("<s>\nHi\t_\tUH\n</s>\n", field="2,3")
    assert sentences(full + short, field="lemma")[1] == "_ _"
    assert "some words have nothing in the column 'lemma'" in remarks(full + short, field="lemma")


def test_the_comments_and_columns_of_conllu():
    comments = "# newdoc id = a&amp;b\n# meta::genre = news\n# year=1990\n"
    comments += "# sent_id = 1\n# newpar\n# kind = q\n"
    first, second = documents(
        f"{comments}{conllu('Hi')}# newdoc\n{conllu('A B')}", keeps_fields=True, keeps_layers=True
    )
    assert (first.name, first.fields) == ("a&amp;b", {"genre": "news", "year": "1990"})
    assert (second.fields, second.layers["lemma"]) == ({}, ["a", "b"])


def test_a_field_called_id_is_not_the_number_of_its_document():
    content = f"# newdoc id = 1\n# id = 11\n{conllu('Hi')}"
    assert documents(content, split_by="id")[0].part == "11"


def article(number, title, text):
    url = f"https://example.org/wiki?curid={number}"
    return f'<doc id="{number}" url="{url}" title="{title}">\n{title}\n\n{text}\n</doc>\n'


def test_documents_of_prose():
    content = article(11, 'The "Ferry"', "It sails. R&amp;D pays.\nWe wait") + article(
        12, "Mill", ""
    )
    expected = ['The " Ferry "', "It sails .", "R&D pays .", "We wait", "Mill"]
    assert sentences(content) == sentences(content, lines=Layout.PARAGRAPHS) == expected
    first, second = documents(content, id_field="title", split_by="id", keeps_fields=True)
    assert (first.name, first.part, first.fields["id"]) == ('The "Ferry"', "11", "11")
    start, end = second.as_given(WordFinder(second.original, second.start).find("Mill"))
    assert content[start - 1 : end + 1] == "\nMill\n"
    assert sentences(content, tokenized=True)[1] == "It sails. R&amp;D pays."
    assert sentences('<doc id="1">\n<p>It sails</p>\n<p>\nWe wait\n</p>\n</doc>') == [
        "It sails",
        "We wait",
    ]


def test_a_long_file_of_documents_that_opens_with_bare_titles():
    content = article(1, "Mill", "") * 100 + article(2, "Ferry", "It sails at noon.\n" * 20_000)
    assert sentences(content) == ["Mill"] * 100 + ["Ferry"] + ["It sails at noon ."] * 20_000
    found = documents(content, id_field="id")
    assert [(each.name, each.is_new) for each in found[100:]] == [("2", True), ("2", False)]
