"""The ways to get from mentions to links."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from joint.document import Document
from joint.errors import check_choice
from joint.text.layout import Layout, mark_parts_and_speakers
from joint.votes.voting import VOTES, vote

if TYPE_CHECKING:
    from joint.inference.decoding import Prediction

STRATEGIES = ("joint", "independent", *VOTES)


def decoder(strategy: str, nil_votes: bool = False) -> Callable[["Prediction"], Document]:
    check_choice(strategy, STRATEGIES, "strategy")
    return partial(_decode, strategy=strategy, nil_votes=nil_votes)


def _decode(prediction: "Prediction", strategy: str, nil_votes: bool) -> Document:
    document = prediction.joint() if strategy == "joint" else prediction.independent()
    document = vote(document, strategy, nil_votes) if strategy in VOTES else document
    document = prediction.explained(prediction.as_confirmed(document, spreads=strategy != "independent"))
    mark_parts_and_speakers(Layout(document))
    return document
