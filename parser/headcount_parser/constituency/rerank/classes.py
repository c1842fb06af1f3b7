"""Features of the word classes that the counts give, which tell where a rare word fits in a tree.

Roles are those of the configurational features. A node's `class` is that of its head word.
"""

from headcount_parser.learning.features import table

TEMPLATES = {
    "Word": table("""
        n.class n.label, n.subclass n.label, n.subclass n.label p.label
        n.class n.label p.label g.label
    """),
    "HeadMod": table("""
        p.label h.class n.label side, p.label h.label n.class n.label side
        p.label h.subclass n.label side, p.label n.label n.subclass side
        p.label h.class n.label n.class side, h.class n.word object.class
        h.subclass n.word object.coarse, h.coarse n.word object.subclass
    """),
    "Rule": table("n.rule n.class"),
    "WordEdges": table("""
        n.label first.class, n.label last.class
        n.label before.class first.class, n.label last.class after.class
        n.label n.length before.class, n.label n.length after.class
    """),
}
