"""`headcount serve-parser`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headcount.cli.options.common import Counts, Model
from headcount.cli.options.serving import Host, Open, Port, Tokens, Workers
from headcount.cli.output.streams import note

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from headcount_parser.http import PhraseModels


def serve_parser(
    model: Model = None,
    counts: Counts = None,
    grammar: Annotated[
        Path | None, typer.Option(help="For phrase trees. Default: the starter's, for English.")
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
    from headcount.counts import is_url, starter_folder
    from headcount.parsers import counts_for
    from headcount_common.serving import server
    from headcount_common.serving.app import beside
    from headcount_common.serving.settings import read_settings
    from headcount_parser import Parser
    from headcount_parser.dependency.parser import load_dependency_model
    from headcount_parser.http import parse_app

    access, settings = server.choose_access(host, tokens, is_open), read_settings()
    where = counts or (model and os.environ.get("HEADCOUNT_URL")) or str(starter_folder())
    is_folder = not is_url(where)

    loaded, phrases = load_dependency_model(model), _phrase_models(grammar, reranker)
    web = loaded.web or (phrases.reranker.extractor.web if phrases.reranker else None)
    with counts_for(web, model, where if web else counts, processes=1) or nullcontext() as client:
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


def _phrase_models(grammar: Path | None, reranker: Path | None) -> "PhraseModels":
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.rerank.model import Reranker
    from headcount_parser.errors import ModelError
    from headcount_parser.http import PhraseModels

    models = PhraseModels(Grammar.load(grammar), Reranker.load(reranker) if reranker else None)
    if models.reranker and models.reranker.origin and not grammar:
        try:
            models.reranker.origin.check_grammar(models.grammar)
        except ModelError:
            note(
                f"{reranker} was trained for another grammar than the starter's, and is not used. "
                "Name its grammar with --grammar"
            )
            return models._replace(reranker=None)
    return models
