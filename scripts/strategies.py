"""The output of every strategy, from one pass of the network over each document."""

from dataclasses import dataclass

from joint import Document, Linker
from joint.chains.votes import VOTES
from joint.inference.predictor import predict
from joint.inference.strategies import STRATEGIES, decoder

Outputs = dict[str, list[Document]]


def by_strategy(linker: Linker, documents: list[Document], link: str | None = None) -> Outputs:
    outputs: Outputs = {strategy: [] for strategy in STRATEGIES}
    for document in documents:
        prediction = predict(linker.network, linker.store, document, link=link)
        for strategy in STRATEGIES:
            outputs[strategy].append(decoder(strategy)(prediction))
    return outputs


@dataclass
class BestVote:
    name: str
    score: float

    @classmethod
    def among(cls, scores: dict[str, float]) -> "BestVote":
        name = max(VOTES, key=scores.__getitem__)
        return cls(name, scores[name])
