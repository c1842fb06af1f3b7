"""Words a second of tagging and parsing, beside UDPipe 1, with everything on one core.

python -m benchmarks.parsing_speed --data FOLDER --index INDEX --model MODEL --udpipe MODEL

Both read CoNLL-U with bare words and write CoNLL-U. The count server is another process on the same
core. Loading is not timed, and each text is parsed once, so no cache has seen it.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import psutil
import typer

from benchmarks.treebanks import treebank
from benchmarks.udpipe import UDPipe, bare_words
from headcount_client import Client
from headcount_parser import Parser, Sentence, read_conllu
from headcount_parser.formats.conllu import sentences_in
from tests.support.servers import ServerProcess


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    index: Annotated[Path, typer.Option(help="The model's index.")],
    model: Annotated[Path, typer.Option(help="From `headcount train --counts INDEX`.")],
    udpipe: Annotated[Path, typer.Option(help="From benchmarks.train_udpipe.")],
) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    peer = UDPipe(udpipe)
    with ServerProcess.counts(index, "--workers", 1) as server, Client(server.url) as client:
        parser = Parser.load(model, client)

        def ours(conllu: str) -> str:
            return "".join(s.conllu() for s in parser.parse(sentences_in(conllu.split("\n"))))

        for process in (ours, peer.process):
            process(bare_words([Sentence.of(["Load", "the", "xylophonic", "kernels", "."])]))
        _wait_until_idle()
        print("| Words a second | Headcount | UDPipe 1 | Ratio | Ratio by CPU time |")
        print("| --- | --: | --: | --: | --: |")
        for name in ("ewt-dev", "gum-dev"):
            sentences = list(read_conllu(treebank(data, name)))
            conllu, words = bare_words(sentences), sum(len(s.words) for s in sentences)
            (wall, cpu), (peer_wall, peer_cpu) = _timed(ours, conllu), _timed(peer.process, conllu)
            rates = f"{words / wall:,.0f} | {words / peer_wall:,.0f}"
            print(f"| {name} | {rates} | {peer_wall / wall:.1f} | {peer_cpu / cpu:.1f} |")


def _timed(process: Callable[[str], str], conllu: str) -> tuple[float, float]:
    """Wall time, and the CPU time of this process and of the server."""
    cpu, start = _cpu_seconds(), time.perf_counter()
    process(conllu)
    return time.perf_counter() - start, _cpu_seconds() - cpu


def _wait_until_idle() -> None:
    """A server that has just started reads its index into memory."""
    before = -1.0
    while (now := _cpu_seconds()) - before > 0.1:
        before = now
        time.sleep(2)


def _cpu_seconds() -> float:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(member.cpu_times().user + member.cpu_times().system for member in family)


if __name__ == "__main__":
    typer.run(main)
