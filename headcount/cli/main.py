"""The entry point: gathers the commands, and turns errors into messages.

Only the module of the command that is run is imported. `--help` imports them all, so they import
their heavy dependencies inside each command.
"""

import atexit
import gc
import io
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import takewhile
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup
from typer.main import get_group

from headcount_common.errors import HeadcountError

_JOBS = {
    "Ask about counts": "demo query collocates sketch examples compare keywords overlap score",
    "Make and keep indexes": "build import export verify",
    "Parse": "parse explain attach train eval",
    "Run a server": "serve serve-parser indexes tokens",
    "Research tools, after Bansal and Klein (2011)": "sweep features grammar rerank trees",
}
_MODULES = {name: name for names in _JOBS.values() for name in names.split()}
_MODULES |= {"import": "import_", "serve-parser": "serve_parser"}
_ONE_INPUT_EACH = {
    "--counts": "use `headcount compare`, or merge them with `headcount import A B --out BOTH`",
    "--file": "join the files first",
}


class _CommandsOnDemand(Mapping[str, Any]):
    """A module has a function of its own name, or an `app` with one command or a group of them."""

    def __getitem__(self, name: str) -> Any:
        module = import_module(f"headcount.cli.{_MODULES[name]}")
        parent = typer.Typer(rich_markup_mode=None)
        if not hasattr(module, "app"):
            parent.command()(getattr(module, _MODULES[name]))
        elif len(module.app.registered_commands) == 1:
            parent.add_typer(module.app)
        else:
            parent.add_typer(module.app, name=name)
        return get_group(parent).commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = cast(Any, _CommandsOnDemand())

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


def main() -> None:
    """Run the command as the whole of this process."""
    # On its way out, Python would search all of the libraries' objects for garbage, several times.
    atexit.register(gc.freeze)
    # httpx would import its own command, with rich and pygments. It does without if that fails.
    sys.modules.setdefault("httpx._main", cast(Any, None))
    run()


def run() -> None:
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
