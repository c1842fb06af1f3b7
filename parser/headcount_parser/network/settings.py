"""Everything that can be chosen about a network. A model keeps a copy."""

from dataclasses import dataclass, replace
from typing import Any, Self

from headcount_common.errors import HeadcountError


@dataclass(frozen=True, kw_only=True)
class Settings:
    pair_counts: bool = True
    word_vectors: bool = True
    """Neither is used without counts."""
    projective: bool | None = None
    """None lets the training trees decide."""
    passes: int | None = None
    """None gives fewer to a larger treebank."""
    seed: int = 1
    encoder: str | None = None
    """The pretrained encoder that takes the place of the embeddings and the LSTMs."""

    embedding: int = 96
    state: int = 192
    """The size of each direction of each of the two LSTM layers."""
    arc: int = 128
    pair: int = 32
    span: int = 192
    contexts: int = 4000
    vector: int = 128
    stored_words: int = 20_000

    batch_words: int = 1000
    rate: float = 0.004
    encoder_rate: float = 0.00008
    decay: float = 0.05
    dropout: float = 0.33
    """For a treebank alone. Silver text lowers it."""
    smoothing: float = 0.05

    @classmethod
    def with_features(cls, names: str | None, **others: Any) -> Self:
        """`names` are `pairs`, `vectors` or both, between commas."""
        chosen = set((names or "pairs,vectors").lower().replace(" ", "").split(","))
        if unknown := sorted(chosen - {"pairs", "vectors"}):
            raise HeadcountError(
                f"a network has no features {unknown[0]!r}; it has pairs and vectors"
            )
        return cls(pair_counts="pairs" in chosen, word_vectors="vectors" in chosen, **others)

    def with_encoder(self, name: str) -> Self:
        """Wider above the encoder, and gentler. A batch is so many pieces of words."""
        return replace(
            self, encoder=name, arc=256, span=256, batch_words=600, rate=0.0015, dropout=0.15
        )

    def for_silver(self) -> Self:
        """Smaller, and so faster: with more to learn from, size matters less."""
        smaller = replace(self, embedding=64, state=128, arc=96, pair=16, span=128, vector=96)
        return replace(smaller, stored_words=40_000, batch_words=1500)
