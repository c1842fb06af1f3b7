"""A word's sketch on a terminal: a block for each relation."""

from itertools import groupby

from headcount.cli.output.streams import printable
from headcount_client import Sketch


def print_sketch(word: str, sketch: Sketch) -> None:
    if sketch.total is None:
        return
    print(printable(f"{word}: {sketch.total:,}"))
    width = max((len(row.partner) for row in sketch.partners), default=0)
    for (relation, count), rows in groupby(sketch.partners, lambda row: row[:2]):
        print(printable(f"{relation}: {count:,}"))
        for row in rows:
            print(
                printable(
                    f"{row.count:>10,}{row.score:>7.2f}  {row.partner:<{width}}  {row.pattern}"
                )
            )
