"""From a path or a starter's name to a model, by the kind that its file names.

Each kind's code is imported only for a model of that kind, so that a command starts sooner.
"""

from headcount_parser.errors import ModelError
from headcount_parser.learning.model_files import STARTER_NETWORK, Where, kind_of, model_path
from headcount_parser.models import DependencyModel, PhraseModel
from headcount_parser.network.model import KIND as NETWORK
from headcount_parser.network.model import Network
from headcount_parser.network.phrases import check_phrases


def load_dependency_model(where: Where | None = None) -> DependencyModel:
    """By default, the starter's network."""
    path = model_path(where or STARTER_NETWORK)
    if kind_of(path) == NETWORK:
        network = Network.load(path)
        if not network.classes.has_dependencies:
            raise ModelError(
                f"{path} is a network of phrases; use it with `parse --phrases`, "
                "`serve-parser --grammar`, or `load_phrase_parser` in Python"
            )
        return network
    from headcount_parser.mst.model import MstModel

    return MstModel.load(path)


def load_phrase_model(where: Where | None = None, reranker: Where | None = None) -> PhraseModel:
    """By default, the starter's network. A reranker named alone gets the starter's grammar."""
    path = model_path(where or ("starter-grammar" if reranker else "starter-phrases"))
    if kind_of(path) == NETWORK:
        if reranker:
            raise ModelError("a reranker chooses among a grammar's trees; a network takes none")
        network = Network.load(path)
        check_phrases(network)
        return network
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.model import GrammarModel
    from headcount_parser.constituency.rerank.model import Reranker

    return GrammarModel(Grammar.load(path), Reranker.load(reranker) if reranker else None)
