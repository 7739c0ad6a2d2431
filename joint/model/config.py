from dataclasses import dataclass
from typing import Any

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
        aliased: The most entities that the alias table gives for one phrase.
        description_depth: The most of them that are tried against a description after the name. With 0, none is.
        spelt: Names that the spelling index gives for each mention.
        names_depth: Where only names are linked, a limit on `retrieved` and `spelt`. A mention that makes
            no search, such as a pronoun, takes half as many entities from the alias table.
        scorer_size: Width of the link scorers' hidden layers.
        pool_size: The most candidates that a chain can have.
        pooling: Pool the candidates of a chain's mentions. If off, a chain has those of its surest mention.
        fusion: How a chain's mention vectors become one: `attention`, `mean`, `sum`, `max` or your `module.Class`.
            With `none` it has that of its surest mention.
        link_threshold: A chain's best entity is linked if its probability is at least this; else the link is NIL.
        mention_threshold: The same for a mention alone, in `independent` and the votes.
        link_lead: In a KB whose default is `all`, the best entity must also be so many times as likely as the next.
        taxonomy: `quaero`, `hipe` or a TOML file. With one, the span head also finds components and metonymy.
        entity_encoder: How entities and queries are embedded: `word-bag`, or your `module.Class`.
        entity_words: The Hugging Face encoder whose word embeddings the entity encoder takes. By default it has the
            released model's, which are English, and so shares that model's built KBs.
        lora_rank: If over 0, the encoder learns only an update of this rank, and a checkpoint holds only that.
            Loading it fetches the encoder again, at the revision that it was trained on.
        encoder_revision: The encoder's commit on the hub; by default its latest.
        context: Tokens on either side of a window's own that it reads too, so that its ends have context.
        language: The code of its main language, in which it reads a document that states none.
    """

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    window: int = 256
    size: int = 256
    dropout: float = 0.2
    antecedents: int = 32
    retrieved: int = 8
    pool_size: int = 10
    pooling: bool = True
    fusion: str = "attention"
    link_threshold: float = 0.35
    mention_threshold: float = 0.45
    taxonomy: str | None = None
    entity_encoder: str = "word-bag"
    entity_words: str | None = None
    aliased: int = 12
    spelt: int = 12
    scorer_size: int = 160
    names_depth: int = 4
    link_lead: float = 2.5
    lora_rank: int = 0
    encoder_revision: str | None = None
    description_depth: int = 64
    language: str = "en"
    context: int = 0

    def changes(self) -> dict[str, Any]:
        """The settings that are not the defaults."""
        return {name: value for name, value in vars(self).items() if value != getattr(ModelConfig, name)}
