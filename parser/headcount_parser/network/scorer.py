"""A network's weights, and what they make of a batch's words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.arcs import best_heads
from headcount_parser.formats.batches import BATCH_WORDS
from headcount_parser.formats.conllu import Annotation
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.buckets import by_length, make_bucket, positions_of, rows_of
from headcount_parser.network.classes import Classes
from headcount_parser.network.counts import REACH, CountInputs, NetworkCounts
from headcount_parser.network.encoder import PREFIX, Encoder, check_extra
from headcount_parser.network.forward import Forward, Sizes
from headcount_parser.network.onnx_layers import OnnxLayers
from headcount_parser.network.settings import Settings
from headcount_parser.network.spelling import Spelling
from headcount_parser.web_features.lookup import Lookup

if TYPE_CHECKING:
    from headcount_parser.network.pretrained import TorchEncoder

_BUCKET_WORDS, _PADDING = 1000, 0.04
_BUCKET_ARCS = 100_000


class Pass(NamedTuple):
    """Some of a batch's sentences, on their way through the network."""

    sentences: Ints
    positions: Ints
    forward: Forward


@dataclass(frozen=True)
class Scorer:
    settings: Settings
    web: NetworkCounts | None
    spelling: Spelling | None
    classes: Classes
    weights: dict[str, NDArray[np.float16]]
    encoder: Encoder | None = None
    """It takes the place of `spelling`."""

    @property
    def reader(self) -> Spelling | Encoder:
        reader = self.encoder or self.spelling
        if not reader:
            raise ValueError("a network needs a spelling or an encoder")
        return reader

    @property
    def words_at_once(self) -> int:
        """Among many sentences, more are of one length, and less work goes into padding."""
        return 3 * BATCH_WORDS

    @property
    def sizes(self) -> Sizes:
        outputs = {output: len(classes) for output, classes in self.classes.outputs.items()}
        return Sizes(pieces=self.spelling.size if self.spelling else 0, **outputs)

    def __getstate__(self) -> dict[str, object]:
        """Another process lays the weights out anew."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def pretrained(self) -> "TorchEncoder | None":
        if not self.encoder:
            return None
        check_extra("a network with a pretrained encoder", "torch", "transformers")
        from headcount_parser.network.pretrained import TorchEncoder

        return TorchEncoder.restore(self.encoder, self.weights)

    @cached_property
    def _layers(self) -> OnnxLayers:
        names = [name for name in self.weights if not name.startswith(PREFIX)]
        weights = {name: self.weights[name].astype(np.float32) for name in names}
        return OnnxLayers(weights, self.pretrained.read if self.pretrained else None)

    def count(self, tokens: Tokens, client: Client | None) -> CountInputs:
        if self.web:
            return self.web.fetch(Lookup(self.web.check(client), tokens), tokens)
        return self._blank(tokens)

    def passes(self, tokens: Tokens, counted: CountInputs) -> Iterator[Pass]:
        pieces = self.reader.rows(tokens)
        for sentences in _buckets(self.reader.lengths(tokens, pieces)):
            at = positions_of(tokens, sentences)
            bucket = make_bucket(pieces[at], rows_of(counted, at), tokens.lengths[sentences])
            yield Pass(sentences, at, Forward(self._layers, self.settings, self.sizes, bucket))

    def annotate_counted(
        self, tokens: Tokens, counted: CountInputs, client: Client | None = None
    ) -> Annotation:
        return self.annotation(tokens, self.passes(tokens, counted), client)

    def annotation(
        self, tokens: Tokens, passes: Iterable[Pass], client: Client | None = None
    ) -> Annotation:
        """The client's counts help with the lemmas."""
        tags, feats, heads, labels = np.zeros((4, tokens.nowhere + 1), np.int64)
        edits: Floats = np.empty((tokens.nowhere + 1, self.sizes.lemmas), np.float32)
        classes, forms = self.classes, np.array([*tokens.types, ""], object)[tokens.type_of]
        for sentences, at, forward in passes:
            of_tags = forward.word_scores("tags").reshape(at.size, -1)
            tags[at] = classes.best_tags(forms[at.ravel()], of_tags).reshape(at.shape)
            feats[at] = classes.best_feats(tags[at], forward.word_scores("feats"))
            edits[at] = forward.word_scores("lemmas")
            heads[at] = decoded = self.decode(forward.arcs, tokens.lengths[sentences])
            labels[at] = forward.label_scores(flat_rows(decoded)).argmax(-1)
        lemmas, words = classes.lemmas, tokens.words
        labels[heads == 0] = -1
        names = [*classes.labels, classes.root_label]
        parse = Annotation(
            [classes.tags[tag] for tag in tags[words].tolist()],
            heads[words].tolist(),
            [names[label] for label in labels[words].tolist()],
            None,
            [classes.feats[row] for row in feats[words].tolist()] if classes.has_feats else None,
        )
        if not lemmas.known:
            return parse
        counts = client if self.web else None
        return parse._replace(lemmas=lemmas.choose(tokens, parse, edits[words], counts))

    def decode(self, arcs: Floats, lengths: Ints) -> Ints:
        """[sentence, place], with 0 where there is no word."""
        heads = np.zeros(arcs.shape[:2], np.int64)
        for tree, scores, length in zip(heads, arcs, lengths.tolist(), strict=True):
            square = np.ascontiguousarray(scores[: length + 1, : length + 1])
            tree[1 : length + 1] = best_heads(square, bool(self.settings.projective))[1:]
        return heads

    def _blank(self, tokens: Tokens) -> CountInputs:
        web, size = self.web, tokens.nowhere + 1
        vector, gaps = web.vectors.dimensions if web and web.vectors else 0, web.gaps if web else 0
        shapes = (size, vector), (size,), (size, REACH, gaps)
        vectors, words, band = (np.zeros(shape, np.float32) for shape in shapes)
        return CountInputs(vectors, words, band, 1)

    def is_sound(self) -> bool:
        """numpy checks every shape on the way, and its errors count as damage."""
        tokens = Tokens([["word"]])
        self.annotate_counted(tokens, self._blank(tokens))
        if self.classes.phrases:
            first = np.ones(1, np.int64)
            next(self.passes(tokens, self._blank(tokens))).forward.span_scores(first, first)
        return not (self.web and self.web.vectors) or self.web.vectors.is_sound()


def _buckets(lengths: Ints) -> Iterator[Ints]:
    """Memory grows with the number of possible arcs, so long sentences go fewer at a time."""
    for run in by_length(lengths, np.argsort(lengths, kind="stable"), _BUCKET_WORDS, _PADDING):
        most = max(1, _BUCKET_ARCS // int(lengths[run].max(initial=1)) ** 2)
        yield from (run[start : start + most] for start in range(0, len(run), most))


def flat_rows(places: Ints) -> Ints:
    """From a place in each sentence, to a row among all of a bucket's."""
    rows: Ints = places + places.shape[1] * np.arange(len(places))[:, None]
    return rows.reshape(-1)
