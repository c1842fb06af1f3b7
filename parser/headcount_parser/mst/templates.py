"""The parser's feature templates. A model keeps a copy of those that it was trained with.

Roles: h the head, a the argument, s the sibling before a on the way out from h, g the head's head.
Attributes: `word`; `stem`, its first five letters; `tag`, the fine tag; `pos`, the coarse one;
`lead`, the function word that opens its phrase; `class` and `subclass`, from the counts.
"""

from headcount_parser.learning.features import Templates, joined, table

_CONTEXT = table("""
    h.pos h+1.pos a-1.pos a.pos, h-1.pos h.pos a-1.pos a.pos
    h.pos h+1.pos a.pos a+1.pos, h-1.pos h.pos a.pos a+1.pos
""")
_FINE_CONTEXT = table("""
    h.tag h+1.tag a.tag, h-1.tag h.tag a.tag, h.tag a-1.tag a.tag, h.tag a.tag a+1.tag
""")
_CROSSED = table("""
    h.pos a.pos verbs punctuations, h.tag a.tag like_head, h.pos a.pos like_head like_argument
    h.pos a.pos conjunctions verbs, h.pos a.pos nouns markers, h.tag a.pos a.lead verbs
""")

PRUNER = (
    *joined(table("h.tag a.tag, h.word a.pos, h.pos a.word, h.pos a.pos a.lead"), "dir dist"),
    *joined(_CONTEXT + _FINE_CONTEXT + _CROSSED, "dir"),
    *joined(table("h.tag h.lead a.pos, h.pos h.verbs_before a.pos a.verbs_before"), "dir"),
    *joined(table("h.pos h+1.pos h+2.pos a.pos, h.pos a.pos a+1.pos a+2.pos"), "dir"),
)

_MCDONALD = table("""
    h.word h.tag, h.word, h.tag, a.word a.tag, a.word, a.tag
    h.word h.tag a.word a.tag, h.tag a.word a.tag, h.word h.tag a.tag
    h.word a.word, h.tag a.tag, h.pos a.pos, h.word a.pos, h.pos a.word
    h.stem a.stem, h.stem a.pos, h.pos a.stem
    h.tag h+1.tag a-1.tag a.tag, h-1.tag h.tag a-1.tag a.tag
    h.tag h+1.tag a.tag a+1.tag, h-1.tag h.tag a.tag a+1.tag
""")
ARCS = (
    *joined(_MCDONALD + _CONTEXT + _FINE_CONTEXT + _CROSSED, "dir", "dir dist"),
    *joined(
        table("""
        h.pos a.pos a.lead, h.word a.pos a.lead, h.stem a.lead, h.pos a.lead a.word
        h.tag h.lead a.tag a.lead, h.pos h.lead a.pos, h.pos a.pos a.lead like_head
        h.pos h-1.word a.pos, h.pos h+1.word a.pos, h.pos a-1.word a.pos, h.pos a.pos a+1.word
        h.pos h+1.pos h+2.pos a.pos, h-2.pos h-1.pos h.pos a.pos
        h.pos a.pos a+1.pos a+2.pos, h.pos a-2.pos a-1.pos a.pos
        h.shape h.pos a.shape a.pos, h.suffix2 h.pos a.suffix2 a.pos
        h.suffix3 a.tag, h.tag a.suffix3
        h.pos h.verbs_before a.pos a.verbs_before, h.pos h.verbs_after a.pos a.verbs_after
        h.pos a.pos enclosures, h.pos a.pos a.lead same_word
        """),
        "dir",
    ),
)
BETWEEN = table("h.pos between a.pos dir, h.tag between a.tag dir")

SIBLINGS = joined(
    table("""
    h.tag s.tag a.tag, h.pos s.pos a.pos, s.tag a.tag, s.word a.word, s.word a.tag, s.tag a.word
    h.pos s.pos a.pos apart, s.tag a.tag apart
    h.word s.pos a.pos, h.pos s.word a.pos, h.pos s.pos a.word
    h.pos s.pos s.lead a.pos a.lead, h.pos s.pos a-1.pos a.pos, h.pos s.pos s+1.pos a.pos
    h.pos s-1.pos s.pos a.pos, h.pos s.pos a.pos a+1.pos
    h.class s.pos a.pos, h.subclass s.pos a.pos, h.pos s.class a.class
    """),
    "dir",
)
GRANDPARENTS = joined(
    table("""
    g.tag h.tag a.tag, g.pos h.pos a.pos, g.word h.pos a.pos, g.pos h.word a.pos
    g.pos h.pos a.word, g.tag h.tag a.word, g.word a.word, g.pos h.word a.word
    g.pos h.pos h.lead a.pos a.lead
    g.class h.pos a.word, g.class h.class a.pos
    """),
    "dir g_dir",
)
GRAND_SIBLINGS = joined(
    table("g.pos h.pos s.pos a.pos, g.pos h.tag s.tag a.tag, g.pos h.pos s.word a.pos"),
    "dir g_dir",
)

LABELS = (
    *table("dir, h.pos a.pos dir, a.word dir"),
    *joined(
        table("""
        a.tag, h.tag a.tag, h.pos a.pos dist, h.word a.pos, h.pos a.word, h.word a.word
        h.stem a.pos a.lead, a.suffix2 a.pos, a.suffix3, h.suffix3 a.pos, h.shape a.shape a.pos
        a-1.tag a.tag, a.tag a+1.tag, a-1.word a.pos, a.pos a+1.word, h-1.tag h.tag a.pos
        h.tag h+1.tag a.pos, g.pos h.pos a.pos, g.word a.pos, h.lead h.pos a.pos
        s.tag a.tag h.pos, s.word a.pos, n.tag a.tag h.pos, n.word a.pos, s.pos n.pos a.pos h.pos
        l.word a.pos h.pos, l.tag a.tag h.pos, l.word h.word, l.word a.word, r.tag a.tag h.pos
        m.word a.pos h.pos, m.word h.word, m.word a.word, m.tag a.tag h.tag
        a.children a.pos h.pos, h.children a.pos h.pos, a.auxiliary_word a.tag h.pos
        h.auxiliary_word h.tag a.pos, a.left_children a.pos h.pos, h.left_children h.tag a.pos
        a.class h.pos, a.subclass h.pos, h.class a.pos, h.subclass a.pos, h.class a.class
        h.subclass m.word
        """),
        "dir",
    ),
)


def usable(templates: Templates, *, classes: bool) -> Templates:
    """Without word classes, the templates that need none."""
    return tuple(template for template in templates if classes or "class" not in template)
