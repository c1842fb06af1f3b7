"""A word's partners in each grammatical relation."""

from collections.abc import Sequence

import numpy as np
from pydantic import ConfigDict, Field

from headcount_client import Sketches
from headcount_client.answer import objects
from headcount_common.corpora.layers import LEMMA, NO_VALUE, WORD
from headcount_service.engine import neighbours
from headcount_service.engine.code_sets import ADD_LAYERS
from headcount_service.engine.collocates import Ranking, scores_of
from headcount_service.engine.fillers import spelled
from headcount_service.engine.measures import LOG_DICE
from headcount_service.engine.neighbours import IN_RELATION, RELATION, TOGETHER, USES, VALUE
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.errors import QueryError
from headcount_service.native.globs import ANY
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.conditions import MARK, OPENS, Test, escaped, parse_condition
from headcount_service.patterns.notation import TOKEN, Query, choices_of
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import PatternQuestion
from headcount_service.questions.question import ByLayer, MinCount
from headcount_service.questions.warming import Blanks
from headcount_service.store.columns import WORDS
from headcount_service.store.layers import Layer
from headcount_service.work import Work

_DEPREL = "deprel"
_LEFT_OUT = ("punct", NO_VALUE)
_ONE_TOKEN = 'a sketch is of one lemma, or of one condition such as [lemma="run" & upos="VERB"]'
_ROWS_A_PARTNER = 500


class SketchQuestion(PatternQuestion):
    """For each lemma, or condition on one token: its best partners in each relation, by logDice."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"queries": ["raise"], "k": 3}]})
    ANSWER = Sketches
    TOTAL = "total"

    k: int = Field(10, ge=1, description="The most partners to list in each relation.")
    min_count: MinCount = 1
    by: ByLayer = Field(None, description="The layer of the partners. By default, `lemma`.")

    def patterns(self, index: Index) -> Sequence[Query]:
        if not index.layers.has_heads or _DEPREL not in index.layers.names:
            raise QueryError(None, f"a sketch needs heads and relations; {ADD_LAYERS}")
        return [_as_condition(query, _lemmas(index)) for query in self.queries]

    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Sketches:
        nodes = [_condition_of(asked, position) for position in range(len(self.queries))]
        asked = asked.failing({at: _ONE_TOKEN for at, node in enumerate(nodes) if not node})
        layer, relations = index.layer(self.by or _lemmas(index)), index.layers[_DEPREL]
        search = Search(part, asked.batch, asked.programs, work, needs_positions=True)
        ranking = Ranking(0, 0, LOG_DICE, self.min_count, 0, of_arcs=True)
        totals, offsets, rows = neighbours.find_neighbours(
            search, ranking, self.k, layer, index.allowed(work), relations
        )
        work.charge_each(_ROWS_A_PARTNER * offsets[1:])
        owners = np.arange(search.size).repeat(np.diff(offsets))
        labels = objects(index.layers.spelled(relations, rows[:, RELATION] >> 1))
        order = np.lexsort((-rows[:, IN_RELATION], owners))
        order = order[~np.isin(labels[order], _LEFT_OUT)]
        rows, owners, labels = rows[order], owners[order], labels[order]
        words, partners = spelled(index.layers, rows[:, VALUE], layer)
        is_dependent, in_relation = rows[:, RELATION] & 1 == 1, rows[:, IN_RELATION].copy()
        arcs = zip(
            objects(nodes)[owners], labels, objects(words)[partners], is_dependent, strict=True
        )
        values = {
            "total": totals,
            "at_least": totals < 0,
            "offsets": offsets_of(np.bincount(owners, minlength=search.size)),
            "relation": labels + np.where(is_dependent, "_of", "").astype(object),
            "relation_count": in_relation,
            "partner": partners,
            "count": rows[:, TOGETHER].copy(),
            "partner_count": rows[:, USES].copy(),
            "score": scores_of(rows[:, VALUE : USES + 1].copy(), in_relation, ranking),
            "pattern": objects([_pattern_of(layer, *arc) for arc in arcs]),
        }
        return Sketches(values, words=words)

    @staticmethod
    def warm(blanks: Blanks) -> None:
        row, ranking = blanks.row, Ranking(0, 0, 0, 0, 0, False)
        gathering = neighbours.Gathering(
            blanks.layout, blanks.batch, ranking, WORDS, WORDS, row, blanks.flags
        )
        neighbours.rank_neighbours(
            blanks.reader, gathering, blanks.matches, blanks.rows, row, 0, blanks.meter
        )


def _lemmas(index: Index) -> str:
    """The words stand in for them where a treebank has none."""
    return LEMMA if LEMMA in index.layers.names else WORD


def _as_condition(query: Query, layer: str) -> Query:
    """`rais*|lift` becomes `[lemma="rais.*|lift"]`. Anything but one token stays as it is."""
    tokens = TOKEN.findall(query) if isinstance(query, str) else query
    if len(tokens) != 1 or not isinstance(token := tokens[0], str):
        return query
    if isinstance(query, str) and OPENS.match(token):
        return query
    choices = [token] if not isinstance(query, str) else choices_of(token)
    value = "|".join(escaped(choice).replace(ANY, ".*") for choice in choices)
    return f'[{layer}="{value}"]'


def _condition_of(asked: Resolved, position: int) -> str:
    match asked.grouped.get(position):
        case [((str(term),),)] if term.startswith(MARK):
            return term[1:]
    return ""


def _pattern_of(layer: Layer, node: str, relation: str, partner: str, is_dependent: bool) -> str:
    """It matches the dependent of each of these arcs."""
    test = f'{layer.name}="{escaped(partner)}"'
    if not isinstance(parse_condition(node), Test):
        node = f"({node})"
    dependent, head = (node, test) if is_dependent else (test, node)
    return f'[{dependent} & {_DEPREL}="{escaped(relation)}" & head.{head}]'
