"""A model's memory of the counts that it was trained with."""

from dataclasses import dataclass

from headcount_client import Client, IndexNotServedError
from headcount_parser.errors import WrongCountsError

_REMEDY = (
    "Name that index with --counts (`counts` in Python), or train again. "
    "For the starter's models, leave --counts out"
)


@dataclass(frozen=True)
class TrainedCounts:
    index_name: str
    fingerprint: str

    def check(self, client: Client | None) -> Client:
        """Refuse any counts but those of the training."""
        given = (
            "no counts were given. `headcount.load_parser` opens a model with its counts, "
            "and `headcount.load_phrase_parser` one of phrases"
        )
        if client:
            try:
                index = client.info()
            except IndexNotServedError as error:
                given = f"{error}. {_REMEDY}"
            else:
                if index.fingerprint == self.fingerprint:
                    return client
                given = f"was given {index.name} ({index.fingerprint}). {_REMEDY}"
        raise WrongCountsError(
            f"the model needs the index that it was trained with, {self.index_name} "
            f"({self.fingerprint}), but {given}"
        )

    def refuse_other_counts(self, client: Client) -> None:
        if client.info().fingerprint != self.fingerprint:
            raise WrongCountsError("only a network can take other counts; train one with --network")
