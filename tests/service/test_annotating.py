"""`build --annotate`: layers from the input where it has them, and else from the parser."""

import json

import pytest

from headcount_common.corpora.layers import PARSED
from tests.service import brute_force
from tests.service.asking import Index

TEXT = "She didn't give the clerks their pay (in cash).  They “got fired” in May!\nIt works.\n"


@pytest.fixture
def built(headcount, tmp_path):
    def build(files, *options, out="index"):
        for name, content in files.items():
            (tmp_path / name).write_text(content, "utf-8")
        paths = [tmp_path / name for name in files]
        done = headcount("build", *paths, "--out", tmp_path / out, "--workers", 1, *options)
        return done.error or Index(tmp_path / out)

    return lambda files, *options, **more: build(files, "--keep-text", *options, **more)


def sentences(index, *layers):
    return index.examples(["<S>"], 100, sort="text", layers=layers)[0].examples


def test_raw_text_gets_what_parse_gives_and_keeps_its_spacing(built, headcount, tmp_path):
    index = built({"a.txt": TEXT}, "--annotate", "--lowercase")
    parsed = headcount("parse", "--text", tmp_path / "a.txt").out.strip().split("\n\n")
    for example, block in zip(sentences(index, *PARSED), parsed, strict=True):
        rows = [line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdecimal()]
        expected = dict(zip(PARSED, map(list, list(zip(*rows, strict=True))[2:]), strict=False))
        expected["head"] = [int(head) - 1 if head != "0" else None for head in expected["head"]]
        expected["lemma"] = [lemma.lower() for lemma in expected["lemma"]]
        assert example.layers == expected
    assert [example.in_context[2] for example in sentences(index)] == [
        "She didn't give the clerks their pay (in cash).",
        'They "got fired" in May!',
        "It works.",
    ]
    assert {maker.split("@")[0] for [maker] in index.manifest.text.layers.values()} == {"starter"}
    assert index.counts(['[lemma="May"]', "didn't [lemma='give']"]).counts.tolist() == [1, 1]
    plain = built({"a.txt": TEXT}, "--lowercase", out="plain")
    assert brute_force.stored(index.folder) == brute_force.stored(plain.folder)
    assert index.manifest.fingerprint != plain.manifest.fingerprint


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "The/AT mills/NN2 closed/VVD ./.\n" * 3),
        ("a.vrt", "<s>\nThe\tAT\tthe\nmills\tNN2\tmills\nclosed\tVVD\tclose\n.\t.\t.\n</s>\n" * 3),
    ],
)
def test_the_inputs_own_layers_stay_and_the_parser_adds_the_rest(built, name, content):
    index = built({name: content}, "--annotate")
    layers = sentences(index, "xpos", "lemma", "deprel")[0].layers
    assert layers["xpos"] == ["AT", "NN2", "VVD", "."]
    assert layers["lemma"][1] == ("mills" if name == "a.vrt" else "mill")
    assert layers["deprel"] == ["det", "nsubj", "root", "punct"]
    assert index.manifest.text.layers["xpos"] == ["input"]


def test_the_parser_is_given_nothing_but_words(built):
    tagged = {"a.txt": "Her/PRP$ mills/NNS hurt/VBD her/PRP ./.\n" * 3}
    for field in "word,tag", "tag":
        assert "leave out --field" in built(tagged, "--annotate", "--field", field)
    index = built(tagged, "--annotate", "--field", "word")
    found = index.top(['[xpos="PRP$"]', '[xpos="PRP$|NNS"%c]', '[xpos="^PRP$"]'], 5)
    assert [[fill for (fill,), _ in one.top] for one in found] == [
        ["Her"],
        ["Her", "mills"],
        ["her"],
    ]


def test_parsed_and_unparsed_files_together(built):
    conllu = "1\tGo\tGO\tX\t_\t_\t0\troot\t_\t_\n2\ton\tON\tX\t_\t_\t1\tflat\t_\t_\n\n"
    index = built({"a.conllu": conllu, "b.txt": "It/PRP works/VBZ ./.\n"}, "--annotate")
    assert [one.layers["lemma"] for one in sentences(index, "lemma")] == [
        ["GO", "ON"],
        ["it", "work", "."],
    ]


def test_each_index_of_a_split_corpus_has_its_own_layers_and_fields(built, headcount, tmp_path):
    records = [("news", "It works."), ("blog", "Cats purred."), ("news", "Dogs bark.")]
    lines = [json.dumps({"genre": g, "year": n, "text": t}) for n, (g, t) in enumerate(records)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    options = ["--keep-text", "--annotate", "--meta", "year", "--split-by", "genre", "--workers", 1]
    assert not headcount("build", tmp_path / "a.jsonl", "--out", tmp_path / "all", *options).error
    found = headcount(
        "compare", '[lemma="bark|purr"]', "--counts", tmp_path / "all", "--where", "year=1.."
    )
    assert [line.split("\t")[1:3] for line in found.out.splitlines()] == [
        ["blog", "1"],
        ["news", "1"],
    ]


def test_the_english_starter_does_not_parse_german_unasked(built):
    text = {"a.txt": "Der Hund und die Katze sind nicht mit dem Auto in die Stadt gefahren.\n" * 60}
    assert "insist with --model starter" in built(text, "--annotate")
    assert built(text, "--annotate", "--model", "starter").layers.has_heads


def test_a_head_outside_its_sentence_is_refused_with_its_line(built):
    conllu = "1\tGo\tgo\tX\t_\t_\t0\troot\t_\t_\n2\ton\ton\tX\t_\t_\t7\tflat\t_\t_\n\n"
    assert "a.conllu, line 2: the head is '7'" in built({"a.conllu": conllu}, "--annotate")
