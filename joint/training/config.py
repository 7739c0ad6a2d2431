from dataclasses import dataclass


@dataclass
class TrainingConfig:
    """How the network learns.

    Args:
        start_from: A checkpoint to fine-tune, `released` or `accurate`. It brings its encoder and its model settings.
        retain: Keep what that checkpoint knows: train only the parts that the data teaches, and take a document that
            marks few of its mentions as partial.
        rehearsal_weight: With `retain`, the weight of the loss that keeps its links to other KBs as they were.
        fresh_linker: Take all of that checkpoint but its link scorers and their settings.
        fresh_encoder: Take only that checkpoint's heads, and put them on `model.encoder`, as for another language.
        encoder_lr: Peak learning rate of the encoder.
        head_lr: Peak learning rate of the mention and coreference heads.
        linker_lr: Peak learning rate of the linking heads, which are small and see few examples.
        warmup: Share of the steps over which the rates rise; they then fall linearly to zero.
        weight_decay: AdamW's weight decay, on matrices only.
        coreference_weight: Weight of the coreference loss against those of the mentions.
        link_weight: The same for the three linking losses.
        word_dropout: Share of the words that the encoder sees blank.
        chain_noise: Temperature at which the linker's training chains are sampled from the predicted ones.
        kb_dropout: Probability of hiding a gold entity, or a document's counts; half of it, aliases or descriptions.
        tables: Share of the steps that link to a small table, cut for them from a KB of 20,000 entities or more.
        other_kb: Share of the steps that link to one of `data.other_kbs`.
        link: What the corpora link: `names` or `all`. By default `all` if they are partial, and else the KB's default.
        aligned: Share of the partial documents whose links go by head to the network's own mentions.
        given_mentions: Share of the fully marked documents that are read as if a user had given their mentions.
        hasty_text: Share of the documents read in lower case, in capitals, or with slips in their names.
        namesakes: Share of the people in partial documents who get a famous name. Other names are then cut short.
        raw_text: Share of the documents read without their words, sentence breaks and speakers.
        closed_spaces: Share of the documents spaced between all tokens, as LitBank's are, that are read as typed.
        strategy: How validation gets from mentions to links; see `joint predict --help`.
        freeze_encoder: Train the heads alone.
        freeze_mentions: Train only the coreference and linking heads.
        freeze_antecedents: Keep the coreference heads as they are, but for what a description's fit adds to them.
        int8_encoder: On a CPU, multiply by the encoder's frozen weights in int8: all of them, or those under LoRA.
        gradient_checkpointing: Compute the encoder's activations again in the backward pass, to save memory.
        checkpoint_minutes: How often `last.ckpt` is written within an epoch.
        log_private_text: Let wandb have example chains and the console even if the data is not a known public corpus.
    """

    start_from: str | None = None
    encoder_lr: float = 2e-4
    head_lr: float = 1e-3
    linker_lr: float = 3e-3
    warmup: float = 0.06
    weight_decay: float = 0.05
    coreference_weight: float = 1.0
    link_weight: float = 1.0
    word_dropout: float = 0.08
    chain_noise: float = 0.5
    kb_dropout: float = 0.1
    raw_text: float = 0.3
    strategy: str = "joint"
    freeze_encoder: bool = False
    gradient_checkpointing: bool = False
    checkpoint_minutes: float = 5.0
    freeze_mentions: bool = False
    fresh_linker: bool = False
    tables: float = 0.2
    other_kb: float = 0.15
    link: str | None = None
    aligned: float = 0.2
    given_mentions: float = 0.1
    hasty_text: float = 0.0
    namesakes: float = 0.0
    closed_spaces: float = 0.0
    int8_encoder: bool = False
    retain: bool = False
    rehearsal_weight: float = 5.0
    freeze_antecedents: bool = False
    log_private_text: bool = False
    fresh_encoder: bool = False
