"""The stages that lead to the starter's network. Each leaves a file, and is skipped if it is there.

`encoder/` is tuned into `teacher.model`, which parses each `text/N.json` into `silver/N.conllu.gz`,
from which `student.model` learns.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, pairwise
from pathlib import Path

import orjson
from xopen import xopen

from benchmarks.treebanks import trained, treebank
from headcount.cli.output.progress import show_progress
from headcount_common.cores import core_count
from headcount_common.files.drafts import draft_folder
from headcount_common.long_runs import settle_for_a_long_run
from headcount_common.pools import process_pool
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import FORM, UPOS, XPOS, Sentence
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.model import Network
from headcount_parser.network.phrases import trees_of
from headcount_parser.network_training import TREE_COMMENT
from headcount_parser.parsing.pieces import Piece
from headcount_service.starter import starter_index
from scripts.starter.text import chosen_sentences

ENCODER, ENCODER_LAYERS = "FacebookAI/roberta-base", 8
_TEACHER_PASSES, _STUDENT_PASSES = 2, 2
_SENTENCES_A_FILE = 10_000
_CONTRACTIONS = {"is": "'s", "has": "'s", "had": "'d", "would": "'d"}
_PERSONS = {"i", "you", "he", "she", "it", "we", "they", "that", "who", "there"}
_CONTRACTED, _LOWER_CASE, _UPPER_CASE, _NO_APOSTROPHES = 0.25, 0.08, 0.005, 0.3


def student(data: Path, work: Path) -> Path:
    silver = chain.from_iterable(("--silver", path) for path in silver_files(data, work))
    options = [*silver, "--counts", starter_index(), "--passes", _STUDENT_PASSES]
    return _trained_on_both(data, work / "student.model", options)


def teacher(data: Path, work: Path) -> Path:
    options = ["--encoder", encoder(work), "--passes", _TEACHER_PASSES]
    return _trained_on_both(data, work / "teacher.model", options)


def _trained_on_both(data: Path, model: Path, options: Sequence[object]) -> Path:
    both = ["--network", "--phrases", treebank(data, "masc-train", "mrg"), *options]
    dev = ["--dev", treebank(data, "ewt-dev"), "--dev", treebank(data, "masc-dev", "mrg")]
    return trained(treebank(data, "ewt-train"), model, [*both, *dev])


def encoder(work: Path) -> Path:
    """The lower layers alone, which take a third less time."""
    import transformers

    folder = work / "encoder"
    if not folder.exists():
        with _whole(folder) as draft:
            layers = transformers.AutoModel.from_pretrained(
                ENCODER, num_hidden_layers=ENCODER_LAYERS
            )
            layers.save_pretrained(draft)
            transformers.AutoTokenizer.from_pretrained(ENCODER).save_pretrained(draft)
    return folder


def text_files(data: Path, work: Path) -> list[Path]:
    folder = work / "text"
    if not folder.exists():
        sentences = chosen_sentences(data)
        with _whole(folder) as draft:
            draft.mkdir()
            for number, start in enumerate(range(0, len(sentences), _SENTENCES_A_FILE)):
                some = sentences[start : start + _SENTENCES_A_FILE]
                (draft / f"{number:03}.json").write_bytes(orjson.dumps(some))
    return sorted(folder.iterdir())


def silver_files(data: Path, work: Path) -> list[Path]:
    texts = text_files(data, work)
    silver = {text: work / f"silver/{text.stem}.conllu.gz" for text in texts}
    if missing := {text: path for text, path in silver.items() if not path.exists()}:
        label = partial(_label, teacher(data, work), texts[0])
        with process_pool(core_count()) as pool, show_progress() as progress:
            for done, _ in enumerate(pool.map(label, missing, missing.values()), 1):
                progress("Files parsed by the teacher", done, len(missing))
    return list(silver.values())


@cache
def _loaded(model: Path, sample: Path) -> Network:
    import torch

    from scripts.starter.integers import round_encoder

    torch.set_num_threads(1)
    settle_for_a_long_run()
    network = Network.load(model)
    if not torch.cuda.is_available():
        round_encoder(network, orjson.loads(sample.read_bytes()))
    return network


def _label(model: Path, sample: Path, text: Path, path: Path) -> None:
    network, chance = _loaded(model, sample), random.Random(text.stem)
    # The encoder is fastest on a batch of one length.
    sentences = sorted(orjson.loads(text.read_bytes()), key=lambda words: len(" ".join(words)))
    with _whole(path) as draft, xopen(draft, "wt", encoding="utf-8", threads=0) as file:
        for batch in in_batches(sentences, len):
            for sentence in _parsed_both_ways(network, batch):
                file.write(_as_people_type(sentence, chance).conllu())


def _parsed_both_ways(network: Network, batch: list[list[str]]) -> Iterator[Sentence]:
    """One reading by the encoder serves the dependencies and the phrases."""
    tokens = Tokens(batch)
    passes = list(network.passes(tokens, network.count(tokens, None)))
    annotation, first = network.annotation(tokens, passes), 0
    for tree in trees_of(network, tokens, passes):
        sentence = Sentence.of(tree.words)
        Piece(sentence.words, keeps_lemmas=True, keeps_feats=False).fill_in(annotation, first)
        sentence.set_comment(TREE_COMMENT, tree.brackets())
        first += len(tree.words)
        yield sentence


def _as_people_type(sentence: Sentence, chance: random.Random) -> Sentence:
    """Changed after parsing, so that the student learns the clean text's answers."""
    words, lot = sentence.words, chance.random()
    for before, word in pairwise(words):
        may_contract = word[UPOS] == "AUX" and before[FORM].lower() in _PERSONS
        if may_contract and chance.random() < _CONTRACTED:
            word[FORM] = _CONTRACTIONS.get(word[FORM], word[FORM])
    if lot < _LOWER_CASE:
        drops_apostrophes = chance.random() < _NO_APOSTROPHES
        for word in words:
            word[FORM] = word[FORM].lower()
            if drops_apostrophes and word[XPOS] != "POS" and word[UPOS] != "PUNCT":
                word[FORM] = word[FORM].replace("'", "").replace("’", "") or word[FORM]
    elif lot > 1 - _UPPER_CASE:
        for word in words:
            word[FORM] = word[FORM].upper()
    return sentence


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """A path to write at, which becomes `path` once the writing is done."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_folder(path.parent, ".draft-") as folder:
        yield folder / path.name
        (folder / path.name).rename(path)
