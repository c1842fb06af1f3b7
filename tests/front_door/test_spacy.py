"""The pipeline component, in the real spaCy."""

import pickle
import subprocess
import sys

import pytest

import headcount

spacy = pytest.importorskip("spacy", reason="needs spaCy, the extra `spacy`")
TEXTS = [
    "They raised money from investors. It wasn't enough.",
    "",
    " \n ",
    "Go!",
    "A heading\nWe row.",
]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    with nlp.add_pipe("headcount").parser:
        yield nlp


def arcs(doc):
    return [(t.text, t.pos_, t.tag_, t.head.i, t.dep_, t.is_sent_start) for t in doc]


def test_a_doc_has_the_parsers_own_trees(nlp):
    doc = nlp(TEXTS[0])
    with headcount.load_parser() as parser:
        expected = parser.parse_text(TEXTS[0])
    for span, sentence in zip(doc.sents, expected, strict=True):
        assert [(t.pos_, t.tag_) for t in span] == sentence.tags
        assert [0 if t == span.root else t.head.i - span.start + 1 for t in span] == sentence.heads
        assert [t.lemma_ for t in span] == sentence.lemmas
        assert [str(t.morph) or "_" for t in span] == sentence.feats
        assert [t.dep_ for t in span] == [
            label.replace("root", "ROOT") for label in sentence.labels
        ]


def test_lemmas_and_features_are_added_where_there_are_none(nlp):
    doc = nlp.make_doc("The mice were running.")
    doc[1].lemma_ = "given"
    doc = nlp(doc)
    assert [token.lemma_ for token in doc] == ["the", "given", "be", "run", "."]
    assert doc[1].morph.get("Number") == ["Plur"]


def test_noun_chunks(nlp):
    doc = nlp("Mary Smith chased the old man's dog into a rose garden.")
    assert [c.text for c in doc.noun_chunks] == ["Mary Smith", "the old man's dog", "a rose garden"]


def chunks(doc):
    return [chunk.text for chunk in doc.noun_chunks]


def parsed(vocab, text):
    """Each word is `form/UPOS/head/label`, with heads counted from 0."""
    words, tags, heads, labels = zip(*(word.split("/") for word in text.split()), strict=True)
    return spacy.tokens.Doc(vocab, words, pos=tags, heads=list(map(int, heads)), deps=labels)


SPACYS = [
    "I/PRON/1/nsubj saw/VERB/1/ROOT my/PRON/4/poss big/ADJ/4/amod dog/NOUN/1/dobj",
    "top/NOUN/0/ROOT of/ADP/0/prep the/DET/3/det hill/NOUN/1/pobj",
    "Only/ADV/1/advmod cats/NOUN/2/nsubj purr/VERB/2/ROOT",
]
UDS = {
    "I/PRON/1/nsubj saw/VERB/1/ROOT my/PRON/3/nmod:poss dog/NOUN/1/obj": ["I", "my dog"],
    "top/NOUN/0/ROOT of/ADP/3/case the/DET/3/det hill/NOUN/0/nmod": ["top", "the hill"],
    "cats/NOUN/0/ROOT and/CCONJ/2/cc dogs/NOUN/0/conj": ["cats", "dogs"],
    "President/PROPN/1/nmod:desc Obama/PROPN/1/ROOT": ["President Obama"],
    "cat/NOUN/3/compound and/CCONJ/2/cc dog/NOUN/0/conj food/NOUN/3/ROOT": ["cat and dog food"],
}


def test_each_doc_is_chunked_by_the_rule_for_its_own_labels():
    nlp = spacy.blank("en")
    untouched = [chunks(parsed(nlp.vocab, text)) for text in SPACYS]
    assert untouched[0] == ["I", "my big dog"]
    with nlp.add_pipe("headcount").parser:
        for change in (nlp.enable_pipe, nlp.disable_pipe, nlp.remove_pipe):
            change("headcount")
            for vocab in (nlp.vocab, pickle.loads(pickle.dumps(nlp.vocab))):
                assert [chunks(parsed(vocab, text)) for text in SPACYS] == untouched
                assert {text: chunks(parsed(vocab, text)) for text in UDS} == UDS


def test_chunks_come_back_from_a_doc_bin(nlp):
    from headcount.spacy_component import with_ud_chunks

    expected = {
        "President Obama sent a letter to the old mayor.": [
            *("President Obama", "a letter", "the old mayor")
        ],
        "(Laughter)": ["Laughter"],
    }
    saved = spacy.tokens.DocBin(docs=nlp.pipe(expected)).to_bytes()
    for vocab in (nlp.vocab, with_ud_chunks(spacy.blank("en").vocab)):
        docs = spacy.tokens.DocBin().from_bytes(saved).get_docs(vocab)
        assert {doc.text: chunks(doc) for doc in docs} == expected


def test_a_doc_of_another_pipeline_gets_our_chunks_with_our_labels(nlp):
    doc = nlp.get_pipe("headcount")(spacy.blank("en")("We sat on the old wall."))
    assert chunks(doc) == ["We", "the old wall"]


def test_any_text_is_prose_and_invisible_characters_end_no_sentence(nlp):
    assert [len(span) for span in nlp("\ufeffIt rains. \u200eWe stay home.").sents] == [3, 4]
    assert nlp("1" + "\tword" * 9).has_annotation("DEP", require_complete=True)


def test_white_space_hangs_from_the_word_before_and_changes_no_parse(nlp):
    doc = nlp("\n They  raised money\tfrom investors.\n\n It wasn't enough. \n")
    assert [span.text.split()[0] for span in doc.sents] == ["They", "It"]
    assert {(t.pos_, t.tag_, t.dep_) for t in doc if t.is_space} == {("SPACE", "_SP", "dep")}
    assert [t.head.text for t in doc if t.is_space] == ["They", "They", "money", ".", "."]
    assert [(t.head.text, t.dep_) for t in doc if not t.is_space] == [
        (t.head.text, t.dep_) for t in nlp(TEXTS[0])
    ]


def test_pipe_gives_what_single_calls_give(nlp):
    alone = [arcs(nlp(text)) for text in TEXTS]
    assert [len(list(nlp(text).sents)) for text in TEXTS] == [2, 0, 1, 1, 2]
    assert list(map(arcs, nlp.pipe(TEXTS * 3, batch_size=4))) == alone * 3


def test_earlier_sentences_and_tokens_are_kept(nlp):
    words = ["We", "row", "we", "rest", ".", "We", "sleep"]
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words, sent_starts=[i in (0, 2) for i in range(7)]))
    assert [span.text.strip() for span in doc.sents] == ["We row", "we rest . We sleep"]
    split = spacy.pipeline.Sentencizer()(nlp.make_doc("We row.\n\nwe rest"))
    assert [span.root.text for span in nlp(split).sents] == ["row", "rest"]


def test_entry_point_processes_and_saving(tmp_path, toy, toy_model):
    script = """if __name__ == "__main__":
        import sys, spacy
        nlp = spacy.blank("en")
        assert "numba" not in sys.modules
        nlp.add_pipe("headcount", config={"model": sys.argv[2], "counts": sys.argv[3]})
        nlp.to_disk(sys.argv[1])
        nlp = spacy.load(sys.argv[1])
        nlp("The parent has asked before it forks.")
        for doc in nlp.pipe([sys.argv[4]] * 4, n_process=2, batch_size=1):
            print(doc[6].head.i + 1)
    """
    gold = toy.held_out[0]
    arguments = [tmp_path, toy.folder / "toy.model", toy.index, " ".join(gold.forms)]
    command = [sys.executable, "-c", script, *arguments]
    assert subprocess.check_output(command, text=True, timeout=300) == f"{gold.heads[6]}\n" * 4
