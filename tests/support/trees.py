from headcount_parser.formats.brackets import trees_in


def tree_of(text):
    """The one tree that the text holds."""
    ((_, tree),) = list(trees_in(enumerate(text.split("\n"), 1), "the text"))
    return tree
