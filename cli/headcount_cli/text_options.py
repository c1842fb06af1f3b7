"""The options of every command that reads raw text."""

from typing import Annotated

from typer import Option

from headcount_text.layout import Layout

Lines = Annotated[
    Layout | None,
    Option(case_sensitive=False, help="What the text's lines are. Default: judged for each file."),
]
Language = Annotated[
    str, Option(metavar="CODE", help="The text's language. All but English need spaCy.")
]
