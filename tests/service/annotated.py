"""A small annotated corpus, patterns over its layers, and what they match by brute force."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import product

from hypothesis import strategies as st

LEXICON = {
    "give": (["give", "gave", "Given"], ["VERB"]),
    "part": (["part", "parts"], ["NOUN", "VERB"]),
    "to": (["to", "To"], ["PART", "ADP"]),
    "colour": (["colour", "color"], ["NOUN"]),
    "café": (["café", "Cafés"], ["NOUN"]),
    "the": (["the", "The"], ["DET"]),
    "see": (["saw", "see"], ["VERB"]),
    "saw": (["saw"], ["NOUN"]),
    ",": ([","], ["PUNCT"]),
    "a|b": (["a|b"], ["X"]),
}
RELATIONS = ["obj", "iobj", "nsubj", "nmod:poss", "punct"]
FIELDS = {"genre": ["news", "blog", "old fiction", None], "year": [1988, 1995, 1999, 2004, None]}


@dataclass(eq=False)
class Token:
    layers: dict
    is_mark: bool = False
    head: "Token | None" = None
    children: list = field(default_factory=list)
    is_joined: bool = False

    def __getitem__(self, layer):
        return self.layers["word" if self.is_mark else layer]

    @property
    def is_word(self):
        return not self.is_mark and self["word"] != ","


@dataclass(eq=False)
class Sentence:
    document: str
    fields: dict
    tokens: list
    """With its marks."""

    @property
    def words(self):
        return self.tokens[1:-1]


def corpus(seed, documents=12, longest=9):
    chance, sentences = random.Random(seed), []
    for number in range(documents):
        fields = {name: chance.choice(values) for name, values in FIELDS.items()}
        for _ in range(chance.randint(1, 8)):
            tokens = _tokens(chance, chance.randint(1, longest))
            sentences.append(Sentence(f"d{number}", fields, tokens))
    return sentences


def _tokens(chance, size):
    tokens = []
    for lemma in chance.choices(list(LEXICON), range(len(LEXICON), 0, -1), k=size):
        word, tag = map(chance.choice, LEXICON[lemma])
        layers = {"word": word, "lemma": lemma, "upos": tag, "xpos": tag[0] + word[-1].upper()}
        layers["feats"] = chance.choice(["_", "Number=Sing", "Number=Plur|Tense=Past"])
        tokens.append(Token(layers | {"deprel": "root"}, is_joined=chance.random() < 0.2))
    attached = chance.sample(tokens, size)
    for place, token in enumerate(attached[1:], 1):
        token.head, token.layers["deprel"] = (
            chance.choice(attached[:place]),
            chance.choice(RELATIONS),
        )
        token.head.children.append(token)
    return [Token({"word": "<S>"}, True), *tokens, Token({"word": "</S>"}, True)]


def as_conllu(sentences):
    lines, document = [], None
    for sentence in sentences:
        if sentence.document != document:
            lines.append(f"# newdoc id = {(document := sentence.document)}")
            lines += [f"# {name} = {value}" for name, value in sentence.fields.items() if value]
        for number, token in enumerate(sentence.words, 1):
            cells = [token[layer] for layer in ("word", "lemma", "upos", "xpos", "feats")]
            head = sentence.tokens.index(token.head) if token.head else 0
            misc = "SpaceAfter=No" if token.is_joined else "_"
            lines.append("\t".join(map(str, [number, *cells, head, token["deprel"], "_", misc])))
        lines.append("")
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Condition:
    text: str
    holds: object = field(compare=False, repr=False)


def _test(layer, value, sign="=", flags=""):
    expression = re.compile(value, re.IGNORECASE if flags else 0)
    text = f'{layer}{sign}"{value}"{flags}'
    return Condition(text, lambda token: bool(expression.fullmatch(token[layer])) == (sign == "="))


def _joined(mark, parts):
    text, combine = f" {mark} ".join(part.text for part in parts), all if mark == "&" else any
    return Condition(f"({text})", lambda token: combine(part.holds(token) for part in parts))


def _negated(part):
    return Condition(f"!{part.text}", lambda token: not part.holds(token))


def _of_head(part):
    return Condition(f"head.{part.text}", lambda token: bool(token.head) and part.holds(token.head))


def _of_child(part):
    return Condition(f"child.{part.text}", lambda token: any(map(part.holds, token.children)))


_VALUES = {
    "word": ["the", "saw", "colou?r", "g.ve.*", "to|part", r"a\|b", ".*s", r"caf\w+", ".*", "zzz"],
    "lemma": ["give", "part", "see|saw", "c.*", "café", "[a-p]+", "THE", "zzz"],
    "upos": ["VERB", "NOUN", "PART", "P.*", "DET|ADP", "noun"],
    "xpos": ["N.*", "VE"],
    "feats": [".*Tense=Past.*", "_"],
    "deprel": ["obj", "i?obj", "nmod:poss", "root"],
}


def conditions(layers):
    tests = st.sampled_from(layers).flatmap(
        lambda layer: st.builds(
            _test,
            st.just(layer),
            st.sampled_from(_VALUES[layer]),
            st.sampled_from(["=", "=", "=", "!="]),
            st.sampled_from(["", "", "%c"]),
        )
    )
    wrappers = [_negated, _of_head, _of_child] if "deprel" in layers else [_negated]

    def extended(parts):
        joined = st.builds(_joined, st.sampled_from("&|"), st.lists(parts, min_size=2, max_size=3))
        return st.one_of(joined, *(parts.map(wrap) for wrap in wrappers))

    return st.recursive(tests, extended, max_leaves=4)


@dataclass(frozen=True)
class Slot:
    holds: object
    kind: str
    """A `term` is part of fillers and variants, and a `wildcard` of fillers."""


@dataclass(frozen=True)
class Pattern:
    text: str
    shapes: tuple = field(repr=False)
    """Each is a tuple of slots."""


def _slot(text, holds, kind):
    return Pattern(text, ((Slot(holds, kind),),))


def _words(choices, kind):
    return _slot("|".join(choices), lambda token: token["word"] in choices, kind)


def _condition(condition):
    holds = condition.holds
    return _slot(f"[{condition.text}]", lambda token: not token.is_mark and holds(token), "term")


def _in_a_row(parts):
    shapes = (sum(chosen, ()) for chosen in product(*(part.shapes for part in parts)))
    return Pattern(" ".join(part.text for part in parts), tuple(shapes))


def _group(parts):
    shapes = tuple(shape for part in parts for shape in part.shapes)
    return Pattern(f"({'|'.join(part.text for part in parts)})", shapes)


def _repeated(part, least, more):
    each = (_in_a_row([part] * times).shapes for times in range(least, least + more + 1))
    return Pattern(f"{part.text}{{{least},{least + more}}}", sum(each, ()))


def patterns(layers=tuple(_VALUES), longest=6):
    words = st.sampled_from(["give", "the", "to", "part", "saw", ",", "zzz", "<S>", "</S>"])
    wildcard = st.just(_slot("*", lambda token: True, "wildcard"))
    tested = conditions(layers).map(_condition)
    terms = st.lists(words, min_size=1, max_size=1).map(lambda one: _words(one, "term"))
    ways = st.lists(terms | tested, min_size=1, max_size=2).map(_in_a_row)
    groups = st.lists(ways, min_size=2, max_size=3).map(_group)
    items = st.one_of(
        words.map(lambda word: _words([word], "literal")),
        st.lists(words, min_size=2, max_size=3, unique=True).map(lambda some: _words(some, "term")),
        tested,
        tested,
        wildcard,
        groups,
        st.builds(
            _repeated, terms | tested | wildcard | groups, st.integers(0, 1), st.integers(1, 2)
        ),
    )
    return (
        st.lists(items, min_size=1, max_size=3)
        .map(_in_a_row)
        .filter(lambda found: len(found.shapes) <= 60)
        .filter(lambda found: all(1 <= len(shape) <= longest for shape in found.shapes))
    )


@dataclass(frozen=True)
class Match:
    sentence: Sentence
    start: int
    shape: tuple

    @property
    def end(self):
        return self.start + len(self.shape)

    def filler(self, layer):
        slots = zip(self.shape, self.sentence.tokens[self.start :], strict=False)
        return tuple(token[layer] for slot, token in slots if slot.kind != "literal")


def matches(sentences, pattern):
    """Each run of tokens once, with the first shape that fits it."""
    found = {}
    for sentence, shape in product(sentences, pattern.shapes):
        for start in range(len(sentence.tokens) - len(shape) + 1):
            if all(
                s.holds(token) for s, token in zip(shape, sentence.tokens[start:], strict=False)
            ):
                found.setdefault((sentence, start, len(shape)), Match(sentence, start, shape))
    return list(found.values())


def commonest(items):
    return sorted(Counter(items).items(), key=lambda item: (-item[1], item[0]))
