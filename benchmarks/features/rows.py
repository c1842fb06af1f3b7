"""The table of what is timed. A row is named `feature/interface`."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.features.inputs import Inputs
from benchmarks.features.interfaces import Code, Command


class Input(NamedTuple):
    draw: Callable[[Inputs, int], object]
    sizes: tuple[int, ...]


class Row(NamedTuple):
    name: str
    input: Input
    interface: Code | Command
    rounds: int = 3
    """The fewest."""
    warms_up: bool = True


def python(feature: str, input: Input, code: str, server: str | None = "url") -> Row:
    return Row(f"{feature}/python", input, Code("python", code, server))


def command(name: str, input: Input, arguments: str, rounds: int = 1) -> Row:
    return Row(name, input, Command(f"{{command}} {arguments}"), rounds)


def once(name: str, line: str, empty_cache: bool = False) -> Row:
    return Row(name, FIXED, Command(line, empty_cache), rounds=1, warms_up=False)


def served(
    route: str, input: Input, call: str, fields: str, js_call: str = "", index: str | None = None
) -> list[Row]:
    """A row for each way to ask a server. An `index` is one of the genres."""
    codes = {
        "python": ("python", f"client.{route}({call})"),
        "async": ("python", f"async_client.{route}({call})"),
        "json": ("python", f"post_json({route!r}, {fields})"),
        "arrow": ("python", f"post_arrow({route!r}, {fields})"),
        "js": ("js", f"client.{route}({js_call or call})"),
    }
    server = "genres_url" if index else "url"
    return [Row(f"{route}/{way}", input, Code(*code, server, index)) for way, code in codes.items()]


def written(feature: str, input: Input, arguments: str, ways: str, rounds: int = 1) -> list[Row]:
    """A row for each of `ways`: `pipe`, or a file's suffix."""
    outs = {way: "" if way == "pipe" else f"--out out.{way}" for way in ways.split()}
    return [command(f"{feature}/{way}", input, f"{arguments} {outs[way]}", rounds) for way in outs]


FIXED = Input(lambda inputs, size: [], (1,))
MIXED = Input(Inputs.mixed, (1000, 50_000))
PATTERN_FILE = Input(Inputs.mixed, (1000, 400_000))
COMPARED = Input(Inputs.mixed, (100, 10_000))
CONTEXTS = Input(Inputs.contexts, (100, 10_000))
PAIRS = Input(Inputs.pairs, (1000, 50_000))
PREFIXES = Input(Inputs.prefixes, (1, 500))
WORDS = Input(Inputs.words, (1, 100))
NEWS = Input(Inputs.news, (10, 2000))
SENTENCES = Input(Inputs.sentences, (1, 500))
PARAGRAPHS = Input(Inputs.sample, (100, 20_000))
KEYWORDS = Input(lambda inputs, size: size, (20, 5000))
ONE_SENTENCE = Input(lambda inputs, size: ["They raised money from investors."], (1,))

FIRST_QUERY = "query 'protect * from' --top 3"
FIRST_PROGRAM = """import headcount
with headcount.connect() as counts:
    print(counts.counts(['different from', 'different than']))
    print(counts.top(['protect * from'], 3).to_pandas()[['filler', 'filler_count']])"""
QUERY = "query --counts {index} --file {batch}"
IN_NEWS = "--counts {genres}/news"

# fmt: off
ROWS = [
    once("first-run/pipe", f"{{command}} {FIRST_QUERY}", empty_cache=True),
    once("first-run/python", f'{{python}} -c "{FIRST_PROGRAM}"', empty_cache=True),
    command("warm-query/pipe", FIXED, FIRST_QUERY, rounds=5),
    command("warm-parse/pipe", ONE_SENTENCE, "parse {batch}", rounds=5),
    python("one-query", Input(Inputs.mixed, (1000,)), "[client.counts([q]) for q in batch]"),

    *served("counts", MIXED, "batch", "queries=batch"),
    *written("counts", PATTERN_FILE, QUERY, "pipe csv parquet", rounds=3),
    *written("counts", PATTERN_FILE, QUERY, "xlsx"),
    command("counts-from-server/pipe", PATTERN_FILE, "query --counts {url} --file {batch}"),
    python("punctuation", Input(Inputs.punctuated, (1000, 50_000)), "client.counts(batch)"),
    *served("pairs", PAIRS, "*batch", "first=batch[0], second=batch[1]",
            js_call="batch[0].map((word, at) => [word, batch[1][at]])"),

    *served("top", CONTEXTS, "batch, 20", "queries=batch, k=20"),
    python("top-iterated", CONTEXTS,
           "[sum(n for fill, n in found.top) for found in client.top(batch, 20)]"),
    *written("top", CONTEXTS, f"{QUERY} --top 20", "pipe parquet"),
    *served("variants", PREFIXES, "batch, 20", "queries=batch, k=20"),
    *written("variants", PREFIXES, f"{QUERY} --variants 20", "pipe csv"),
    python("mid", FIXED, "client.counts(['*mid*'])"),
    python("infixes", Input(Inputs.infixes, (1, 20)), "client.counts(batch)"),

    *served("collocates", WORDS, "batch", "queries=batch"),
    *written("collocates", WORDS, "collocates --counts {index} --file {batch}", "pipe csv"),
    python("collocates-of-ing", FIXED, "client.collocates(['*ing'])"),
    python("collocates-of-suffixes", Input(Inputs.suffixes, (1, 10)), "client.collocates(batch)"),

    *served("examples", WORDS, "batch", "queries=batch, index='news'", index="news"),
    *written("examples", WORDS, f"examples {IN_NEWS} --file {{batch}}", "pipe csv"),
    *served("overlap", NEWS, "batch", "sentences=batch, index='news'", index="news"),
    *written("overlap", NEWS, f"overlap {IN_NEWS} {{batch}} --lines sentences", "pipe csv"),
    *served("compare", COMPARED, "batch", "queries=batch", index="news"),
    *written("compare", COMPARED, "compare --counts {genres} --file {batch}", "pipe csv"),
    *served("keywords", KEYWORDS, "'fiction', batch", "index='news', reference='fiction', k=batch",
            index="news"),
    *written("keywords", FIXED, "keywords {genres}/news {genres}/fiction --top 5000", "pipe csv"),
    *served("tokenize", NEWS, "batch", "texts=batch"),
    *served("scores", NEWS, "batch", "sentences=batch"),
    *written("scores", PARAGRAPHS, "score {batch} --counts {index}", "pipe parquet"),
    python("cloze", Input(Inputs.words, (1, 20)), "client.choices([f'{w} * it' for w in batch])"),
    *written("sweep", CONTEXTS, "sweep {batch} {books} --lowercase --top 20", "pipe csv"),

    python("parse", SENTENCES, r"parser.parse_text('\n\n'.join(batch)).conllu()", server=None),
    Row("parse/json", SENTENCES,
        Code("python", r"post_json('parse', text='\n\n'.join(batch))", "parser_url")),
    command("parse/pipe", SENTENCES, "parse {batch} --lines sentences"),
    command("parse-phrases/pipe", SENTENCES, "parse {batch} --lines sentences --phrases"),

    *written("export", PARAGRAPHS, "export {indexed}", "pipe parquet"),
    command("import/parquet", PARAGRAPHS, "import {exported} --out index"),
    command("import/tsv", FIXED, "import {books} --out index"),
    command("build/text", PARAGRAPHS, "build {batch} --lowercase --out index"),
    once("whole-build/text", "{command} build {text} --lowercase --out index"),
]
# fmt: on
