"""The ways to get from mentions to links."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from joint.analysis.votes import VOTES, vote
from joint.document import Document
from joint.errors import JointError

if TYPE_CHECKING:
    from joint.model.decoding import Reading

STRATEGIES = ("joint", "independent", *VOTES)


def decoder(strategy: str, nil_votes: bool = False) -> Callable[["Reading"], Document]:
    if strategy not in STRATEGIES:
        raise JointError(f"unknown strategy {strategy!r}; choose from {', '.join(STRATEGIES)}")
    return partial(_decode, strategy=strategy, nil_votes=nil_votes)


def _decode(reading: "Reading", strategy: str, nil_votes: bool) -> Document:
    document = reading.joint() if strategy == "joint" else reading.independent()
    return reading.explained(vote(document, strategy, nil_votes) if strategy in VOTES else document)
