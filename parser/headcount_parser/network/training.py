"""Training, from a treebank and any silver text to a network."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from headcount_client import Client
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_parser.arrays import Floats
from headcount_parser.learning.model_files import check_destination, load_model, save_model
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.treebanks import Report, are_projective, head_positions
from headcount_parser.network.classes import Analysis, Classes, Lesson
from headcount_parser.network.counts import NetworkCounts, letter_case
from headcount_parser.network.course import Course
from headcount_parser.network.encoder import check_extra
from headcount_parser.network.examples import answers_of
from headcount_parser.network.model import Network
from headcount_parser.network.settings import Settings
from headcount_parser.network.silver import Silver
from headcount_parser.network.spelling import Spelling, chances_of_hiding
from headcount_parser.web_features.coverage import checked_against_counts
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.overlap import Overlap
from headcount_parser.web_features.vectors import learn_vectors

_CHECKPOINT = "network checkpoint"
# The words to read in all, and the fewest and the most passes.
_TREEBANK_ALONE, _WITH_SILVER, _WITH_ENCODER = (4.5e6, 8, 80), (2e7, 2, 80), (8e5, 3, 20)
_FEWEST_STEPS_A_PASS = 20
_RANKED_WORDS = 10_000
_STEPS_SHOWN = 1000
_MOST_STRANGE = 0.5


@dataclass(frozen=True)
class _Checkpoint:
    job: str
    state: dict[str, Floats]
    rounds: int = 0


def train_network(
    treebank: Sequence[Analysis],
    client: Client | None,
    settings: Settings,
    *,
    silver: Iterable[Analysis] = (),
    score: Callable[[Network], str] | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    report: Report = lambda fact: None,
) -> Network:
    """`score` is reported after each pass. The same call goes on from `checkpoint`."""
    check_extra("training a network", "torch", *(["transformers"] if settings.encoder else []))
    from headcount_parser.network.optimizing import Optimizer

    pretrained = None
    if settings.encoder:
        from headcount_parser.network.pretrained import TorchEncoder

        progress("Loading the encoder", 0, 0)
        pretrained = TorchEncoder.fetch(settings.encoder)
    classes = Classes.learn(treebank)
    lessons = list(map(classes.lesson, treebank))
    # The usual folder for temporary files may be in memory.
    with tempfile.TemporaryFile(dir=checkpoint and checkpoint.parent) as scratch:
        stored = Silver(silver, classes, scratch)
        _check_silver(stored, report)
        settings = _settled(settings, treebank, lessons, stored)
        encoder = pretrained.encoder if pretrained else None
        network = Network(settings, None, None, classes, {}, encoder)
        network, course = _prepared(network, client, lessons, stored, progress, report)
        optimizer = Optimizer(settings, network.sizes, pretrained, course.specimen())
        job, first = _digest(network, lessons, stored), 0
        if saved := _resumable(checkpoint, job):
            optimizer.restore(saved.state)
            first = saved.rounds
            report(f"Going on from pass {first / stored.rounds:.3g}, in {checkpoint}")
        del saved
        for number in range(first, course.rounds):
            for done in optimizer.learn(number, course.round(number)):
                progress("Training the network", int(done * _STEPS_SHOWN), _STEPS_SHOWN)
            if checkpoint:
                state = _Checkpoint(job, optimizer.state(), number + 1)
                save_model(checkpoint, _CHECKPOINT, 1, state, compress=False)
            passes, part = divmod(number + 1, stored.rounds)
            if score and not part:
                scores = score(replace(network, weights=optimizer.weights()))
                report(f"Pass {passes} of {settings.passes}: {scores}")
    return replace(network, weights=optimizer.weights())


def _check_silver(silver: Silver, report: Report) -> None:
    if silver.strange_words > _MOST_STRANGE * silver.words:
        raise HeadcountError(
            f"{silver.strange_words / silver.words:.0%} of the silver words have tags that the "
            "treebank lacks; parse the text with a model that was trained on this treebank"
        )
    if silver.words:
        report(f"Read {silver.words:,} words of silver text")
    if silver.strange_words:
        report(
            f"{silver.strange_words:,} of them have tags that the treebank lacks, and teach none"
        )


def _settled(
    settings: Settings, treebank: Sequence[Analysis], lessons: Sequence[Lesson], silver: Silver
) -> Settings:
    gold = sum(len(lesson.words) for lesson in lessons)
    words, usual = gold + silver.words, _WITH_SILVER if silver.words else _TREEBANK_ALONE
    to_read, fewest, most = _WITH_ENCODER if settings.encoder else usual
    projective = settings.projective
    if projective is None:
        projective = are_projective([sentence for sentence, _ in treebank if sentence])
    return replace(
        settings,
        projective=projective,
        passes=settings.passes or min(max(round(to_read / words), fewest), most),
        batch_words=min(settings.batch_words, max(words // _FEWEST_STEPS_A_PASS, 50)),
        dropout=settings.dropout * _need_of_noise(gold, silver),
    )


def _need_of_noise(treebank_words: int, silver: Silver) -> float:
    """1 for a treebank alone. The more text there is, the less of it can be learnt by heart."""
    return float((treebank_words / (treebank_words + silver.words)) ** 0.5)


def _prepared(
    network: Network,
    client: Client | None,
    lessons: Sequence[Lesson],
    silver: Silver,
    progress: Progress,
    report: Report,
) -> tuple[Network, Course]:
    """The network with its vocabulary and its counts, and what it is to read."""
    sentences = [lesson.words for lesson in lessons]
    sample = [lesson.words for lesson in silver.lessons(silver.sample())]
    tokens, seen = Tokens(sentences), Tokens(sentences + sample)
    hiding = overlap = None
    if not network.encoder:
        spelling = Spelling.learn(seen)
        hiding = chances_of_hiding(spelling.rows(seen), spelling.size)
        hiding *= _need_of_noise(len(tokens.words), silver)
        network = replace(network, spelling=spelling)
    if client:
        progress("Reading the counts", 0, 0)
        places = answers_of(lessons, tokens).heads[tokens.words].clip(0)
        tokens = checked_against_counts(client, tokens, head_positions(tokens, places), report)
        network = replace(network, web=_learn_counts(client, seen, network.settings))
        if overlap := Overlap.find(client, Tokens(sample[::10]), is_likely=True):
            report(overlap.remark("the silver"))
    return network, Course(network, client, lessons, tokens, hiding, silver, overlap)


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


def _digest(network: Network, lessons: Sequence[Lesson], silver: Silver) -> str:
    counts = network.web and network.web.fingerprint
    job = network.settings, counts, network.encoder, network.classes, lessons, silver.digest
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
