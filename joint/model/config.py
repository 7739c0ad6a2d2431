from dataclasses import dataclass
from typing import Literal

Fusion = Literal["attention", "mean", "sum", "max", "none"]
PRECISIONS = ("auto", "int8", "bf16", "fp32")


@dataclass
class ModelConfig:
    """The network's shape.

    Args:
        encoder: Name or folder of a Hugging Face encoder with a fast tokenizer.
        window: Subword tokens in one pass of the encoder.
        size: Width of mention vectors and of the heads' hidden layers.
        dropout: Dropout in the heads.
        antecedents: Earlier mentions that the fine scorer weighs for each mention in training.
        retrieved: Entities that FAISS retrieves for each mention.
        pool_size: The most candidates that a chain can have.
        pooling: Pool the candidates of a chain's mentions. If off, a chain has those of its surest mention.
        fusion: How a chain's mention vectors become one. With `none` it has that of its surest mention.
        link_threshold: A chain's best entity is linked if its probability is at least this; else the link is NIL.
        mention_threshold: The same for a mention alone, in `independent` and the votes.
        taxonomy: `quaero`, `hipe` or a TOML file. With one, the span head also finds components and metonymy.
    """

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    window: int = 256
    size: int = 256
    dropout: float = 0.2
    antecedents: int = 32
    retrieved: int = 8
    pool_size: int = 64
    pooling: bool = True
    fusion: Fusion = "attention"
    link_threshold: float = 0.35
    mention_threshold: float = 0.45
    taxonomy: str | None = None
