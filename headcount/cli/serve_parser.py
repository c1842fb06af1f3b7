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

    from headcount_parser.models import DependencyModel, PhraseModel

# Under a second of pauses. Callers try again themselves, and the two waits would multiply.
RETRIES_OF_COUNTS = 3


def serve_parser(
    model: Model = None,
    counts: Counts = None,
    index: IndexName = None,
    other_counts: OtherCounts = False,
    grammar: Annotated[
        Path | None, typer.Option(help="A grammar or network of phrases, if not the model.")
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
    from headcount.parsers import counts_for, place_of_counts
    from headcount_client import Client
    from headcount_common.serving import server
    from headcount_common.serving.app import beside
    from headcount_common.serving.settings import read_settings
    from headcount_parser import Parser, PhraseParser
    from headcount_parser.http import parse_app
    from headcount_parser.parsing.loading import load_dependency_model

    access, settings = server.choose_access(host, tokens, is_open), read_settings()
    of_dependencies = load_dependency_model(model)
    of_phrases = _phrase_model(grammar, reranker, of_dependencies)
    where = place_of_counts(model, counts, any_version=other_counts)
    is_folder, web = not is_url(where), of_dependencies.web or of_phrases.web
    if web and not is_folder:
        fingerprint = None if other_counts else web.fingerprint
        opened: Client | None = Client(
            where, index=index, fingerprint=fingerprint, retries=RETRIES_OF_COUNTS
        )
    else:
        opened = counts_for(web, model, counts, index=index, processes=1, any_version=other_counts)
    with opened or nullcontext() as client:
        parser = Parser(of_dependencies, client, other_counts=other_counts)
        phrases = PhraseParser(of_phrases, client, other_counts=other_counts)

        def make_app() -> "ASGIApp":
            page = counts_page or ("counts/" if is_folder else where)
            app = parse_app(parser, phrases, access, settings, processes=workers, counts_page=page)
            if not (is_folder and parser.client):
                return app
            # The parser's private service is closed to browsers, so the page links to this one.
            from headcount_service.http.app import count_app

            return beside(app, "/counts", count_app([Path(where)], access, settings, 1))

        server.serve(make_app, host, port, settings)


def _phrase_model(
    grammar: Path | None, reranker: Path | None, of_dependencies: "DependencyModel"
) -> "PhraseModel":
    """The starter's grammar, which needs no counts, stands in for a default that does not fit."""
    from headcount_parser.constituency.rerank.origin import WrongGrammarError
    from headcount_parser.network.model import Network
    from headcount_parser.parsing.loading import load_phrase_model

    if grammar:
        return load_phrase_model(grammar, reranker)
    if not reranker and isinstance(of_dependencies, Network) and of_dependencies.classes.phrases:
        return of_dependencies
    counts = of_dependencies.web
    try:
        model = load_phrase_model(None, reranker)
    except WrongGrammarError:
        note(
            f"{reranker} was trained for another grammar than the starter's, and is not used. "
            "Name its grammar with --grammar"
        )
    else:
        if reranker or (counts and model.web and model.web.fingerprint == counts.fingerprint):
            return model
    return load_phrase_model("starter-grammar")
