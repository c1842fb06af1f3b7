import gzip
import json
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_common.errors import HeadcountError, InputError
from headcount_service.indexing import BuildSettings, Format, import_counts
from tests.service.asking import Index
from tests.service.brute_force import stored, zipfian_sentences
from tests.service.test_build import HEADCOUNT


def rows(index):
    return {" ".join(ngram): count for ngram, count in stored(index.folder).items()}


tokens = st.sampled_from(["a", "b", "A", "'", ",", "*", "7", "é", "x\u00a0y", "\u2028", "#"])
counted = st.tuples(st.lists(tokens, min_size=1, max_size=8), st.integers(1, 2**55))


@given(st.lists(counted, min_size=1, max_size=40))
@settings(max_examples=15)
def test_any_rows_import_as_their_sums(tmp_path_factory, listed):
    folder, truth = tmp_path_factory.mktemp("rows"), Counter()
    for ngram, count in listed:
        truth[tuple(ngram)] += count
    (folder / "rows").write_text("".join(f"{' '.join(g)}\t{n}\n" for g, n in listed), "utf-8")
    import_counts([folder / "rows"], folder / "index", BuildSettings())
    assert stored(folder / "index") == truth


def test_repeats_are_summed_across_files(imported):
    index = imported("b a\t1\na b\t2\nb a\t4\nb a\t8\nc\t0\n", "b a\t16\n")
    assert rows(index) == {"b a": 29, "a b": 2}


def test_case_is_folded_before_the_cut_off(imported):
    index = imported(
        "University\t5\nuniversity\t3\ncollege\t5\n<S>\t6\n", lowercase=True, min_count=6
    )
    assert rows(index) == {"university": 8, "<S>": 6}


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffcafé "\t2\r\n\r\n" a\t3',
        'ngram\tcount\ncafé "\t2\n" a\t3\n',
        '\nN-gram\tFrequency\n cafe\u0301  " \t 2 \t\n\t\n" a\t3\t\n',
        gzip.compress('café "\t2\n" a\t3\n'.encode()),
    ],
    ids=["windows", "header", "untidy", "gzip"],
)
def test_files_as_people_save_them(imported, text):
    assert rows(imported(text)) == {'café "': 2, '" a': 3}


def test_a_word_called_count_is_no_header(imported):
    assert rows(imported("count\t5\nn\t2\n")) == {"count": 5, "n": 2}


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("tsv", "<S> a </S>\t2\n"),
        ("srilm", "<s> a </s> 1\n<s>\ta\t</s>\t1\n"),
        ("books", "_START_ a _END_\t2000\t2\t1\n"),
    ],
)
def test_sentence_marks_have_one_spelling(imported, format, text):
    assert rows(imported(text, format=format)) == {"<S> a </S>": 2}


BOOKS = [
    ("raising money", 1990, 3),
    ("raising_VERB money", 1990, 3),
    ("raising _NOUN_", 1990, 3),
    ("snake_case ,", 1995, 5),
    ("raising money", 2005, 4),
    (":_. _._", 2005, 4),
    ("_ROOT_ raising", 2005, 4),
    ("a_noun _", 2005, 1),
]


@pytest.mark.parametrize(
    "row",
    ["{}\t{}\t{}\t2\t1\n", "{}\t{}\t{}\t1\n", "{}\t1800,1,1\t{},{},1\n"],
    ids=["2009", "2012", "2020"],
)
def test_books_counts_plain_rows_over_years(imported, row):
    text = "".join(row.format(*fields) for fields in BOOKS)
    index = imported(text, format="books", years=(1900, 2020), lowercase=True)
    assert rows(index) == {"raising money": 7, "snake_case ,": 5, "a_noun _": 1}
    assert index.counts(["raising _noun_"]).about["unknown"] == ["_noun_"]
    assert rows(imported(text, format="books", years=(1990, 1990))) == {"raising money": 3}


def test_coca_sums_over_tags(imported):
    text = "4\tto\trun\tto\tvv\n3\tto\trun\tii\tnn\n"
    assert rows(imported(text, format="coca", order=2)) == {"to run": 7}
    assert rows(imported(text, format="coca", order=4)) == {"to run to vv": 4, "to run ii nn": 3}
    assert rows(imported("freq\tword1\tword2\tword3\n4\ta\tb\tc\n", format="coca")) == {"a b c": 4}
    with pytest.raises(InputError, match=r"line 1: .*--order"):
        imported(text, format="coca")


def test_a_first_row_of_coca_is_no_header(imported):
    text = "500\ttotal\tamount\tof\n7\tword\tcount\tn\n"
    assert rows(imported(text, format="coca")) == {"total amount of": 500, "word count n": 7}
    assert rows(imported(text, words=("2", "3"), count="1")) == {
        "total amount": 500,
        "word count": 7,
    }


def test_a_header_gives_coca_its_order(imported):
    text = "freq\tword1\tword2\tpos1\tpos2\n4\tto\trun\tto\tvv\n"
    assert rows(imported(text, format="coca")) == rows(imported(text)) == {"to run": 4}


@pytest.mark.parametrize("tags", ["", "jj\tnn1\t"])
def test_coha_sums_over_decades(imported, tags):
    text = f"12\tbright\tlight\t{tags}3\n5\tbright\tlight\t{tags}20\n"
    assert rows(imported(text, format="coca", order=2)) == {"bright light": 17}


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("tsv", "a b\t12.0\nc\t1e+05\nd\t9.007199254740993e15\n"),
        ("srilm", "a b 12.0\nc 1e+05\nd 9007199254740993.0\n"),
        ("tsv", "ngram;n\na b;12,0\nc;1,00E+05\nd;9.007.199.254.740.993\n"),
        ("tsv", 'ngram,n\na b,12.00\nc,"100,000"\nd,9 007 199 254 740 993\n'),
    ],
)
def test_counts_in_other_notations_are_exact(imported, format, text):
    assert rows(imported(text, format=format)) == {"a b": 12, "c": 100_000, "d": 2**53 + 1}


@pytest.mark.parametrize("globbed", [False, True])
def test_web1t_as_it_comes(tmp_path, globbed):
    files = {
        "1gms/vocab.gz": gzip.compress(b"a\t300\nb\t200\n"),
        "1gms/vocab_cs.gz": gzip.compress(b"a\t300\nb\t200\n"),
        "1gms/total": b"500\n",
        "2gms/2gm-0000.gz": gzip.compress(b"a b\t40\n"),
        "2gms/2gm.idx": b"2gm-0000.gz\ta b\n",
        "readme.txt": b"About this corpus\n",
    }
    for name, content in files.items():
        (tmp_path / "web" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "web" / name).write_bytes(content)
    paths = sorted(tmp_path.glob("web/*/*")) if globbed else [tmp_path / "web"]
    with pytest.raises(HeadcountError, match="--format web1t"):
        import_counts(paths, tmp_path / "index", BuildSettings())
    manifest = import_counts(paths, tmp_path / "index", BuildSettings(), format=Format.WEB1T)
    assert rows(Index(tmp_path / "index")) == {"a": 300, "b": 200, "a b": 40}
    assert [order.min_count for order in manifest.orders.values()] == [200, 40]


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("tsv", "a\t1\n\nb\n", "line 3: expected ngram<TAB>count"),
        ("tsv", "a\t1\n" * 100_000 + "b\t-2\n", "line 100001: the count must be a whole number"),
        ("tsv", "a\t1,000\n", "line 1: .*plain digits"),
        ("srilm", "a 1\nb 0.5\n", "line 2: .*whole number"),
        ("tsv", f"a\t{2**63}\n", "line 1: .*above the limit"),
        ("tsv", f"a\t{2**62}\na\t{2**62}\n", "line 2: .*above the limit"),
        ("tsv", f"a\t1\n{'x' * 4097}\t1\n", "line 2: .*4,096 bytes"),
        ("tsv", "a b c d e f g h i\t1\n", "line 1: .*over 8 words"),
        ("tsv", "My counts\na\t1\nb\t2\n", "line 1: .*title or a header"),
        ("tsv", "Some running text.\nMore of it.\n", "line 1: .*`headcount build`"),
        ("tsv", "a\t1990\t4\t2\n", "line 1: .*import --format books"),
        ("srilm", "a\t1990\t4\t2\n", "line 1: .*import --format books"),
        ("tsv", "4\ta\tb\n", "line 1: .*--words.*--count.*--format"),
        ("tsv", "a b 4\n", "line 1: .*import --format srilm"),
        ("books", "a b\t4\n", "line 1: expected ngram<TAB>year"),
        ("books", "a\t1990\t4\t3\t2\nb\t1990\t4\t3\n", "line 2: expected .*pages"),
        ("tsv", "a\t1990\t4\t3\t2\n", "line 1: .*import --format books"),
        ("srilm", "a\t1990\t4\t3\t2\n", "line 1: .*import --format books"),
        ("srilm", "1\tthe\t900\n2\triver\t40\n", "line 1: .*--words.*--count"),
        ("coca", "1\tthe\t900\n2\triver\t40\n", "line 1: .*--words.*--count"),
        ("coca", "12\tbright\tlight\t3\n", "line 1: .*decade.*--order"),
        ("coca", "9\ta\tb\tc\n5\tthe\t\t\n", "line 2: .*3 more columns"),
        ("coca", "5\tthe\t\t\n9\ta\tb\tc\n8\ta\tb\td\n", "line 1: .*3 more columns"),
        ("coca", "9\ta\tb\tc\n5\ta\t\tb\tc\n", "line 2: .*empty cell"),
        ("coca", "9\ta\tb\tc\n" * 50_000 + "5\ta\n", "line 50001: .*3 more columns"),
        ("books", "a\t1990,4,2\nb\t1990,4\n", "line 2: expected"),
        ("coca", "a b\t4\n", "line 1: expected a count, then words"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_row_names_file_line_and_cause(imported, tmp_path, format, text, message):
    with pytest.raises(InputError, match=rf"counts-0\.txt, {message}"):
        imported(text, format=format)
    assert [path.name for path in tmp_path.iterdir()] == ["counts-0.txt"]


def test_totals_beyond_64_bits_are_refused(imported):
    with pytest.raises(HeadcountError, match="1-grams sum to"):
        imported(f"a\t{2**62}\nb\t{2**62}\n")


def test_conventions_are_read_off_each_source(imported):
    manifest = imported(
        "The\t900\n``\t9\n-LRB-\t9\nn't\t9\nwell-known\t9\n-\t1\n", "the\t5\n“\t5\ndon't\t5\n-\t5\n"
    ).manifest
    assert [tuple(dict(source.conventions).values()) for source in manifest.sources] == [
        ("kept", "joined", "treebank", "treebank", "treebank"),
        ("lower", "split", "joined", "curly", "plain"),
    ]
    assert manifest.conventions == manifest.sources[0].conventions
    assert (
        imported("do\t2000,9,1\n", format="books").manifest.conventions.contractions == "expanded"
    )


def test_merging_and_pruning_equal_counting_afresh(make_index, tmp_path):
    sentences = zipfian_sentences(400)
    halves = [
        make_index(sentences[:150], tokenized=False),
        make_index(sentences[150:], tokenized=False),
    ]
    options = {"min_count": 3, "order": 4, "lowercase": True}
    merged = import_counts(halves, tmp_path / "merged", BuildSettings(**options))
    afresh = Index(make_index(sentences, tokenized=False, **options))
    assert stored(tmp_path / "merged") == stored(afresh.folder)
    assert (merged.fingerprint, len(merged.sources)) == (afresh.manifest.fingerprint, 2)
    again = import_counts([tmp_path / "merged"], tmp_path / "again", BuildSettings())
    assert (again.fingerprint, again.orders) == (merged.fingerprint, merged.orders)
    with pytest.raises(HeadcountError, match="add --lowercase"):
        import_counts([tmp_path / "merged", halves[0]], tmp_path / "mixed", BuildSettings())


def test_export_import_and_verify_as_commands(make_index, tmp_path):
    def run(*arguments, **options):
        return subprocess.run(
            [*HEADCOUNT, *arguments], check=True, capture_output=True, **options
        ).stdout

    original = make_index(["é b c", "b"])
    run("import", "-", "--out", tmp_path / "copy", input=run("export", original))
    verified = json.loads(run("verify", tmp_path / "copy", "--json"))
    assert verified["fingerprint"] == Index(original).manifest.fingerprint


@pytest.mark.parametrize(
    ("name", "format", "order"),
    [
        ("books-v2-1gram.tsv.gz", "books", None),
        ("books-v3-3gram-keys.tsv", "books", None),
        ("books-v3-rows.tsv", "books", None),
        ("coca-3gram-tagged.tsv", "coca", 3),
        ("web1t-rows.tsv", "web1t", None),
    ],
)
def test_published_rows(shared_data, imported, name, format, order):
    content = (shared_data / "formats" / "counts" / name).read_bytes()
    tags = ["NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM", "CONJ", "PRT", "X", "."]
    marks, truth = {"_START_": "<S>", "_END_": "</S>"}, Counter()
    for line in (
        (gzip.decompress(content) if name.endswith("gz") else content).decode().splitlines()
    ):
        first, *rest = line.split("\t")
        if format == "coca":
            truth[" ".join(rest[:3])] += int(first)
        elif format == "web1t":
            truth[first] += int(rest[0])
        elif not any(w.endswith(f"_{t}") or w == f"_{t}_" for w in first.split(" ") for t in tags):
            counts = [field.split(",")[1] for field in rest] if "v3" in name else rest[1:2]
            truth[" ".join(marks.get(w, w) for w in first.split(" "))] += sum(map(int, counts))
    assert rows(imported(content, format=format, order=order)) == truth
