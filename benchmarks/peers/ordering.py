"""A sorted store answers a batch sooner if it is asked in the order of its keys."""

import numpy as np


def order_of_texts(texts: list[bytes]) -> np.ndarray:
    """By the first eight bytes, which is near enough, and quicker than a full sort."""
    return np.argsort(np.array(texts, "S8").view(">u8"))


def restored(answers: np.ndarray, order: np.ndarray) -> np.ndarray:
    in_query_order = np.empty_like(answers)
    in_query_order[order] = answers
    return in_query_order
