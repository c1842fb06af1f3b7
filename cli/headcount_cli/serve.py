"""`headcount serve` and `serve-parser`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headcount_cli.counts import connect, starter_folder
from headcount_cli.options import Counts, Model
from headcount_cli.output import note

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from headcount_parser.http import PhraseModels

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")]
Workers = Annotated[int, typer.Option(min=1, max=256, help="Processes for heavy requests.")]
Tokens = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Let in only the people in this file of `headcount tokens`."),
]
Open = Annotated[bool, typer.Option("--open", help="Let everyone in, on any address.")]


def serve(
    indexes: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INDEX...",
            help="Index folders, or libraries of them. Default: the starter.",
            show_default=False,
        ),
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8470,
    workers: Workers = 2,
    tokens: Tokens = None,
    is_open: Open = False,
) -> None:
    """Serve counts over HTTP, with a query page at /.

    Example: headcount serve wiki books --host 0.0.0.0 --tokens tokens.json
    """
    from headcount_service import http

    folders = indexes or [starter_folder()]
    http.serve(folders, host=host, port=port, workers=workers, tokens=tokens, is_open=is_open)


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
    from headcount_parser import Parser
    from headcount_parser.dependency.model import DependencyModel
    from headcount_parser.http import parse_app
    from headcount_serving import server
    from headcount_serving.app import beside
    from headcount_serving.settings import read_settings

    access, settings = server.choose_access(host, tokens, is_open), read_settings()
    where = counts or (model and os.environ.get("HEADCOUNT_URL")) or str(starter_folder())
    is_folder = "://" not in where

    loaded, phrases = DependencyModel.load(model), _phrase_models(grammar, reranker)
    web = loaded.web or (phrases.reranker and phrases.reranker.extractor.web)
    if counts and not web:
        note(f"{model} was trained without counts, and does not use {counts}")

    counting = connect(where, fingerprint=web.fingerprint, processes=1) if web else nullcontext()
    with counting as client:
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
    from headcount_parser.errors import ModelError
    from headcount_parser.grammar.model import Grammar
    from headcount_parser.http import PhraseModels
    from headcount_parser.rerank.model import Reranker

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
