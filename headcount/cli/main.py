"""The entry point: gathers the commands, and turns errors into messages.

Command modules import their heavy dependencies inside each command, so `--help` answers at once.
"""

import io
import sys
from itertools import takewhile
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from headcount.cli import (
    attach,
    build,
    collocates,
    compare,
    demo,
    eval,
    examples,
    explain,
    export,
    features,
    grammar,
    import_,
    indexes,
    keywords,
    overlap,
    parse,
    query,
    rerank,
    serve,
    serve_parser,
    sweep,
    tokens,
    train,
    trees,
    verify,
)
from headcount_common.errors import HeadcountError

_JOBS = {
    "Ask about counts": "demo query collocates examples compare keywords overlap",
    "Make and keep indexes": "build import export verify",
    "Parse": "parse explain attach train eval",
    "Run a server": "serve serve-parser indexes tokens",
    "Research tools, after Bansal and Klein (2011)": "sweep features grammar rerank trees",
}
_ONE_INPUT_EACH = {
    "--counts": "use `headcount compare`, or merge them with `headcount import A B --out BOTH`",
    "--file": "join the files first",
}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(limit=200))
                        for name in names.split()
                    ]
                )

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of an option that is given twice, the parser would silently keep the last."""
        names = [arg.partition("=")[0] for arg in takewhile(lambda arg: arg != "--", args)]
        for option, remedy in _ONE_INPUT_EACH.items():
            if names.count(option) > 1 and (names[0], option) != ("compare", "--counts"):
                ctx.fail(f"{option} may be given only once; {remedy}")
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Commands,
    help="Exact wildcard n-gram counts, and parsers that use them.",
    epilog="Example: headcount query 'protect * from' --top 5",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"headcount {version('headcount')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


app.add_typer(demo.app)
app.add_typer(build.app)
app.add_typer(import_.app)
app.add_typer(verify.app)
app.add_typer(export.app)
app.command()(query.query)
app.command()(collocates.collocates)
app.command()(examples.examples)
app.command()(overlap.overlap)
app.command()(compare.compare)
app.command()(keywords.keywords)
app.command()(sweep.sweep)
app.command()(serve.serve)
app.command()(serve_parser.serve_parser)
app.add_typer(indexes.app, name="indexes")
app.add_typer(tokens.app, name="tokens")
app.add_typer(train.app)
app.add_typer(parse.app)
app.add_typer(eval.app)
app.add_typer(explain.app)
app.add_typer(features.app)
app.add_typer(attach.app, name="attach")
app.add_typer(grammar.app, name="grammar")
app.add_typer(rerank.app, name="rerank")
app.add_typer(trees.app, name="trees")


def main() -> None:
    # Results are data, in the encoding that every command reads, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app()
    except (HeadcountError, OSError) as error:
        sys.exit(f"headcount: {error}")
    except Exception as error:
        from headcount_client import ClientError

        if not isinstance(error, ClientError):
            raise
        sys.exit(f"headcount: {error}")
