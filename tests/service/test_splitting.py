"""`--split-by`, `--arcs` and `--tagged`."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from headcount_service.indexing import BuildSettings, assembly, make_indexes
from headcount_service.store.manifest import Contents, read_manifest
from tests.service.brute_force import count_ngrams, stored, zipfian_sentences

WORDS = [f"w{number}" for number in range(30)]
# Long enough that documents run on from one piece of the file to the next.
DOCUMENTS = [
    (genre, zipfian_sentences(size, WORDS, seed))
    for seed, (genre, size) in enumerate([("news", 3), ("fiction", 15_000), ("news", 9), (None, 2)])
]


def as_json_lines(path):
    records = ({"text": "\n".join(own), "meta": {"genre": genre}} for genre, own in DOCUMENTS)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return "meta.genre"


def as_csv(path):
    rows = (f"{genre or ''},{line}\n" for genre, own in DOCUMENTS for line in own)
    path.write_text("Genre,text\n" + "".join(rows))
    return "genre"


def as_parquet(path):
    rows = [{"text": line, "genre": genre} for genre, own in DOCUMENTS for line in own]
    parquet.write_table(pa.Table.from_pylist(rows), path)
    return "genre"


def as_vertical(path):
    with path.open("w") as file:
        for genre, own in DOCUMENTS:
            file.write(f'<text genre="{genre}">\n' if genre else "<text>\n")
            file.writelines("<s>\n" + line.replace(" ", "\n") + "\n</s>\n" for line in own)
    return "genre"


def as_conllu(path):
    with path.open("w") as file:
        for number, (genre, own) in enumerate(DOCUMENTS):
            comments = ["# newdoc\n", f"# meta::genre = {genre}\n" * bool(genre)]
            file.writelines(comments[:: -1 if number else 1])
            for line in own:
                words = enumerate(line.split(), 1)
                file.writelines([*(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in words), "\n"])
    return "genre"


@pytest.mark.parametrize("write", [as_json_lines, as_csv, as_parquet, as_vertical, as_conllu])
def test_each_part_has_its_own_counts(headcount, tmp_path, write):
    field, library = write(corpus := tmp_path / "corpus"), tmp_path / "library"
    options = "--split-by", field, "--order", 2, "--tokenized"
    done = headcount("build", corpus, "--out", library, *options)
    assert not done.error and "are in the index unlabelled" in done.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus", "library"]
    for name in ("news", "fiction", "unlabelled"):
        lines = [
            line for genre, own in DOCUMENTS if (genre or "unlabelled") == name for line in own
        ]
        assert stored(library / name) == count_ngrams(lines, 2)


def test_a_value_ends_with_its_tag(headcount, tmp_path):
    text = (
        '<sp who="हिन्दी">\nspoken\n</sp>\n<s>\ntold\n</s>\n<sp who="manifest.json">\nodd\n</sp>\n'
    )
    (tmp_path / "play.vrt").write_text(text, "utf-8")
    headcount("build", tmp_path / "play.vrt", "--split-by", "who", "--out", tmp_path / "out")
    for name, word in {"हिन्दी": "spoken", "unlabelled": "told", "manifest.json-2": "odd"}.items():
        assert stored(tmp_path / "out" / name) == count_ngrams([word])


def test_an_accent_that_is_encoded_in_two_ways_makes_one_part(headcount, tmp_path):
    (tmp_path / "in.csv").write_text("genre,text\npoe\u0301sie,rose\npo\xe9sie,rose\n")
    headcount("build", tmp_path / "in.csv", "--split-by", "genre", "--out", tmp_path / "out")
    assert stored(tmp_path / "out" / "po\xe9sie")["rose",] == 2


def test_raw_text_in_folders(headcount, tmp_path):
    for name, text in {
        "a b/x.txt": "It's one. Two.",
        "a-b/y.txt": "No.",
        "A-B/y.txt": "Yes.",
    }.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True)
        path.write_text(text)
    build = "build", tmp_path / "in", "--out", (library := tmp_path / "out"), "--split-by"
    assert "`file` or `folder`" in headcount(*build, "genre").error
    assert "'a b' is in the index a-b-3, apart from 'A-B'" in headcount(*build, "folder").err
    assert stored(library / "a-b-3")["It", "'s", "one"] == stored(library / "A-B")["Yes",] == 1
    assert "already exists; pass --overwrite" in headcount(*build, "folder").error
    assert not headcount(*build, "file").error
    assert stored(library / "y")[".",] == 2 and (library / "A-B").exists()
    assert "is no library" in headcount(*build[:3], tmp_path / "in", "--split-by", "file").error


def test_a_field_with_too_many_values_or_none_is_refused(headcount, tmp_path):
    records = (json.dumps({"text": "a", "id": n, "tag": None}) + "\n" for n in range(2000))
    (tmp_path / "in.jsonl").write_text("".join(records))
    build = "build", tmp_path / "in.jsonl", "--out", tmp_path / "out", "--split-by"
    assert "over 1,000 values" in headcount(*build, "id").error
    assert "no document has a value" in headcount(*build, "tag").error
    assert "line 1: there is no field 'genre'" in headcount(*build, "genre").error
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_stopped_build_keeps_its_finished_parts(tmp_path, monkeypatch):
    settings = BuildSettings(split_by=as_csv(tmp_path / "in.csv"), order=2, tokenized=True)
    write, written = assembly._write, []

    def stopping(*given):
        written.append(given)
        if len(written) == 2:
            raise KeyboardInterrupt
        return write(*given)

    monkeypatch.setattr(assembly, "_write", stopping)
    with pytest.raises(KeyboardInterrupt):
        make_indexes([tmp_path / "in.csv"], tmp_path / "out", settings)
    assert not (tmp_path / "out").exists()
    assert len(make_indexes([tmp_path / "in.csv"], tmp_path / "out", settings)) == 3
    assert len(written) == 4
    assert stored(tmp_path / "out" / "fiction") == count_ngrams(DOCUMENTS[1][1], 2)


YEARS = {1899: 50, 1900: 60, 1909: 70, 1910: 80}
BOOKS = ["tea", "tea_NOUN", "strong tea", "strong_ADJ tea_NOUN", "strong_ADJ tea", "_ADJ_ tea_NOUN"]


@pytest.mark.parametrize("edition", [2009, 2012, 2020])
def test_google_books_by_period(headcount, tmp_path, edition):
    if edition == 2020:
        rows = [row + "".join(f"\t{y},{n},1" for y, n in YEARS.items()) for row in BOOKS]
    else:
        more = "\t1" * (1 + (edition == 2009))
        rows = [f"{row}\t{year}\t{n}{more}" for row in BOOKS for year, n in YEARS.items()]
    (tmp_path / "rows").write_text("\n".join([*rows, ""]))
    given = "import", tmp_path / "rows", "--format", "books", "--out"
    assert not headcount(*given, tmp_path / "decades", "--split-by", "decade").error
    for name, count in {"1890s": 50, "1900s": 130, "1910s": 80}.items():
        assert stored(tmp_path / "decades" / name) == {("tea",): count, ("strong", "tea"): count}
    assert read_manifest(tmp_path / "decades/1900s").sources[0].years == (1900, 1909)
    headcount(*given, tmp_path / "years", "--split-by", "year", "--years", "1905-1909", "--tagged")
    assert [path.name for path in (tmp_path / "years").iterdir()] == ["1909"]
    assert stored(tmp_path / "years/1909") == {("tea_NOUN",): 70, ("strong_ADJ", "tea_NOUN"): 70}


TREE = """\
1\tThey\tthey\tPRON\t_\t_\t2\tnsubj\t_\t_
2\traised\traise\tVERB\t_\t_\t0\troot\t_\t_
3-4\ttaxes.\t_\t_\t_\t_\t_\t_\t_\t_
3\ttaxes\ttax\tNOUN\t_\t_\t2\tobj\t_\t_
4\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_

"""


def test_arcs(headcount, tmp_path):
    (tmp_path / "trees").write_text(TREE * 6)
    build = "build", tmp_path / "trees", "--arcs", "--out", (index := tmp_path / "arcs")
    assert not headcount(*build, "--field", "lemma,upos").error
    assert {" ".join(ngram): n for ngram, n in stored(index).items() if len(ngram) == 3} == {
        "raise_VERB nsubj they_PRON": 6,
        "raise_VERB obj tax_NOUN": 6,
        "raise_VERB punct ._PUNCT": 6,
    }
    rated = headcount("query", "raise_* obj *_NOUN", "--per-million", "--counts", index)
    assert rated.out == "raise_* obj *_NOUN\t6\t333333\n"
    sketch = headcount("collocates", "raise_* obj", "--left", 0, "--right", 1, "--counts", index)
    assert sketch.out == "raise_* obj\t6\ttax_NOUN\t6\t6\t14\n"
    (tmp_path / "trees").write_text(TREE.replace("\t2\tobj", "\t_\tobj"))
    assert "line 4: the HEAD is '_'" in headcount(*build, "--overwrite").error
    (tmp_path / "trees").write_text("They raised taxes.")
    assert "--arcs needs CoNLL-U" in headcount(*build, "--overwrite").error


def is_inferred_as_arcs(folder):
    return Contents.model_validate(read_manifest(folder).model_dump(exclude={"arcs"})).arcs


@pytest.mark.parametrize("cut_offs", ["1", "3", "1,3,7", "7,1"])
def test_arcs_are_recorded_and_inferred_from_the_releases_totals(headcount, tmp_path, cut_offs):
    (tmp_path / "trees").write_text(TREE * 6)
    build = "build", tmp_path / "trees", "--min-count", cut_offs, "--order", 3, "--out"
    headcount(*build, arcs := tmp_path / "arcs", "--arcs")
    headcount(*build, words := tmp_path / "words")
    headcount("import", arcs, "--min-count", 2, "--out", pruned := tmp_path / "pruned")
    assert [read_manifest(each).arcs for each in (arcs, pruned, words)] == [True, True, False]
    # Text, too, can have more bigrams than words if only the words were cut.
    assert (is_inferred_as_arcs(arcs), is_inferred_as_arcs(words)) == (cut_offs != "7,1", False)


@pytest.mark.parametrize("cut", ["1", "1,1,9"])
@pytest.mark.parametrize("suffix", ["", ".csv", ".parquet", ".xlsx"])
def test_arcs_stay_apart_from_ngrams_in_an_export(headcount, tmp_path, monkeypatch, suffix, cut):
    monkeypatch.chdir(tmp_path)
    Path("trees").write_text(TREE)
    for name, options in {"arcs": ["--arcs", "--min-count", cut], "words": ["--order", 3]}.items():
        headcount("build", "trees", "--out", name, *options)
        if suffix:
            headcount("export", name, "--out", f"{name}-table{suffix}")
        else:
            Path(f"{name}-table").write_text(headcount("export", name).out)
    arcs, words = f"arcs-table{suffix}", f"words-table{suffix}"
    for parts in ("arcs", "words"), (arcs, "words"), ("arcs", words), (arcs, words):
        assert "counts arcs and" in headcount("import", *parts, "--out", "both").error
    headcount("import", arcs, "--out", "back")
    assert read_manifest(Path("back")).arcs and stored(Path("back")) == stored(Path("arcs"))


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        (["C", "C#"], ["C#"], {"C": "C", "C#": "C-2"}),
        (["C#"], ["C", "C#"], {"C#": "C", "C": "C-2"}),
        (["C"], ["C#", "c"], {"C": "C", "c": "c-2", "C#": "C-3"}),
        (["C", "C#"], ["C-2"], {"C": "C", "C#": "C-2", "C-2": "C-2-2"}),
        (["a", ""], ["unlabelled"], {"a": "a", "": "unlabelled", "unlabelled": "unlabelled-2"}),
    ],
)
def test_a_value_keeps_its_index(headcount, tmp_path, first, second, names):
    texts = {}
    for run, values in enumerate([first, second]):
        texts |= {value: f"run{run} of:{value}" for value in values}
        records = (json.dumps({"lang": value, "text": texts[value]}) + "\n" for value in values)
        (corpus := tmp_path / "in.jsonl").write_text("".join(records))
        options = "--split-by", "lang", "--tokenized", "--overwrite"
        assert not headcount("build", corpus, "--out", tmp_path / "out", *options).error
    for value, name in names.items():
        assert stored(tmp_path / "out" / name) == count_ngrams([texts[value]])
