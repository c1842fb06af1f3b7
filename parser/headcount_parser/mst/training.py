"""Training, from a treebank to a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from headcount_client import Client
from headcount_common.progress import Progress, silent
from headcount_parser.arrays import Ints
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import Sentence
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.treebanks import (
    Report,
    are_projective,
    head_positions,
    tokens_and_heads,
    usable_sentences,
)
from headcount_parser.mst.attacher import Attacher, Batch, train_attacher
from headcount_parser.mst.labeller import train_labeller
from headcount_parser.mst.model import MstModel
from headcount_parser.mst.pairs import verbs_around
from headcount_parser.mst.pruner import Pruner, train_pruner
from headcount_parser.mst.settings import Settings
from headcount_parser.mst.tagger import train_tagger
from headcount_parser.web_features.coverage import checked_against_counts
from headcount_parser.web_features.features import WebFeatures, learn_web_features
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.strongest import StrongFeature, strongest_features

_EXAMPLE_ARCS = 20_000


def train_parser(
    treebank: Iterable[Sentence],
    client: Client | None,
    settings: Settings,
    *,
    progress: Progress = silent,
    report: Report = lambda fact: None,
) -> MstModel:
    """Without a client, the baseline. `report` gets a line for each fact worth telling."""
    sentences = usable_sentences(treebank, report)
    settings = _settled(settings, sentences, client)
    tokens, heads = tokens_and_heads(sentences)
    web = tagger = None
    if client:
        progress("Reading the counts", 0, 0)
        arcs = (heads[tokens.words], tokens.words)
        tokens = checked_against_counts(client, tokens, heads, report)
        web = learn_web_features(
            client, tokens, *arcs, families=settings.features, bin_factor=settings.bin_factor
        )
        _, tokens = web.look_up(client, tokens)
    if not settings.gold_tags:
        tagger, tags = train_tagger(
            tokens,
            table_bits=settings.table_bits - 1,
            precision=settings.precision,
            seed=settings.seed,
            progress=progress,
        )
        tokens = tokens.tagged(tags)
    tokens = tokens.adding(verbs_around(tokens))
    batches = shuffled_batches(tokens, heads, settings.seed)
    pruner = train_pruner(batches, settings.precision, progress)
    examples = with_candidates(batches, pruner, web, client, progress)
    attacher = train_attacher(examples, settings, progress)
    progress("Training the labeller", 0, 0)
    labels = [label for sentence in sentences for label in sentence.labels]
    labeller = train_labeller(tokens, heads, labels, settings)
    strongest = _strongest(web, client, tokens, heads, attacher) if web else {}
    return MstModel(settings, web, tagger, pruner, attacher, labeller, strongest)


def shuffled_batches(tokens: Tokens, heads: Ints, seed: int) -> list[tuple[Tokens, Ints]]:
    order = np.random.default_rng(seed).permutation(len(tokens.lengths)).tolist()
    batches = []
    for chosen in in_batches(order, lambda sentence: int(tokens.lengths[sentence])):
        batch, words = tokens.select(chosen)
        batches.append((batch, head_positions(batch, tokens.place[heads[words]])))
    return batches


def with_candidates(
    batches: Sequence[tuple[Tokens, Ints]],
    pruner: Pruner,
    web: WebFeatures | None,
    client: Client | None,
    progress: Progress,
) -> list[tuple[Batch, Ints]]:
    examples = []
    for done, (tokens, heads) in enumerate(batches):
        progress("Looking up candidate arcs" if web else "Pruning arcs", done, len(batches))
        graph, groups = pruner.candidates(tokens, heads), []
        if web and client:
            lookup = Lookup(client, tokens)
            groups = web.groups(web.evidence(lookup, tokens, graph.head, graph.argument))
        examples.append((Batch(tokens, graph, groups), heads))
    return examples


def _strongest(
    web: WebFeatures, client: Client | None, tokens: Tokens, heads: Ints, attacher: Attacher
) -> dict[str, list[StrongFeature]]:
    words = tokens.words[:: 1 + len(tokens.words) // _EXAMPLE_ARCS]
    lookup, ends = Lookup(web.check(client), tokens), (heads[words], words)
    groups = web.groups(web.evidence(lookup, tokens, *ends))
    return strongest_features(web, groups, attacher.weights.values, tokens, ends)


def _settled(settings: Settings, sentences: Sequence[Sentence], client: Client | None) -> Settings:
    if settings.projective is None:
        settings = replace(settings, projective=are_projective(sentences))
    return settings if client else replace(settings, features=())
