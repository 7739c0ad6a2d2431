"""The scale of a KB's counts. A full dump's are hundreds of times a sample's, and mean the same."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

_BEST_KNOWN = 100
_THEIR_MEAN = 500  # in units; about what it is in links, in the KB that the first models were trained on


class Units(NamedTuple):
    """What the model reads as a count of one."""

    links: float
    popularity: float

    @classmethod
    def of(cls, table: pa.Table) -> "Units":
        import pyarrow.compute as pc

        return cls(_unit(pc.list_flatten(table["alias_counts"]).to_numpy()), _unit(table["popularity"].to_numpy()))


def _unit(counts: np.ndarray) -> float:
    largest = np.sort(counts[counts > 0])[-_BEST_KNOWN:]
    return float(largest.mean()) / _THEIR_MEAN if len(largest) else 1.0
