"""An explanation's part for the pairs, against a parse with an index that has them by chance."""

from dataclasses import replace

import numpy as np
import pytest

import headcount
from headcount_parser import Parser, Sentence, explain
from headcount_service.indexing import BuildSettings, import_counts
from headcount_service.read.tables.exporting import export_rows

PHRASE = 6


def without_detours(parser):
    """The same network, but counts no longer sway the words' states, or their second roles."""
    weights, added = dict(parser.model.weights), 2 * parser.model.settings.arc
    weights["neighbours"] = np.zeros_like(weights["neighbours"])
    for name in ("second.argument", "second.head"):
        weights[name] = np.pad(weights[name][:, :-added], [(0, 0), (0, added)])
    return Parser(replace(parser.model, weights=weights), parser.client)


def check_the_pairs_part(parser, index, words, folder):
    """For a toy sentence, and a model that makes no vectors of the counts."""
    arc = explain(parser, Sentence.of(words))[PHRASE]
    shown = [query for query in arc.chosen.queries + arc.rival.queries if query.frequency]
    chance = {_shape(query.slots): round(query.expected) for query in shown}
    folder.mkdir()
    with (folder / "rows.tsv").open("w") as table:
        for row in export_rows(index):
            ngram = row.split("\t")[0]
            if _shape(ngram.split()) not in chance:
                table.write(row)
            elif count := chance[_shape(ngram.split())]:
                table.write(f"{ngram}\t{count}\n")
                chance[_shape(ngram.split())] = 0
    import_counts([folder / "rows.tsv"], folder / "index", BuildSettings(lowercase=True))
    with headcount.connect(folder / "index") as client:
        web = replace(parser.model.web, fingerprint=client.info().fingerprint)
        robbed = Parser(replace(parser.model, web=web), client)
        other = explain(robbed, Sentence.of(words))[PHRASE]
    assert {other.chosen.head, other.rival.head} == {arc.chosen.head, arc.rival.head}
    left = other.margin if other.chosen.head == arc.chosen.head else -other.margin
    assert arc.parts.pair_counts == pytest.approx(arc.margin - left, rel=0.05)
    assert abs(arc.parts.pair_counts) > 0.1


def _shape(ngram):
    return ngram[0], ngram[-1], len(ngram)
