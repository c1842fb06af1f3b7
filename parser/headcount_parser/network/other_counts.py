"""Whether a network can take another index than its own."""

from dataclasses import replace

import numpy as np

from headcount_client import Client
from headcount_parser.errors import WrongCountsError
from headcount_parser.network.counts import NetworkCounts, letter_case
from headcount_parser.web_features.lookup import widest_gap

_LEAST_LIKENESS = 0.5


def other_counts(web: NetworkCounts, client: Client) -> NetworkCounts:
    """The same inputs, taken from this client's index."""
    index = client.info()
    fault = None
    if (case := letter_case(index)) != web.case:
        fault = f"its letter case is {case}, and that of {web.index_name} is {web.case}"
    elif widest_gap(index) + 1 < web.gaps:
        fault = f"it lacks the {web.gaps + 1}-grams that {web.index_name} has"
    elif (likeness := _likeness(web.commonest, client)) < _LEAST_LIKENESS:
        fault = (
            f"it has only {likeness:.0%} of the uses of the commonest words of {web.index_name}; "
            "is it in the same language?"
        )
    if fault:
        raise WrongCountsError(f"the model can't take the index {index.name}: {fault}")
    return replace(web, index_name=index.name, fingerprint=index.fingerprint)


def _likeness(commonest: dict[str, float], client: Client) -> float:
    """1 if each of the words is at least as common in the client's index."""
    ours = np.array(list(commonest.values()))
    theirs = client.counts([[word] for word in commonest]) / client.info().orders[1].total
    return float(np.minimum(ours, theirs).sum() / ours.sum()) if commonest else 1
