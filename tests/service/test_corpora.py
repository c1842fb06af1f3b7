"""Every form of one corpus must give the counts of its sentences."""

import gzip
import io
import json
import subprocess
import sys
import textwrap

import pandas as pd
import pytest

from headcount_common.corpora import CorpusSettings
from headcount_common.corpora.reading import CorpusFile
from headcount_common.errors import HeadcountError, InputError
from headcount_common.files.archives import open_files
from headcount_common.text.layout import Layout
from headcount_common.text.tokenizer import TOKENIZER, tokenize_passage
from headcount_service.indexing import BuildSettings, build_index
from tests.service.brute_force import count_ngrams, stored
from tests.text.prose import PARAGRAPHS
from tests.text.test_archives import tarred_and_gzipped, zipped

HEADCOUNT = [sys.executable, "-c", "from headcount.cli.main import main; main()"]
DOCUMENTS = ["A café.\nWe left.", 'She said "no, thanks"; he sat.', "", "NA"]
SENTENCES = ["A café .", "We left .", 'She said " no , thanks " ; he sat .', "NA"]
FRAME = pd.DataFrame({"id": range(4), "text": DOCUMENTS, "title": "Title"})
JSON_LINES = FRAME.to_json(orient="records", lines=True)

WORDS = ["We do n't know .", "New\xa0York & <unk> !"]
CONLLU = """\
# sent_id = 1
# text = We don't know.
1 We we PRON _ _ 4 nsubj _ _
2-3 don't _ _ _ _ _ _ _ _
2 do do AUX _ _ 4 aux _ _
3 n't not PART _ _ 4 advmod _ _
4 know know VERB _ _ 0 root _ _
4.1 it it PRON _ _ _ _ 4:obj _
5 . . PUNCT _ _ 4 punct _ _

1 New+York _ X _ _ 0 root _ _
2 & _ X _ _ 1 dep _ _
3 <unk> _ X _ _ 1 dep _ _
4 ! _ X _ _ 1 dep _ _
""".replace(" ", "\t").replace("#\t", "# ").replace("+", " ")  # fmt: skip
ROWS = [[f"{word}\tTAG".replace("\xa0", " ") for word in own.split(" ")] for own in WORDS]
BLOCKS = ["\n".join(rows) + "\n" for rows in ROWS]
VERTICAL = (
    '<doc id="1">\n<p>\n'
    + "".join(f"<s>\n{block}</s>\n" for block in BLOCKS).replace("&", "&amp;")
    + "</p>\n</doc>\n"
).replace("n't", "<g/>\nn't")


def parquet(frame, **options):
    frame.to_parquet(packed := io.BytesIO(), **options)
    return packed.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="corpus"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    """The sentences of a file, with spaces between their words."""

    def run(content, name="corpus", tokenized=False, **settings):
        extracts = [
            piece()
            for file in open_files(saved(content, name))
            for piece in CorpusFile(file, CorpusSettings(**settings), tokenized=tokenized).pieces()
        ]
        text = "".join(tokenize_passage(own.text) if own.layouts else own.text for own in extracts)
        return [line.strip(" ") for line in text.split("\n") if line.strip()]

    return run


RECORDS = {
    "a.jsonl": JSON_LINES,
    "unnamed": "\ufeff\n" + JSON_LINES.replace("\n", "\r\n\r\n").replace('""', "null"),
    "capital.json": JSON_LINES.replace('"text"', '"Text"').replace('""', "NaN"),
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "strings.jsonl": "\n".join(map(json.dumps, DOCUMENTS)),
    "a.parquet": parquet(FRAME, row_group_size=2),
    "categories": parquet(FRAME.astype("category")),
    "a.csv": FRAME.to_csv(),
    "piped": FRAME.to_csv(index=False),
    "excel.CSV": "\ufeffMy corpus;;\r\n;;\r\n" + FRAME.to_csv(sep=";", lineterminator="\r\n"),
    "one column.csv": FRAME[["text"]].to_csv(index=False),
    "a.tsv": FRAME.to_csv(sep="\t", index=False),
    "unquoted.txt": "id\tTEXT\n1\tA café. We left.\n2\t" + DOCUMENTS[1] + "\n3\tNA\n",
    "r.tsv": '"id"\t"text"\n"1"\t7\t"A café.\nWe left."\n'
    '"2"\t8\t"She said \\"no, thanks\\"; he sat."\n"3"\t9\tNA\n"4"\t9\t"NA "\n',
    "r.txt": '"id" "text"\n"1" 7 "A café. We left."\n'
    '"2" 8 "She said \\"no, thanks\\"; he sat."\n"3" 9 "NA "\n',
    "odd names": FRAME.rename(columns={"id": "Who (first and last name)?"}).to_csv(index=False),
    "a.zip": zipped({"1.csv": FRAME[:1].to_csv(), "2.parquet": parquet(FRAME[1:])}),
    "a.tgz": tarred_and_gzipped({"1.txt": DOCUMENTS[0].encode(), "2": parquet(FRAME[1:])}),
}


@pytest.mark.parametrize("name", RECORDS)
def test_the_text_field_alone_is_read(read, name):
    assert read(RECORDS[name], name) == SENTENCES


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv", "piped"])
def test_other_fields(read, name):
    assert read(RECORDS[name], name, fields=("title", "text"))[:3] == ["Title", *SENTENCES[:2]]
    with pytest.raises(InputError, match=r"'id', 'text', 'title'.*--field"):
        read(RECORDS[name], name, fields=("body",))


def test_nested_fields_lists_and_bare_tables(read):
    record = {"meta": {"title": "Hi there"}, "parts": ["One more", "Two more"], "words": ["a", "b"]}
    for content in (json.dumps(record), parquet(pd.DataFrame([record]))):
        assert read(content, fields=("meta.title", "parts")) == ["Hi there", "One more", "Two more"]
        assert read(content, fields=("words",), tokenized=True) == ["a b"]
        with pytest.raises(InputError, match="list of words; add --tokenized"):
            read(content, fields=("words",))
    assert read("1\tIt fell.\n2\tIt rose.\n", fields=("2",)) == ["It fell .", "It rose ."]
    assert read('{"text": "cut \\ud83d"}') == ["cut \ufffd"]


def test_each_document_is_judged_by_itself(read):
    documents = [textwrap.fill(PARAGRAPHS[0], 60), "Mill closes\nFerry sinks"]
    content = "\n".join(json.dumps({"text": text}) for text in documents)
    assert read(content) == tokenize_passage(f"{PARAGRAPHS[0]}\n{documents[1]}").splitlines()


@pytest.mark.parametrize(
    "content",
    [
        CONLLU,
        CONLLU.replace("\n", "\r\n") + "\n\n",
        CONLLU.split("\n", 2)[2],
        VERTICAL,
        VERTICAL.replace("\tTAG", "").replace("\n", "\n\n"),
        "\n".join(BLOCKS),
        "".join(BLOCKS),
        "word\tpos\n" + "\n".join(BLOCKS),
        "\n".join("\t".join(line.split("\t")[:4]) for line in CONLLU.split("\n")).replace(
            "\t", " ", 5
        ),
        "<s>\n1\tWe\n2\tdo\n3\tn't\n4\tknow\n5\t.\n</s>\n"
        "<s>\n1\tNew York\n2\t&\n3\t<unk>\n4\t!\n</s>",
        "-DOCSTART- O\n\n" * 2 + "\n".join(BLOCKS).replace(" ", "\xa0").replace("\t", " "),
    ],
)
def test_a_word_a_line(read, content):
    assert read(content) == read(content, tokenized=True) == WORDS


def test_a_bare_word_a_line_needs_sentences(read):
    assert read("\n".join(BLOCKS).replace("\tTAG", "")) == WORDS
    assert read("EU B-ORG\nsays O\nno O\n\nJo B-PER\nran O\n") == ["EU says no", "Jo ran"]
    assert read("!\n.\n?\napple\nbean\ncorn\ndate\n")[-2:] == ["corn", "date"]
    assert read("a\nb\n.\n", lines=Layout.SENTENCES) == ["a", "b", "."]
    lines = ["the cat sat", "it ran off", ". he left", "on the mat", ". we went"]
    assert read("\n".join(lines)) == read("\n".join(lines), tokenized=True) == lines
    assert read("text\tlabel\nGreat\tpos\n\nBad\tneg\nFine\tpos\n") == ["Great", "Bad", "Fine"]


def test_repeated_texts_are_read_from_parquet_a_few_at_a_time(saved):
    path = saved(parquet(pd.DataFrame({"text": ["word " * 12_000] * 400})))
    for file in open_files(path):
        assert len(next(CorpusFile(file, CorpusSettings()).pieces())().text) < 300_000


def test_columns_join_into_one_token(read):
    assert read(CONLLU, fields=("lemma", "UPOS"))[0].startswith("we_PRON do_AUX not_PART")
    assert read(VERTICAL, fields=("word", "2"))[0].startswith("We_TAG do_TAG")


@pytest.mark.parametrize(
    ("content", "expected"),
    [(CONLLU + "\n", WORDS), (VERTICAL, WORDS), ("".join(BLOCKS), WORDS), (JSON_LINES, SENTENCES)],
    ids=["conllu", "vertical", "unmarked", "json"],
)
def test_no_sentence_is_cut_in_a_long_file(read, content, expected):
    times = 700_000 // len(content)
    assert read(content * times) == expected * times


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<?xml version="1.0"?>\n<text>Hello.</text>\n', "XML or HTML"),
        ("<p>Hello.\nWe left.</p>\n", "XML or HTML"),
        ("<s>\n<w>Hello</w>\n<w>there</w>\n</s>\n", "XML or HTML"),
        ("<DOC>\n<DOCNO> A 1 </DOCNO>\nThe mill closed.\n</DOC>\n", "XML or HTML"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello.\n", "subtitles"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\nHello.\n", "subtitles"),
        ("river 900\nbridge 40\n", "counts.*headcount import"),
        ("word,n\nriver,900\nold mill,40\n", "counts.*headcount import"),
        ("    900 river\n     40 old mill\n", "uniq -c.*headcount import"),
        ("900 river\n40 bridge\n", "uniq -c"),
        ("1\tThe mill closed.\n2\tIt was old.\n", "a table.*--field"),
        ("id,body\n1,The mill closed.\n", "'id', 'body'.*--field"),
        (json.dumps(DOCUMENTS), "JSON Lines"),
        (json.dumps({"text": "a"}, indent=2), "JSON"),
        ("(TOP (S (NP (PRP We)) (VP (VBD left))))\n", "headcount trees"),
        (b"%PDF-1.7\n", "pdftotext"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "office document"),
        ('{"text": "a"}\n{"text": "b\n', "line 2: expected a whole JSON object"),
        ('{"text": "a"}\n{"body": "b"}\n', "line 2: there is no field 'text', only 'body'"),
        ('{"text": 5}\n', "line 1: .* holds 5, not text"),
        ('{"text": ' + "[" * 100_000 + "}", "line 1: expected a whole JSON object"),
        ("id,text\n1,fine\n2,not, quoted\n", "line 3: the row has 3 cells"),
        ('id,text\n1,fine\n2,"cut\nshort', "line 3: the row's quotes"),
        (parquet(FRAME)[:-20], "damaged or cut short"),
        (CONLLU[:-9], "line 14: expected CoNLL-U's 10 columns"),
        (CONLLU.replace("\n\n", "\n"), "line 10: .*a blank line must end"),
        ("id,text\n1,The cat, it sat.\n2,Fine.\n", "line 2: the row has 3 cells"),
        ("id,type,body\n1,text,Hello there.\n2,image,A cat.\n", "'id', 'type', 'body'.*--field"),
        ('1,"The cat, it sat."\n2,"The dog ran."\n', "a table.*--field"),
        ("     12 !\n      3 It fell, and then it rose again for a very long time .\n", "uniq -c"),
        ("! 12\n100 3\n1900 7\n", "counts"),
        ("river 1900\nbridge 2000\n", "counts"),
        ('{"text":' + "[" * 700 + "]" * 700 + "}", "line 1: .*not text"),
    ],
    ids=range(33),
)
def test_what_is_not_text_is_refused_with_the_way_forward(read, content, message):
    with pytest.raises(InputError, match=f"corpus.*{message}"):
        read(content)


@pytest.mark.parametrize(
    "text",
    [
        "Chapter 1\nChapter 2\n",
        "It closed in 1931\nIt opened in 1950\n",
        "1 In the beginning\n2 And then\n",
        "Image, text, sound\nAll three, they say, matter\n",
        "text\nis a word\n",
        "apples\npears\nplums\n",
        "[1] See above.\n{so} it goes <br /> on\n",
        "My notes.\nWe met twice.\ncall,text,email\nWe use all three, daily, here\n",
        "see you at 5\nthe bus leaves at 7\n",
        "10 ways to save money\n7 reasons to visit Rome\n",
        "The price rose to 1,200\nThe price fell to 1,100\n",
        "ANNA:\tHello there.\nBOB:\tHi.\n",
        pytest.param("Title" + "\n" * 20_000 + "Some text.", id="blank lines"),
        "<s> a b </s>\n<s> c </s>\n",
        "\tAn indented line.\n\tAnd another.\n",
    ],
)
def test_text_that_only_resembles_something_else(read, text):
    assert read(text) == tokenize_passage(text).splitlines()


def test_naming_the_lines_overrides_a_refusal(read):
    assert read("river 900\nbridge 40\n", lines=Layout.SENTENCES) == ["river 900", "bridge 40"]
    assert read('{"a": 1} is JSON.\nIt is.\n', lines=Layout.PARAGRAPHS)[1] == "It is ."


def test_an_index_of_a_wrapped_book_is_that_of_its_paragraphs(saved, tmp_path):
    book = "\r\n\r\n".join(textwrap.fill(own, 72) for own in PARAGRAPHS * 600)
    said, settings = [], BuildSettings(workers=2)
    manifest = build_index([saved(book)], tmp_path / "index", settings, report=said.append)
    truth = count_ngrams(tokenize_passage("\n".join(PARAGRAPHS)).splitlines())
    assert stored(tmp_path / "index") == {ngram: 600 * count for ngram, count in truth.items()}
    assert said == [f"{tmp_path}/corpus: {Layout.WRAPPED.remark}"]
    assert manifest.tokenizer == TOKENIZER


def test_a_treebank_makes_an_index_of_tokenized_text(saved, tmp_path):
    files = [saved(CONLLU, "a.conllu"), saved("Raw text.", "b.txt")]
    assert build_index(files[:1], tmp_path / "index", BuildSettings()).tokenizer is None
    assert stored(tmp_path / "index") == count_ngrams([w.replace("unk", "UNK") for w in WORDS])
    with pytest.raises(HeadcountError, match=r"a\.conllu comes split .*b\.txt is raw text"):
        build_index(files, tmp_path / "mixed", BuildSettings())


@pytest.mark.parametrize("tokenized", [False, True])
def test_marks_are_stored_in_capitals(saved, tmp_path, tokenized):
    text = saved("<s> the <unk> rose </s> <s> a <s> b </s>\n")
    build_index([text], tmp_path / "index", BuildSettings(tokenized=tokenized))
    assert stored(tmp_path / "index") == count_ngrams(["the <UNK> rose", "a <S> b"])


def test_a_file_and_its_compressed_copy_in_one_archive_count_once(saved, tmp_path):
    both = zipped({"a.txt": b"a b\n", "a.txt.gz": gzip.compress(b"a b\n"), "c": parquet(FRAME)})
    build_index([saved(both)], tmp_path / "index", BuildSettings())
    assert stored(tmp_path / "index") == count_ngrams(["a b", *SENTENCES])


def test_a_damaged_archive_yields_no_index(saved, tmp_path):
    whole = tarred_and_gzipped({"a": b"It fell.\n" * 9000, "b": b"It rose.\n"})
    with pytest.raises(InputError, match="damaged or cut short"):
        build_index([saved(whole[:-4])], tmp_path / "index", BuildSettings())
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


def test_the_command_says_what_it_read_and_records_the_language(tmp_path):
    pytest.importorskip("spacy", reason="needs spaCy, which is the extra `spacy`")

    def build(*options):
        text = json.dumps({"body": "Er kam am 3. Mai. Sie nicht."})
        command = [*HEADCOUNT, "build", "-", "--out", tmp_path / "i", "--overwrite", "--json"]
        command += ["--field", "body", *options]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True)

    said = build().stderr
    assert "the field 'body' of JSON Lines" in said and "--language" in said and "--lines" in said
    done = build("--language", "de", "--lines", "sentences")
    assert json.loads(done.stdout)["tokenizer"] == "spacy-de" and "--language" not in done.stderr
    assert stored(tmp_path / "i") == count_ngrams(["Er kam am 3. Mai . Sie nicht ."])
