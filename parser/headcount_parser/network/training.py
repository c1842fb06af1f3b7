"""Training, from a treebank to a network."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np

from headcount_client import Client
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_parser.arrays import Floats
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.model_files import check_destination, load_model, save_model
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.treebanks import are_projective, tokens_and_heads
from headcount_parser.network.classes import Classes
from headcount_parser.network.counts import NetworkCounts, letter_case
from headcount_parser.network.examples import Examples
from headcount_parser.network.model import Network
from headcount_parser.network.settings import Settings
from headcount_parser.network.spelling import Spelling
from headcount_parser.web_features.coverage import checked_against_counts
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.vectors import learn_vectors

_CHECKPOINT = "network checkpoint"
_WORDS_TO_READ = 4_500_000
_FEWEST_PASSES, _MOST_PASSES = 8, 80
_FEWEST_STEPS_A_PASS = 20
_RANKED_WORDS = 10_000


@dataclass(frozen=True)
class _Checkpoint:
    job: str
    passes: int
    state: dict[str, Floats]


def check_torch() -> None:
    if not find_spec("torch"):
        raise HeadcountError(
            "training a network needs PyTorch; install Headcount with the extra `network`: "
            "pip install '.[network]'"
        )


def train_network(
    sentences: Sequence[Sentence],
    client: Client | None,
    settings: Settings,
    *,
    trees: Sequence[Tree] = (),
    score: Callable[[Network], str] | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    report: Callable[[str], object] = lambda fact: None,
) -> Network:
    """`trees` are the same sentences' phrases, if those are to be learnt too.

    After each pass, `score` is reported and `checkpoint` saved, from which the same call goes on.
    """
    check_torch()
    from headcount_parser.network.optimizing import Optimizer

    tokens, heads = tokens_and_heads(sentences)
    settings, web = _settled(settings, sentences, len(tokens.words)), None
    if client:
        progress("Reading the counts", 0, 0)
        tokens = checked_against_counts(client, tokens, heads, report)
        web = _learn_counts(client, tokens, settings)
    network = Network(settings, web, Spelling.learn(tokens), Classes.learn(sentences, trees), {})
    examples = Examples(network, tokens, network.count(tokens, client), sentences, trees)
    passes, steps = settings.passes or 0, len(examples)
    first = next(examples.shuffled(np.random.default_rng(0)))
    optimizer = Optimizer(settings, network.sizes, first, passes * steps)
    job, done = _digest(network, sentences, trees), 0
    if saved := _resumable(checkpoint, job):
        optimizer.restore(saved.state, first)
        report(f"Going on from pass {(done := saved.passes)}, in {checkpoint}")
    for number in range(done, passes):
        shuffled = examples.shuffled(np.random.default_rng([settings.seed, number]))
        for step, _ in enumerate(optimizer.learn(shuffled, number * steps), number * steps):
            progress("Training the network", step, passes * steps)
        if checkpoint:
            save_model(checkpoint, _CHECKPOINT, 1, _Checkpoint(job, number + 1, optimizer.state()))
        if score:
            scores = score(replace(network, weights=optimizer.weights()))
            report(f"Pass {number + 1} of {passes}: {scores}")
    return replace(network, weights=optimizer.weights())


def _settled(settings: Settings, sentences: Sequence[Sentence], words: int) -> Settings:
    passes = min(max(round(_WORDS_TO_READ / words), _FEWEST_PASSES), _MOST_PASSES)
    return replace(
        settings,
        projective=are_projective(sentences)
        if settings.projective is None
        else settings.projective,
        passes=settings.passes or passes,
        batch_words=min(settings.batch_words, max(words // _FEWEST_STEPS_A_PASS, 50)),
    )


def _learn_counts(client: Client, tokens: Tokens, settings: Settings) -> NetworkCounts:
    index, lookup, vectors = client.info(), Lookup(client, tokens), None
    ranked = {word: count for (word,), count in client.top([[None]], _RANKED_WORDS)[0].top}
    if settings.word_vectors:
        words = [*lookup.words, *ranked]
        sizes = settings.contexts, settings.vector, settings.stored_words
        vectors = learn_vectors(client, words, *sizes)
    gaps = (lookup.max_gap + 1) * settings.pair_counts
    size, case = lookup.corpus_size, letter_case(index)
    commonest = {word: ranked[word] / size for word in islice(filter(str.isalpha, ranked), 100)}
    return NetworkCounts(index.name, index.fingerprint, size, case, commonest, gaps, vectors)


def _digest(network: Network, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> str:
    rows = [sentence.words for sentence in sentences]
    job = network.settings, network.web and network.web.fingerprint, rows, trees
    return hashlib.sha256(ascii(job).encode()).hexdigest()


def _resumable(path: Path | None, job: str) -> _Checkpoint | None:
    if not path:
        return None
    check_destination(path, _CHECKPOINT)
    saved = load_model(path, _CHECKPOINT, 1, _Checkpoint) if path.exists() else None
    if saved and saved.job != job:
        raise HeadcountError(
            f"{path} is from a training with another treebank, other counts or other options; "
            "repeat that command to finish it, or remove the file"
        )
    return saved
