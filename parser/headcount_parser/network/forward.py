"""The network itself, written once for training and for parsing.

Two BiLSTM layers, or a pretrained encoder, give each word a state. A first pass scores every arc.
The second knows each word's likely head and arguments from the first, and reads the counts of a
head with its argument's preposition.
"""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from headcount_parser.network.buckets import DISTANCES, Bucket, Tensor
from headcount_parser.network.layers import Layers
from headcount_parser.network.settings import Settings

_NEIGHBOURS = 48
_GUESSED = 32
_MARKERS = 2
Value = TypeVar("Value")


class _once(Generic[Value]):
    """`cached_property`, without the lock that all instances share on Python 3.11."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


class Sizes(NamedTuple):
    """The rows of the embedding table, and the classes of each output."""

    pieces: int
    tags: int
    feats: int
    lemmas: int
    labels: int
    phrases: int
    tree_tags: int


class Forward:
    """One bucket's way through the network. Only what is asked for is computed."""

    def __init__(self, layers: Layers, settings: Settings, sizes: Sizes, bucket: Bucket) -> None:
        self._layers, self._settings, self._sizes, self._bucket = layers, settings, sizes, bucket

    @_once
    def _from_counts(self) -> list[Tensor]:
        layers, bucket = self._layers, self._bucket
        parts = [bucket.vectors * (0.7 * self._settings.vector**0.5)]
        if bucket.neighbours.shape[-1]:
            parts.append(layers.tanh(layers.linear("neighbours", bucket.neighbours, _NEIGHBOURS)))
        return parts

    @_once
    def _inputs(self) -> Tensor:
        layers, bucket = self._layers, self._bucket
        table = self._sizes.pieces, self._settings.embedding
        word, ends = bucket.pieces[..., :1], bucket.pieces[..., 1:]
        parts = [4 * layers.embed("pieces", word, table), 2 * layers.embed("pieces", ends, table)]
        return layers.dropout(layers.join([*parts, *self._from_counts]))

    def _both_ways(self, name: str, x: Tensor) -> Tensor:
        return self._layers.bilstm(name, x, self._bucket.lengths, self._settings.state)

    @_once
    def _lower(self) -> Tensor:
        return self._both_ways("lower", self._inputs)

    @_once
    def _lower_dropped(self) -> Tensor:
        return self._layers.dropout(self._lower)

    @_once
    def early_tag_scores(self) -> Tensor:
        """The lower layer's guess, which the upper one reads."""
        return self._layers.linear("early_tags", self._lower_dropped, self._sizes.tags)

    def _encoded(self) -> Tensor:
        layers = self._layers
        states, counted = layers.encode(self._bucket.pieces), layers.join(self._from_counts)
        if not counted.shape[-1]:
            return states
        return states + layers.linear("counted", counted, states.shape[-1], zero=True)

    @_once
    def _states(self) -> Tensor:
        layers = self._layers
        if self._settings.encoder:
            return layers.dropout(self._encoded())
        guessed = 4 * layers.linear("guessed", layers.softmax(self.early_tag_scores), _GUESSED)
        upper = self._both_ways("upper", layers.join([self._lower_dropped, guessed]))
        return layers.dropout(self._lower + upper)

    def _hidden(self, name: str, x: Tensor, size: int) -> Tensor:
        return self._layers.dropout(self._layers.relu(self._layers.linear(name, x, size)), 0.5)

    @_once
    def _for_words(self) -> Tensor:
        x = self._states
        if not self._settings.encoder:
            x = self._layers.join([x, self._inputs[..., : 2 * self._settings.embedding]])
        return self._hidden("words", x, self._settings.arc)

    def word_scores(self, output: str) -> Tensor:
        """[sentence, place, class], for `tags`, `feats`, `lemmas` or `tree_tags`."""
        return self._layers.linear(output, self._for_words, getattr(self._sizes, output))

    @_once
    def _pairs(self) -> Tensor:
        """[sentence, argument, head, unit]"""
        layers, bucket, size = self._layers, self._bucket, self._settings.pair
        units = 4 * layers.embed("distances", bucket.distances[..., None], (DISTANCES, size))[None]
        if bucket.pairs.shape[-1]:
            units = units + layers.linear("pairs", bucket.pairs, size)
        return layers.tanh(units)

    def _biaffine(self, name: str, argument: Tensor, head: Tensor) -> Tensor:
        wanted = self._layers.linear(f"{name}.biaffine", argument, head.shape[-1], zero=True)
        return self._layers.matmul(wanted, head.swapaxes(1, 2))

    def _weighed(self, name: str, units: Tensor, argument: Tensor, head: Tensor) -> Tensor:
        """The two words decide what each of their pair's units is worth."""
        layers, size = self._layers, self._settings.pair
        by_argument = layers.linear(f"{name}.by_argument", argument, size, zero=True)
        by_head = layers.linear(f"{name}.by_head", head, size, zero=True)
        return layers.weigh(units, by_argument, by_head)

    @_once
    def _roles(self) -> tuple[Tensor, Tensor]:
        size = self._settings.arc
        return self._hidden("argument", self._states, size), self._hidden(
            "head", self._states, size
        )

    @_once
    def first_arcs(self) -> Tensor:
        """[sentence, argument, head]"""
        weighed = self._weighed("first", self._pairs, *self._roles)
        return self._biaffine("first", *self._roles) + weighed + self._bucket.barred

    @_once
    def _likely(self) -> Tensor:
        return self._layers.softmax(self.first_arcs) * self._bucket.is_word[..., None]

    @_once
    def _in_tree(self) -> Tensor:
        """Each word's state, with those of its likely head and arguments."""
        layers, (argument, head) = self._layers, self._roles
        below = layers.matmul(self._likely.swapaxes(1, 2), argument)
        return layers.join([self._states, layers.matmul(self._likely, head) / 2, below / 4])

    @_once
    def _second_roles(self) -> tuple[Tensor, Tensor]:
        size = self._settings.arc
        argument = self._hidden("second.argument", self._in_tree, size)
        return argument, self._hidden("second.head", self._in_tree, size)

    @_once
    def marker_scores(self) -> Tensor:
        """[sentence, place, class]: whether the word is no preposition or the like, or is one."""
        return self._layers.linear("markers", self._for_words, _MARKERS)

    @_once
    def arcs(self) -> Tensor:
        scores = self.first_arcs + self._biaffine("second", *self._second_roles)
        if not self._bucket.pairs.shape[-1]:
            return scores
        return scores + self._through(self._pairs, self._marks)

    @_once
    def _marks(self) -> Tensor:
        """[sentence, marker, word]: the chance that one is the other's preposition."""
        return self._likely * self._layers.softmax(self.marker_scores)[..., 1:]

    def _through(self, units: Tensor, marks: Tensor) -> Tensor:
        """What each arc gets from the pair of its head and its argument's preposition."""
        through = self._layers.matmul(marks.swapaxes(1, 2), units.reshape(*units.shape[:2], -1))
        return self._weighed("through", through.reshape(units.shape), *self._second_roles)

    def gains_over(self, other: "Forward", is_mark: Tensor) -> Tensor:
        """What each arc gets from its own pairs' counts, beyond what those of `other` would give.

        The words' states stay as they are. Only the markers in `is_mark` are an arc's own.
        """
        units = self._pairs - other._pairs
        direct = self._weighed("first", units, *self._roles)
        return direct + self._through(units, self._marks * is_mark)

    def label_scores(self, heads: Tensor) -> Tensor:
        """[sentence, place, class]. `heads` has, flattened, the row of each word's head."""
        layers, size = self._layers, self._settings.arc
        own = self._hidden("label.argument", self._in_tree, size)
        head = layers.take(self._hidden("label.head", self._states, size), heads).reshape(own.shape)
        return layers.linear("labels", layers.join([own, head, own * head]), self._sizes.labels)

    @_once
    def _span_ends(self) -> tuple[Tensor, Tensor]:
        layers, size = self._layers, self._settings.span
        first = layers.linear("span.first", self._in_tree, size)
        return first, layers.linear("span.last", self._in_tree, size)

    @_once
    def _arc_sums(self) -> Tensor:
        """[sentence, argument, head, 1]: the expected number of arcs up to both places."""
        likely = self._layers.softmax(self.arcs) * self._bucket.is_word[..., None]
        return likely.cumsum(1).cumsum(2)[..., None]

    def span_scores(self, firsts: Tensor, lasts: Tensor) -> Tensor:
        """[span, class], from the rows of each span's first and last word."""
        layers, size = self._layers, self._settings.span
        opening, closing = map(layers.take, self._span_ends, (firsts, lasts))
        shape = layers.linear("span.shape", self._span_shapes(firsts, lasts), size)
        return layers.linear("phrases", layers.relu(opening + closing + shape), self._sizes.phrases)

    def _span_shapes(self, firsts: Tensor, lasts: Tensor) -> Tensor:
        """[span, number]. One arc enters a phrase, and none leaves it but from its head word."""
        layers, size = self._layers, self.arcs.shape[1]

        def arcs(last_head: Tensor, last_argument: Tensor) -> Tensor:
            return layers.take(self._arc_sums, last_argument * size + last_head)

        before, last, end = firsts % size - 1, lasts % size, (lasts // size + 1) * size - 1
        width = (lasts - firsts + 1)[:, None]
        from_left = arcs(before, lasts) - arcs(before, firsts - 1)
        inside = arcs(last, lasts) - arcs(last, firsts - 1) - from_left
        leftward = arcs(last, firsts - 1) - arcs(before, firsts - 1)
        leaving = arcs(last, end) - arcs(before, end) - inside
        entering = layers.floats(width) - inside
        counts = [entering - 1, from_left, leftward, leaving - leftward, layers.floats(width) / 8]
        return layers.tanh(layers.join([*counts, layers.floats(width) / 2 - 1])) * 2
