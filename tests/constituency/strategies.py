from hypothesis import strategies as st

from tests.support.trees import tree_of

_words = st.builds("({} {})".format, st.sampled_from(["DT", "NN", ","]), st.sampled_from("abc"))
_nodes = st.recursive(
    _words,
    lambda below: st.builds(
        lambda label, children: f"({label} {' '.join(children)})",
        st.sampled_from(["NP", "VP", "S", "NN"]),
        st.lists(below, min_size=1, max_size=4),
    ),
    max_leaves=12,
)
trees = st.lists(_nodes, min_size=1, max_size=3).map(lambda top: tree_of(f"( {' '.join(top)})"))
"""With unary chains, several children of the root, and a label that is also a tag."""
