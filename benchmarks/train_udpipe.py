"""Train the peer, UDPipe 1, with its default tagger and parser settings.

python -m benchmarks.train_udpipe TRAIN.conllu MODEL.udpipe
"""

import sys
import time
from pathlib import Path

from ufal import udpipe
from xopen import xopen


def train(treebank: Path, model: Path) -> None:
    reader = udpipe.InputFormat.newConlluInputFormat()
    with xopen(treebank, encoding="utf-8") as file:
        reader.setText(file.read())
    sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.append(sentence)
    trained = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", "", "", error
    )
    if error.occurred():
        sys.exit(error.message)
    model.write_bytes(trained)


if __name__ == "__main__":
    train(Path(sys.argv[1]), Path(sys.argv[2]))
    print(f"Trained in {time.process_time() / 60:.0f} CPU minutes")
