"""`headcount serve-parser`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headcount.cli.options.common import Counts, IndexName, Model, OtherCounts
from headcount.cli.options.serving import Host, Open, Port, Tokens, Workers
from headcount.cli.output.streams import note

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from headcount_parser.constituency.parser import PhraseModels
    from headcount_parser.web_features.trained import TrainedCounts


def serve_parser(
    model: Model = None,
    counts: Counts = None,
    index: IndexName = None,
    other_counts: OtherCounts = False,
    grammar: Annotated[
        Path | None, typer.Option(help="A grammar or network of phrases. Default: the starter's.")
    ] = None,
    reranker: Annotated[
        Path | None, typer.Option(help="The grammar's reranker, trained with the same counts.")
    ] = None,
    counts_page: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where browsers find the counts. Default: at --counts."),
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8471,
    workers: Workers = 2,
    tokens: Tokens = None,
    is_open: Open = False,
) -> None:
    """Serve parses over HTTP, with a page at / that draws them.

    Example: headcount serve-parser --model english.model --counts http://127.0.0.1:8470
    """
    from headcount.counts import is_url
    from headcount.parsers import counts_for, model_path, place_of_counts, with_other_counts
    from headcount_common.serving import server
    from headcount_common.serving.app import beside
    from headcount_common.serving.settings import read_settings
    from headcount_parser import Parser
    from headcount_parser.dependency.parser import load_dependency_model
    from headcount_parser.http import parse_app
    from headcount_parser.network.model import Network

    access, settings = server.choose_access(host, tokens, is_open), read_settings()
    loaded = load_dependency_model(model_path(model))
    phrases = _phrase_models(model_path(grammar), model_path(reranker), loaded.web)
    where = place_of_counts(model, counts, any_version=other_counts)
    is_folder, web = not is_url(where), loaded.web or phrases.web
    opened = counts_for(web, model, counts, index=index, processes=1, any_version=other_counts)
    with opened or nullcontext() as client:
        if other_counts and loaded.web:
            loaded = with_other_counts(loaded, client)
        if other_counts and isinstance(phrases.first, Network):
            phrases = phrases._replace(first=with_other_counts(phrases.first, client))
        parser = Parser(loaded, client)

        def make_app() -> "ASGIApp":
            page = counts_page or ("counts/" if is_folder else where)
            app = parse_app(parser, phrases, access, settings, processes=workers, counts_page=page)
            if not (is_folder and parser.client):
                return app
            # The parser's private service is closed to browsers, so the page links to this one.
            from headcount_service.http.app import count_app

            return beside(app, "/counts", count_app([Path(where)], access, settings, 1))

        server.serve(make_app, host, port, settings)


def _phrase_models(
    grammar: Path | None, reranker: Path | None, counts: "TrainedCounts | None"
) -> "PhraseModels":
    """By default the starter's network where its counts are in use, and else its grammar."""
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.parser import PhraseModels
    from headcount_parser.errors import ModelError
    from headcount_parser.network.model import STARTER_PHRASE_NETWORK

    if counts and not (grammar or reranker):
        models = PhraseModels.load(STARTER_PHRASE_NETWORK, None)
        if models.web and models.web.fingerprint == counts.fingerprint:
            return models
    models = PhraseModels.load(grammar, reranker)
    if models.reranker and models.reranker.origin and not grammar:
        try:
            models.reranker.origin.check_grammar(Grammar.load())
        except ModelError:
            note(
                f"{reranker} was trained for another grammar than the starter's, and is not used. "
                "Name its grammar with --grammar"
            )
            return models._replace(reranker=None)
    return models
