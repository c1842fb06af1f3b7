"""The options of every command that reads raw text."""

from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from headcount_common.text.layout import Layout

if TYPE_CHECKING:
    from headcount_common.corpora import CorpusSettings

Lines = Annotated[
    Layout | None,
    Option(case_sensitive=False, help="What the text's lines are. Default: judged for each file."),
]
Language = Annotated[
    str, Option(metavar="CODE", help="The text's language. All but English need spaCy.")
]
Fields = Annotated[
    list[str] | None,
    Option("--field", metavar="NAME[,NAME]", help="The fields or columns to read. Default: text."),
]
IdField = Annotated[
    str | None, Option("--id", metavar="NAME", help="The field that names each document.")
]
Tokenized = Annotated[
    bool, Option("--tokenized", help="One sentence a line, with spaces between tokens.")
]


def corpus_settings(
    lines: Layout | None,
    language: str,
    fields: list[str] | None = None,
    id_field: str | None = None,
    *,
    tokenized: bool = False,
) -> "CorpusSettings":
    from headcount_common.corpora import CorpusSettings

    if tokenized and lines not in (None, Layout.SENTENCES):
        raise BadParameter("tokenized text has one sentence a line", param_hint="--lines")
    if tokenized and language != "en":
        raise BadParameter("tokenized text is not split again", param_hint="--language")
    return CorpusSettings.checked(
        lines=lines, language=language, fields=fields or (), id_field=id_field
    )
